package crash

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

// retain deletes the object under deletionPolicy Retain, and applies it again.
func (w *world) retain(n int) {
	spec := w.wanted
	retained := spec.DeepCopy()
	retained.Spec.PrivateNetwork.DeletionPolicy = meta.DeletionPolicyRetain
	w.want(retained)
	w.want(nil)
	w.reapply(spec, n, func() {})
}

// prune deletes the CRDs of the two operators' kinds, as a GitOps tool does with an installation, and then brings all back.
func (w *world) prune(n int) {
	w.note("the CRDs are deleted")
	crds := memapi.All[*apiextensionsv1.CustomResourceDefinition](w.api.State())
	for _, crd := range crds {
		memapi.Edit(&w.api, crd, func(crd *apiextensionsv1.CustomResourceDefinition) {
			crd.Finalizers = []string{apiextensionsv1.CustomResourceCleanupFinalizer}
		})
		w.api.Delete(crd)
	}
	kinds := []string{"HostedCluster", "PrivateAccess", "SharedRouter", "EndpointService", "PrivateEndpoint", "PrivateDNS"}
	for _, object := range memapi.All[client.Object](w.api.State()) {
		if slices.Contains(kinds, memapi.KeyOf(object).Kind) {
			w.api.Delete(object)
		}
	}
	w.reapply(w.wanted, n, func() {
		for _, crd := range crds {
			memapi.Edit(&w.api, crd, func(crd *apiextensionsv1.CustomResourceDefinition) { crd.Finalizers = nil })
			require.NoError(w.t, w.api.Create(crd))
		}
		if w.router != nil {
			require.NoError(w.t, w.api.Create(w.router))
		}
	})
}

// reapply waits for the object to go, through a crash at the write that n picks, and then applies the spec again.
func (w *world) reapply(spec *hyperv1.HostedCluster, n int, reinstall func()) {
	w.crashAt(point{index: n % 4}, n&4 == 0)
	leaving := func(router *networkv1.SharedRouter) bool { return router.DeletionTimestamp != nil }
	for round := 0; w.live() != nil || slices.ContainsFunc(memapi.All[*networkv1.SharedRouter](w.api.State()), leaving); round++ {
		require.Less(w.t, round, maxRounds, "the object never went")
		w.play(1)
	}
	w.forgetWrites()
	reinstall()
	w.want(spec)
}

func TestRetainAndAPruneChangeNoResource(t *testing.T) {
	t.Parallel()
	onEachPlatform(t, func(t *testing.T, s *site) { s.removeAndReapply(t, s.cluster(fixture.Consumers(s.consumers...))) })
}

func TestRetainAndAPruneLeaveASharedRouterServingItsMember(t *testing.T) {
	t.Parallel()
	withASharedRouter(t, func(t *testing.T, s *site) { s.removeAndReapply(t, s.cluster(fixture.Shared(s.router.Name))) })
}

func (s *site) removeAndReapply(t *testing.T, cluster *hyperv1.HostedCluster) {
	for n, remove := range []func(*world, int){(*world).retain, (*world).prune} {
		s.inWorld(t, weather{}, func(w *world) {
			w.want(cluster)
			w.settle()
			inventory, happened := w.inventory(), len(w.diary)
			resources := w.sim.Resources()
			w.mustServe = new(w.served())
			remove(w, n+*seed)
			w.requireOutcome(inventory)
			require.Equal(w.t, resources, w.sim.Resources())
			require.False(w.t, slices.ContainsFunc(w.diary[happened:], func(line string) bool { return strings.Contains(line, "DELETE ") }))
		})
	}
}

func TestAPublicObjectCleansUpThePrivateSideThatItAdopts(t *testing.T) {
	t.Parallel()
	test := func(t *testing.T, s *site) {
		private := s.cluster(fixture.Consumers(s.consumers...))
		if s.router != nil {
			private = s.cluster(fixture.Shared(s.router.Name))
		}
		public := private.DeepCopy()
		fixture.Access(hyperv1.Public)(public)
		inventory := s.fresh(t, public)
		for _, deleted := range []bool{false, true} {
			s.inWorld(t, weather{}, func(w *world) {
				w.want(private)
				w.settle()
				w.wanted = public
				w.prune(*seed)
				if !deleted {
					w.requireOutcome(inventory)
					return
				}
				w.play(2)
				w.wipeStatus()
				w.want(nil)
				w.requireOutcome(nil)
			})
		}
	}
	onEachPlatform(t, test)
	withASharedRouter(t, test)
}

func TestAZoneThatIsStillBeingCreatedGoesThoughItsPrivateDNSIsLost(t *testing.T) {
	t.Parallel()
	onEachPlatform(t, func(t *testing.T, s *site) {
		public := s.cluster(fixture.Access(hyperv1.Public))
		// Someone else's local zone is there from the start, so the deletion has no reason to wait for that one.
		plant := func(w *world) { w.plantZones([]string{s.base.Name + ".hypershift.local"}) }
		inventory := s.fresh(t, public, plant)
		for rounds := range 16 {
			s.inWorld(t, weather{lateReads: true}, func(w *world) {
				plant(w)
				w.want(s.cluster())
				w.play(rounds)
				w.crash()
				w.wanted = public
				w.prune(*seed)
				w.requireOutcome(inventory)
			})
		}
	})
}

func TestRetainAndAPruneLetADeletedLoadBalancerGo(t *testing.T) {
	t.Parallel()
	onEachPlatform(t, func(t *testing.T, s *site) {
		inventory := s.fresh(t, s.cluster())
		for _, remove := range []func(*world, int){(*world).retain, (*world).prune} {
			for crash := range 8 {
				s.inWorld(t, weather{}, func(w *world) {
					w.want(s.cluster())
					w.settle()
					w.deleteLoadBalancer()
					w.play(1)
					remove(w, crash)
					w.requireOutcome(inventory)
				})
			}
		}
	})
}
