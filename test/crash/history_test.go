package crash

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

// history is a life that is drawn whole before it is lived, so that its seed is all it takes to live it again.
type history struct {
	weather
	// borrowed are the names of zones that someone else made in the cluster's network beforehand.
	borrowed []string
	steps    []step
}

// step is something that happens, and how many rounds the operators get before the next thing does.
type step struct {
	name string
	// Either edit or mishap is set.
	edit   fixture.Edit
	mishap func(*world)
	rounds int
}

func TestAnyHistoryEndsLikeAFreshClusterWithTheFinalSpec(t *testing.T) {
	t.Parallel()
	count, length := 5, 8
	if *soak {
		count, length = 150, 16
	}
	onEachPlatform(t, func(t *testing.T, s *site) {
		var tried, steps int
		for i := range count {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				h := s.histories(length).Example(*seed*count + i)
				tried, steps = tried+1, steps+len(h.steps)
				s.replay(t, h)
			})
		}
		fmt.Printf("random histories, %s: tried %d, with %d steps\n", s, tried, steps)
	})
}

func (s *site) replay(t *testing.T, h history) {
	final := s.cluster()
	for _, step := range h.steps {
		if step.edit != nil {
			step.edit(final)
		}
	}
	if final.Spec.PrivateNetwork.ZoneScope == hyperv1.DomainScope {
		// That zone would be a conflict to the end.
		h.borrowed = slices.DeleteFunc(h.borrowed, func(name string) bool { return name == "api."+s.domain })
	}
	plant := func(w *world) { w.plantZones(h.borrowed) }
	inventory := s.fresh(t, final, plant)

	s.inWorld(t, h.weather, func(w *world) {
		w.note("%+v, borrowing %v", h.weather, h.borrowed)
		plant(w)
		neighbours, cluster := w.foreign(), s.cluster()
		w.want(cluster)
		for _, step := range h.steps {
			w.play(step.rounds)
			if w.note("STEP %s", step.name); step.edit == nil {
				step.mishap(w)
				continue
			}
			step.edit(cluster)
			w.want(cluster)
		}
		w.play(3)
		w.forgetWrites()
		w.requireOutcome(inventory)
		w.requireAdditionsKept()

		w.want(nil)
		w.requireOutcome(nil)
		require.Equal(w.t, neighbours, w.foreign(), "somebody else's resources were touched")
	})
}

func (s *site) histories(length int) *rapid.Generator[history] {
	return rapid.Custom(func(t *rapid.T) history {
		h := history{weather: weather{staleCache: rapid.Bool().Draw(t, "stale cache"), lateReads: rapid.Bool().Draw(t, "late reads")}}
		for _, zone := range []string{s.base.Name + ".hypershift.local", s.domain, "api." + s.domain} {
			if rapid.Bool().Draw(t, "borrow") {
				h.borrowed = append(h.borrowed, zone)
			}
		}
		kinds := []*rapid.Generator[step]{s.edits(), s.kubernetesMishaps()}
		if s.powerDNS == nil {
			kinds = append(kinds, cloudMishaps(), s.edits())
		} else {
			kinds = append(kinds, powerDNSMishaps())
		}
		h.steps = rapid.SliceOfN(rapid.OneOf(kinds...), length/2, length).Draw(t, "steps")
		for i := range h.steps {
			h.steps[i].rounds = rapid.SampledFrom([]int{3, 12, 1, 5, 2, 0, 8}).Draw(t, "rounds")
		}
		return h
	})
}

func (s *site) edits() *rapid.Generator[step] {
	choices := func(values ...step) *rapid.Generator[step] { return rapid.SampledFrom(values) }
	edit := func(name string, edit fixture.Edit) step { return step{name: name, edit: edit} }
	access := func(a hyperv1.EndpointAccess) step { return edit("access "+string(a), fixture.Access(a)) }
	scope := func(z hyperv1.ZoneScope) step { return edit("scope "+string(z), fixture.Scope(z)) }
	host := func(name string) step { return edit("host name "+name, fixture.Route(hyperv1.APIServer, name)) }
	target := func(p hyperv1.PublicDNSTarget) step {
		return edit("target "+string(p), func(c *hyperv1.HostedCluster) { c.Spec.PrivateNetwork.PublicDNS.Target = p })
	}
	consumers := rapid.Custom(func(t *rapid.T) step {
		var chosen []hyperv1.Consumer
		names, mask := "consumers", rapid.IntRange(0, 7).Draw(t, "consumers")
		for i, consumer := range s.consumers {
			if mask>>i&1 == 0 {
				chosen, names = append(chosen, consumer), names+" "+consumer.Name
			}
		}
		return edit(names, fixture.Consumers(chosen...))
	})
	return rapid.OneOf(
		consumers,
		choices(access(hyperv1.Private), access(hyperv1.Public), access(hyperv1.PublicAndPrivate)),
		choices(host("kube."+s.domain), host("api."+s.domain), host("api.other."+fixture.Domain)),
		choices(scope(hyperv1.DomainScope), scope(hyperv1.HostnameScope)),
		choices(
			edit("no consumers", fixture.Consumers()),
			edit("ttl", func(c *hyperv1.HostedCluster) { c.Spec.PrivateNetwork.TTL = 5 }),
			edit("listen port", fixture.Settings(hyperv1.ServiceSettings{Service: hyperv1.Konnectivity, ListenPort: 8132})),
			edit("no listen port", fixture.Settings()),
			target(hyperv1.PublicRouterTarget), target(hyperv1.PrivateEndpointTarget)))
}

