// Package desired turns a PrivateAccess, or a HostedCluster, into what should exist for it.
// It does no I/O, so the operator and `kubectl postern plan` give the same answer.
package desired

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/claims"
	"github.com/postern-operator/postern/hypershift-operator/internal/identity"
	"github.com/postern-operator/postern/hypershift-operator/settings"
	"github.com/postern-operator/postern/support/dnsplan"
)

// Plan is what should exist for one PrivateAccess or HostedCluster.
type Plan struct {
	Cluster types.NamespacedName
	// Identity gives the owner IDs and annotations of all that is made.
	Identity identity.Identity
	// Namespace holds Postern's pods and objects. For a HostedCluster it is the control-plane namespace.
	Namespace string
	// Platform is empty for a platform that is not served.
	Platform networkv1.Platform
	// Access is empty if a HostedCluster asks for nothing.
	Access hyperv1.EndpointAccess
	// LocalZone holds the local name of each of Services.
	LocalZone string
	// HostnameZones are the other private zones. With Public access they are those that an earlier, private spec may have left.
	HostnameZones []string

	// Services are the routes. The first also takes clients that send no known name.
	Services       []Service
	RouterReplicas int32
	// ExtraPorts are routed by name, as 443 and 6443 are.
	ExtraPorts []int32
	// SourceRanges limit the public load balancer.
	SourceRanges []string
	// PrivateAnnotations and PublicAnnotations ask for each kind of load balancer.
	PrivateAnnotations, PublicAnnotations map[string]string
	// PrivateInitial and PublicInitial are the keys that only a new Service takes from those. See KeepInitial.
	PrivateInitial, PublicInitial []string
	// NamespaceLabels are what the load balancers' controller needs on Namespace.
	NamespaceLabels map[string]string
	// DeregistrationDelay is how long a load balancer may still send new connections to a pod that is terminating, if that is long.
	DeregistrationDelay time.Duration
	// LoadBalancerAddress pins the internal load balancer's address, on premises.
	LoadBalancerAddress string

	// Link is the endpoint service, less what only a running cluster knows: its load balancer
	// and revoked endpoints. It is nil on premises, and when Access is Public.
	Link *networkv1.EndpointServiceSpec
	// ExistingService is the cloud's name for HyperShift's endpoint service, when endpoints
	// connect to that. There is then no router or load balancer, and Link is nil.
	ExistingService string
	// SharedRouter is the router to join. The fields above then describe the dedicated router that the cluster may be leaving.
	SharedRouter string
	// Networks are the tenant networks that get private access, the primary one first.
	Networks []Network

	// Claim is what the object needs that another may hold.
	Claim    claims.Claim
	Warnings []string
}

// Network is the endpoint and the zones of one tenant network.
type Network struct {
	// Consumer is empty for the primary network.
	Consumer string
	// Endpoint lacks the service or addresses to connect to. It is nil for a DNS-only consumer.
	Endpoint *networkv1.PrivateEndpointSpec
	DNS      networkv1.PrivateDNSSpec
	// AdmittedCIDRs are a DNS-only consumer's ranges, which the primary endpoint admits.
	AdmittedCIDRs []string
	// DeletionPolicy is a consumer's own, if it has one.
	DeletionPolicy meta.DeletionPolicy
	// Problems are a consumer's own. They leave what it has as it is, and the other networks untouched.
	Problems Problems
}

// BuildAccess plans a PrivateAccess. If there are problems nothing may be made from
// the plan, of which only Cluster, Namespace, Platform and Access are then sure to be set.
func BuildAccess(access *networkv1.PrivateAccess, installation settings.Installation) (Plan, Problems) {
	var fields fieldPaths
	if access.Spec.HostedCluster != nil {
		fields = hostedClusterFields()
	}
	return newBuilder(access, installation, fields).build()
}

const (
	// LinkName is the name of the EndpointService, and of the primary network's PrivateEndpoint and PrivateDNS.
	LinkName = "private-router"
	// ConsumerPrefix starts the names of a consumer's.
	ConsumerPrefix = "consumer-"

	defaultReplicas = 2
	maxReplicas     = 10
	// maxWarnings bounds status, whatever an author writes.
	maxWarnings = 32
)

// ObjectName is the name of a network's PrivateEndpoint and PrivateDNS.
func ObjectName(consumer string) string {
	if consumer == "" {
		return LinkName
	}
	return ConsumerPrefix + consumer
}

// builder holds the inputs of a plan, and gathers the plan and its problems.
type builder struct {
	Plan
	Problems

	id           identity.Identity
	spec         networkv1.PrivateAccessSpec
	annotations  map[string]string
	installation settings.Installation
	// cluster is empty for a hand-written PrivateAccess.
	cluster networkv1.HostedClusterSettings
	fields  fieldPaths
}

