package crash

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/cloudsim/clouds"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

const (
	// maxRounds is several times what any recovery needs.
	maxRounds = 150
	// resyncRounds is how long one object may wait on another that is at rest, before the resync comes anyway.
	resyncRounds = 40
	// cacheLag is how many rounds a stale cache is behind.
	cacheLag = 2

	tick = 200 * time.Millisecond
)

// weather is what makes reading unreliable in a world.
type weather struct{ staleCache, lateReads bool }

// world is a management cluster with one cluster under test, the cloud or PowerDNS behind it, and the operators.
type world struct {
	*site
	weather
	t   *testing.T
	api memapi.Server
	sim *cloudsim.Sim

	// key names the object under test, and wanted is its last spec.
	key    memapi.Key
	wanted *hyperv1.HostedCluster

	readsToDisturb int
	violations     []string

	hypershift, controlPlane *process
	tripwire                 tripwire
	proxy                    *httptest.Server

	// emptyRouter is the inventory of a SharedRouter with no member.
	emptyRouter []string
	// mustServe, if set, is what that router has to serve after every write.
	mustServe *served

	additions []addition
	// links holds the ID of every endpoint and endpoint service that there has been.
	links map[string]bool

	// past holds the API server's state at the start of each round.
	past []memapi.State
	// diary is what happened, for the report of a failure.
	diary []string
}

func newWorld(t *testing.T, s *site, weather weather) *world {
	w := &world{site: s, weather: weather, t: t, key: memapi.KeyOf(s.object(s.base)), links: map[string]bool{}}
	options := cloudsim.Options{Behaviour: cloudsim.Behaviour{LateReads: weather.lateReads, RealPages: true}}
	if s.powerDNS != nil {
		options.Private = cloudsim.NameServer(s.powerDNS.DNS.String())
		w.proxyPowerDNS()
	}
	w.sim = clouds.New(options)
	require.NoError(t, w.sim.Supply(w.guests()...))
	require.NoError(t, w.api.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.base.Namespace}}))
	network := "." + networkv1.GroupVersion.Group
	for _, name := range []string{"hostedclusters." + hyperv1.GroupVersion.Group, "privateaccesses" + network, "sharedrouters" + network} {
		require.NoError(t, w.api.Create(&apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	return w
}

// end stops the operators, and leaves the site as it was found.
func (w *world) end() {
	w.crash()
	if w.t.Failed() {
		w.t.Log("what happened:\n" + strings.Join(w.diary, "\n"))
	}
	if w.proxy != nil {
		w.proxy.Close()
		w.emptyPowerDNS()
	}
}

// guests returns the cluster's own network, and that of every consumer that it may ever have.
func (w *world) guests() []cloudsim.Guest {
	return w.guestsOf(w.cluster(fixture.Consumers(w.consumers...)))
}

func (w *world) note(format string, args ...any) {
	w.diary = append(w.diary, fmt.Sprintf("%3d  ", len(w.past))+fmt.Sprintf(format, args...))
}

func (w *world) deleteNamespace() {
	w.note("the namespace is deleted")
	w.api.Delete(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}})
}

func (w *world) deleteLoadBalancer() {
	w.note("the internal Service is deleted")
	w.api.Delete(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: workloads.PrivateLoadBalancerName}})
}

// wipeStatus empties the status of every object of Postern's kinds.
func (w *world) wipeStatus() {
	w.note("status is wiped")
	for key, object := range w.api.State() {
		switch key.Kind {
		case "HostedCluster", "PrivateAccess", "SharedRouter", "EndpointService", "PrivateEndpoint", "PrivateDNS", "Zone", "RRset":
			memapi.Edit(&w.api, object, memapi.WipeStatus)
		}
	}
}

// cached is what the operators' caches show.
func (w *world) cached() memapi.State {
	if w.staleCache {
		return w.past[max(0, len(w.past)-cacheLag)]
	}
	return w.api.State()
}

// round gives each controller one turn, and reports whether anything was written or has yet to reach a cache.
// A round that follows an idle one also retries what is only waiting for an event.
func (w *world) round(idle bool) (moved bool) {
	w.past = append(w.past, w.api.State())
	seen, writes := w.cached(), len(w.tripwire.writes)
	w.forgetOrphanedAdditions()
	w.followRemedies()
	w.runOperators(idle)
	w.runKubernetes()
	require.Empty(w.t, w.violations)
	return len(w.tripwire.writes) > writes || !maps.EqualFunc(seen, w.api.State(), func(a, b client.Object) bool { return a == b })
}

func (w *world) pass(d time.Duration) {
	if w.cloud != cloudsim.OnPremises {
		time.Sleep(d) // The clock is fake.
	}
}

// play plays a number of rounds, restarting the operators if they crash.
func (w *world) play(rounds int) {
	for range rounds {
		w.round(true)
		w.pass(tick)
	}
}

// run plays rounds until the operators crash, or have nothing more to do before their next resync.
func (w *world) run() {
	for round, pause := 0, tick; !w.tripwire.tripped; round++ {
		require.Less(w.t, round, maxRounds, "the operators never came to rest")
		if round > 0 && round%resyncRounds == 0 {
			w.resync()
		}
		if w.round(pause > tick) {
			pause = tick
		} else if pause = min(4*pause, 30*time.Second); w.hypershift.resting() && w.controlPlane.resting() {
			return
		}
		w.pass(pause)
	}
}

// settle runs the operators until a resync writes nothing. A few may write: a
// duplicate that was not yet listed, or what a person deleted, is found by no event.
func (w *world) settle() {
	for resyncs := 0; ; resyncs++ {
		require.Less(w.t, resyncs, 5, "every resync writes something")
		writes := len(w.tripwire.writes)
		if w.run(); resyncs > 0 && len(w.tripwire.writes) == writes {
			return
		}
		w.resync()
	}
}

func (w *world) resync() {
	w.note("resync")
	w.pass(w.installation.Resync)
	w.hypershift.wake()
	w.controlPlane.wake()
}
