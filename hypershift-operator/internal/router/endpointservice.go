package router

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/identity"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/support/outcome"
)

// Target is what endpoints connect to: an endpoint service, or on premises the load balancer itself.
type Target struct {
	// Known is false if the target could not be read. Endpoints then stay connected to what they have.
	Known                    bool
	ServiceName, Incarnation string
	Addresses                []string

	// Closed are the revoked endpoints whose connections are known to be closed.
	Closed []string
	// Connections is the provider's view of which endpoints are connected. It is nil unless a member asked for it.
	Connections *networkv1.ObservedService
}

// endpointService is the EndpointService as it was found or written. object is nil if there is none.
type endpointService struct {
	object *networkv1.EndpointService
	err    error
}

func found(object *networkv1.EndpointService, change error) endpointService {
	readiness := kube.Readiness(object, "", meta.ReasonEndpointServicePending)
	if kube.IsReplaced(object) {
		readiness = outcome.Unknown(readiness)
	}
	return endpointService{object: object, err: outcome.After(readiness, change)}
}

func (s endpointService) target() Target {
	object := s.object
	switch {
	case object == nil:
		return Target{}
	case object.DeletionTimestamp != nil:
		return Target{Known: object.Annotations[meta.ProtectedAnnotation] == ""}
	}
	// An object that replaces one deleted by hand has no status yet, while the cloud's service carries on.
	target := Target{Known: object.Status.ServiceName != "", ServiceName: object.Status.ServiceName, Incarnation: object.Status.Incarnation}
	// Another consumer's unknown principal does not stop a revocation.
	if result := outcome.Of(s.err); result.Kind == outcome.Done || result.Reason == meta.ReasonUnknownPrincipal {
		target.Closed = object.Spec.RevokedEndpoints
	}
	if observed := object.Status.Observed; observed != nil && observed.Generation == object.Generation {
		target.Connections = observed
	}
	return target
}

func (r Routers) observeEndpointService(ctx context.Context, id identity.Identity) endpointService {
	object, err := kube.ReadChild[networkv1.EndpointService](ctx, r.Runner.Kube, id, "")
	if err != nil {
		return endpointService{err: err}
	}
	return found(object, nil)
}

func (r Routers) ensureEndpointService(ctx context.Context, spec Spec, private loadBalancer) endpointService {
	id := spec.Set.Plan.Identity
	pending := outcome.Wait(meta.ReasonLoadBalancerPending, "waiting for the internal load balancer")
	switch {
	case private.isTerminating():
		// AWS and GCP will not delete a load balancer that an endpoint service uses, so the Service would never go.
		// AKS deletes the endpoint service itself.
		return endpointService{err: outcome.Broken(outcome.MostPressing(r.deleteEndpointService(ctx, r.Runner.Kube, id), pending))}
	case private.service == nil && outcome.Of(private.err).Kind > outcome.Waiting:
		observed := r.observeEndpointService(ctx, id)
		observed.err = outcome.After(observed.err, pending)
		return observed
	}
	return found(kube.PutChild(ctx, r.Runner.Kube, id, "", func(object *networkv1.EndpointService) {
		object.Spec = endpointServiceSpec(*spec.Set.Plan.Link, spec.Members, private.addresses())
		spec.Inherited.SetOn(object, &object.Spec.Ownership)
	}))
}

func endpointServiceSpec(planned networkv1.EndpointServiceSpec, members []Member, addresses []string) networkv1.EndpointServiceSpec {
	spec := *planned.DeepCopy()
	if len(addresses) > 0 {
		spec.LoadBalancer = addresses[0]
	}
	principals, revoked := sets.New(spec.AllowedPrincipals...), sets.New[string]()
	for _, member := range members {
		principals.Insert(member.Principals...)
		revoked.Insert(member.RevokedEndpoints...)
	}
	spec.AllowedPrincipals, spec.RevokedEndpoints = sets.List(principals), sets.List(revoked)
	spec.ReportConnections = slices.ContainsFunc(members, func(member Member) bool { return member.NeedsConnections })
	return spec
}