func newBuilder(access *networkv1.PrivateAccess, installation settings.Installation, fields fieldPaths) *builder {
	b := &builder{
		id:           identity.Of(access, installation.ID),
		spec:         access.Spec,
		annotations:  access.Annotations,
		installation: installation,
		fields:       fields,
	}
	if access.Spec.HostedCluster != nil {
		b.cluster = *access.Spec.HostedCluster
	}
	b.Identity, b.Cluster, b.Namespace = b.id, b.id.Object, b.id.Namespace
	b.Platform = access.Spec.Network.Platform()
	b.Access = hyperv1.EndpointAccess(cmp.Or(access.Spec.EndpointAccess, networkv1.Private))
	return b
}

func (b *builder) build() (Plan, Problems) {
	if b.Platform == "" {
		b.invalid("spec.network", "must have exactly one of aws, gcp, azure and onPremises")
		return b.Plan, b.Problems
	}
	platform := platforms[b.Platform](b)
	b.planLocalZone()
	b.planRouter(platform)
	if b.isBesideHyperShift() {
		b.planHyperShiftServices()
	} else {
		b.planServices()
		if completer, ok := platform.(loadBalancerCompleter); ok {
			completer.completeLoadBalancers()
		}
	}
	if b.Access.HasPrivate() {
		b.planNetworks(platform)
	} else if len(b.spec.Consumers) > 0 {
		b.warn("%s is ignored: with Public access there is no private endpoint", b.fields.of("spec.consumers"))
	}
	b.planHostnameZones()
	b.planSharing()
	b.planClaim(platform)
	b.warnOfSurprises()

	for _, network := range b.Networks {
		b.fields.rename(network.Problems)
	}
	b.fields.rename(b.Problems)
	return b.Plan, b.Problems
}

func (b *builder) isHostedCluster() bool { return b.id.Kind == identity.HostedCluster }

func (b *builder) warn(format string, args ...any) {
	b.Warnings = addWarning(b.Warnings, fmt.Sprintf(format, args...))
}

func addWarning(warnings []string, warning string) []string {
	if len(warnings) >= maxWarnings || slices.Contains(warnings, warning) {
		return warnings
	}
	return append(warnings, warning)
}

func (b *builder) localDomain() string {
	return dnsplan.Canonical(cmp.Or(b.spec.LocalDomain, meta.LocalDomain))
}

func (b *builder) planLocalZone() {
	const field = "spec.localDomain"
	domain := b.localDomain()
	b.LocalZone = b.localName() + "." + domain
	switch {
	case len(b.Namespace) > validation.DNS1123LabelMaxLength:
		b.invalid("metadata.name", "the control-plane namespace %s would have %d characters, and the limit is 63: "+
			"use a shorter name, or create the cluster with spec.privateNetwork.controlPlaneNamespace", b.Namespace, len(b.Namespace))
	case b.isHostedCluster() && identity.IsReserved(b.Namespace):
		b.refuse(meta.ReasonNamespaceConflict, "metadata.name",
			"the control-plane namespace %s has the form that is reserved for PrivateAccess objects: use another name", b.Namespace)
	case b.isHostedCluster() && b.spec.LocalDomain != "":
		b.invalid(field, "cannot be set for a HostedCluster: remove it")
	case !isHostname("a." + domain):
		b.invalid(field, "%q is malformed: give a domain such as cluster.internal", b.spec.LocalDomain)
	case strings.HasSuffix(domain, "."+meta.LocalDomain):
		b.invalid(field, "%s is inside another object's local zone: choose a domain outside %s", domain, meta.LocalDomain)
	case !isHostname(b.LocalZone):
		b.invalid("metadata.name", "%s is not a possible DNS zone: use a shorter name", b.LocalZone)
	}
}

func (b *builder) planRouter(platform platform) {
	router := b.spec.Router
	b.RouterReplicas = cmp.Or(router.Replicas, defaultReplicas)
	if b.RouterReplicas > maxReplicas {
		b.invalid("spec.router.replicas", "is %d: give at most %d", b.RouterReplicas, maxReplicas)
	}
	b.ExtraPorts = router.ExtraPorts
	if b.Access.HasPublic() {
		b.SourceRanges = b.cidrs("spec.router.publicSourceRanges", router.PublicSourceRanges)
	}

	// The platform's annotations win over the author's, so that no author can make
	// the internal load balancer public. The installation's win over both.
	configured := b.installation.LoadBalancer
	authors := map[string]string{}
	for _, key := range configured.ClusterAnnotations {
		if value, ok := b.annotations[key]; ok {
			authors[key] = value
		}
	}
	private, public := platform.loadBalancerAnnotations()
	b.PrivateAnnotations = merged(authors, private, configured.PrivateAnnotations)
	b.PublicAnnotations = merged(b.publicShare(authors), public, configured.PublicAnnotations)
}

// KeepInitial returns the annotations for a Service that exists: the planned ones, but for each initial key whatever the
// Service has, or lacks. A change to one of those would replace the load balancer or its targets.
func KeepInitial(planned map[string]string, initial []string, live map[string]string) map[string]string {
	annotations := merged(planned)
	for _, key := range initial {
		delete(annotations, key)
		if value, ok := live[key]; ok {
			annotations[key] = value
		}
	}
	return annotations
}

// merged returns the union of the maps, the last winning.
func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