// mishaps draws one of the named things to go wrong. Each is given a number with which to pick its victim.
func mishaps(named ...namedMishap) *rapid.Generator[step] {
	return rapid.Custom(func(t *rapid.T) step {
		m, n := rapid.SampledFrom(named).Draw(t, "mishap"), rapid.IntRange(0, 1<<16).Draw(t, "victim")
		return step{name: m.name, mishap: func(w *world) { m.do(w, n) }}
	})
}

type namedMishap struct {
	name string
	do   func(w *world, n int)
}

// withOne calls do with one of the candidates, if there are any.
func withOne[T any](candidates []T, n int, do func(T)) {
	if len(candidates) > 0 {
		do(candidates[n%len(candidates)])
	}
}

func (s *site) kubernetesMishaps() *rapid.Generator[step] {
	deleteOne := func(kinds ...string) func(*world, int) {
		return func(w *world, n int) {
			objects := slices.DeleteFunc(memapi.All[client.Object](w.api.State()), func(o client.Object) bool {
				return o.GetNamespace() != s.namespace || len(kinds) > 0 && !slices.Contains(kinds, memapi.KeyOf(o).Kind)
			})
			withOne(objects, n, func(object client.Object) {
				w.note("%s is deleted", memapi.KeyOf(object))
				w.api.Delete(object)
			})
		}
	}
	return mishaps(
		namedMishap{"delete an object with a finalizer", deleteOne("EndpointService", "PrivateEndpoint", "PrivateDNS", "Service", "Zone", "RRset")},
		namedMishap{"delete any object", deleteOne()},
		namedMishap{"crash soon", func(w *world, n int) { w.crashAt(point{cloud: n&1 == 0, index: n >> 2 % 8}, n&2 == 0) }},
		namedMishap{"retain and apply again", func(w *world, n int) { w.retain(n) }},
		namedMishap{"prune and apply again", func(w *world, n int) { w.prune(n) }},
		namedMishap{"delete the namespace", func(w *world, _ int) { w.deleteNamespace() }})
}

func cloudMishaps() *rapid.Generator[step] {
	return mishaps(
		namedMishap{"delete a resource", func(w *world, n int) {
			// Deleting a record's mark disowns it, which is a person's right.
			resources := slices.DeleteFunc(w.sim.Resources(), func(r cloudsim.Resource) bool { return strings.HasPrefix(r.Name, "_postern-") })
			withOne(resources, n, func(r cloudsim.Resource) { w.note("deleting %s: %v", r, w.sim.Delete(r.ID)) })
		}},
		namedMishap{"fault", func(w *world, n int) {
			withOne([]cloudsim.FaultKind{cloudsim.LostReply, cloudsim.Throttle, cloudsim.Deny, cloudsim.ServerError, cloudsim.Timeout}, n, func(kind cloudsim.FaultKind) {
				fault := cloudsim.Fault{Kind: kind, WritesOnly: n%2 == 0, Skip: n % 7, Count: 1 + n%3}
				w.note("%+v", fault)
				w.sim.Inject(fault)
			})
		}},
		namedMishap{"add something foreign", (*world).addForeign},
		namedMishap{"bind a zone to a stranger's network", (*world).bindForeign},
		namedMishap{"reject a connection", func(w *world, n int) {
			withOne(w.sim.Resources(cloudsim.KindEndpoint), n, func(r cloudsim.Resource) { w.note("rejecting %s: %v", r, w.sim.Reject(r.ID)) })
		}})
}

func powerDNSMishaps() *rapid.Generator[step] {
	return mishaps(namedMishap{"delete a zone in PowerDNS", func(w *world, n int) {
		ours := slices.DeleteFunc(w.zonesInPowerDNS(), isNeighbours)
		withOne(ours, n, func(name string) { require.NoError(w.t, w.powerDNS.Client.Zones.Delete(w.t.Context(), name)) })
	}})
}
