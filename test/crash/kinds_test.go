package crash

import (
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/crash/memapi"
)

// Every spec in these tests is written as a HostedCluster. A site of the other kind applies the PrivateAccess that says the same.

// subject is the object that the user applies.
type subject interface {
	client.Object
	CommonStatus() *meta.Status
}

// object returns what the user applies to get the cluster.
func (s *site) object(cluster *hyperv1.HostedCluster) subject {
	if s.handWritten {
		return s.access(cluster)
	}
	return cluster
}

func (s *site) access(cluster *hyperv1.HostedCluster) *networkv1.PrivateAccess {
	access := &networkv1.PrivateAccess{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name},
		Spec:       desired.Translate(cluster, nil, s.installation).Access.Spec,
	}
	access.Spec.HostedCluster = nil
	for i, route := range access.Spec.Routes {
		access.Spec.Routes[i].Name = strings.TrimSuffix(route.Name, "server")
	}
	return access
}

func (s *site) deriveNamespace() string {
	if s.handWritten {
		return cloudsim.AccessNamespace(s.access(s.base))
	}
	return cloudsim.ControlPlaneNamespace(s.base)
}

// guestsOf returns the cluster's own network, and those of its consumers.
func (s *site) guestsOf(cluster *hyperv1.HostedCluster) []cloudsim.Guest {
	if s.handWritten {
		return cloudsim.GuestsOfAccess(s.access(cluster))
	}
	return cloudsim.GuestsOf(cluster)
}

// localNames are two names of the local zone.
func (s *site) localNames() []string {
	zone := desired.LocalZone(s.base.Name)
	if s.handWritten {
		return []string{"api." + zone, "ignition." + zone}
	}
	return []string{"api." + zone, "ignition.apps." + zone}
}

// live returns the object that the user applied, or nil.
func (w *world) live() subject {
	object, _ := w.api.State()[w.key].(subject)
	return object
}

// want creates the object, or gives it the spec. With nil it deletes it.
func (w *world) want(cluster *hyperv1.HostedCluster) {
	if cluster == nil {
		w.note("%s is deleted", w.key)
		w.api.Delete(w.object(w.base))
		return
	}
	w.wanted = cluster.DeepCopy()
	require.NoError(w.t, w.sim.Supply(w.guestsOf(cluster)[0]))
	if w.live() == nil {
		require.NoError(w.t, w.api.Create(w.object(cluster)))
		return
	}
	w.note("%s is edited", w.key)
	if w.handWritten {
		memapi.Edit(&w.api, w.access(cluster), func(live *networkv1.PrivateAccess) { live.Spec = w.access(cluster).Spec })
	} else {
		memapi.Edit(&w.api, cluster, func(live *hyperv1.HostedCluster) { live.Spec = *cluster.Spec.DeepCopy() })
	}
}

// newIdentity gives the cluster's own network another identity in the same account.
func newIdentity(c *hyperv1.HostedCluster) {
	switch platform := &c.Spec.Platform; platform.Type {
	case hyperv1.AWSPlatform:
		platform.AWS.RolesRef.ControlPlaneOperatorARN += "-new"
	case hyperv1.GCPPlatform:
		emails := &platform.GCP.WorkloadIdentity.ServiceAccountsEmails
		emails.ControlPlane = "new-" + emails.ControlPlane
	case hyperv1.AzurePlatform:
		identity := &platform.Azure.AzureAuthenticationConfig.WorkloadIdentities.ControlPlaneOperator
		identity.ClientID = "fedcba98" + identity.ClientID[8:]
	}
}