// Inherit hands settings on to the EndpointService of a router that is not being repaired.
func (r Routers) Inherit(ctx context.Context, id identity.Identity, inherited kube.Inherited, needsConnections bool) error {
	object, err := kube.ReadChild[networkv1.EndpointService](ctx, r.Runner.Kube, id, "")
	if object == nil || object.DeletionTimestamp != nil {
		return err
	}
	_, err = kube.Patch(ctx, r.Runner.Kube, object, func(object *networkv1.EndpointService) {
		inherited.SetOn(object, &object.Spec.Ownership)
		object.Spec.ReportConnections = needsConnections
	})
	return err
}

// Protect undoes PrepareDeletion, unless the load balancer is being deleted. That cannot be undone, and waits for the endpoint service.
func (r Routers) Protect(ctx context.Context, id identity.Identity) error {
	service, err := kube.Read[corev1.Service](ctx, r.Runner.Kube.Live, id.Namespace, workloads.PrivateLoadBalancerName)
	if err != nil || (loadBalancer{service: service}).isTerminating() {
		return err
	}
	object, err := kube.ReadChild[networkv1.EndpointService](ctx, r.Runner.Kube.Live, id, "")
	if object != nil {
		_, err = kube.Patch[client.Object](ctx, r.Runner.Kube, object, kube.Protect)
	}
	return client.IgnoreNotFound(err)
}

// PrepareDeletion makes sure that an unprotected EndpointService exists, since only the deletion of that is evidence
// that the cloud's service is gone. A missing one is created paused, so that nothing is made before it is deleted.
func (r Routers) PrepareDeletion(ctx context.Context, set workloads.Set) error {
	id, platform := set.Plan.Identity, set.Plan.Platform
	if platform == networkv1.OnPremises || !set.Plan.HasRouter() {
		return nil
	}
	object, err := kube.ReadChild[networkv1.EndpointService](ctx, r.Runner.Kube.Live, id, "")
	if err != nil {
		return err
	}
	if object != nil {
		_, err = kube.Patch(ctx, r.Runner.Kube, object, func(object *networkv1.EndpointService) { kube.Unprotect(object) })
		return err
	}
	spec := desired.LinkPlace(platform, set.Installation)
	if spec == nil {
		return outcome.Stall(meta.ReasonPlatformNotConfigured, "the endpoint service with owner ID %s cannot be looked for, because this "+
			"installation has no identity on %s: run the hypershift-operator with that platform's flags", id.OwnerID(""), platform)
	}
	spec.Ownership = networkv1.Ownership{OwnerID: id.OwnerID(""), PausedUntil: "true"}
	_, err = kube.CreateChild(ctx, r.Runner.Kube, id, "", func(object *networkv1.EndpointService) { object.Spec = *spec })
	return err
}

// DeletePrivate returns nil once the reader shows the endpoint service, and then the internal load balancer, to be gone.
func (r Routers) DeletePrivate(ctx context.Context, reader client.Reader, id identity.Identity) error {
	if err := r.deleteEndpointService(ctx, reader, id); err != nil {
		return err
	}
	return r.deleteLoadBalancer(ctx, reader, id.Namespace, workloads.PrivateLoadBalancerName)
}

func (r Routers) deleteEndpointService(ctx context.Context, reader client.Reader, id identity.Identity) error {
	object, err := kube.ReadChild[networkv1.EndpointService](ctx, reader, id, "")
	if object == nil {
		return err
	}
	object, err = kube.Patch(ctx, r.Runner.Kube, object, func(object *networkv1.EndpointService) { kube.Unprotect(object) })
	switch {
	case err != nil:
		return err
	case object.DeletionTimestamp != nil:
		return kube.Readiness(object, "", meta.ReasonDeleting)
	}
	if err := kube.Delete(ctx, r.Runner.Kube, object); err != nil {
		return err
	}
	return outcome.Wait(meta.ReasonDeleting, "waiting for EndpointService %s to be deleted", object.Name)
}
