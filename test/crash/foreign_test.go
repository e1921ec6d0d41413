package crash

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

// neighbourZone is somebody else's, and has none of the cluster's names.
const neighbourZone = "corp." + fixture.Domain

// plantZones makes other people's zones in the cluster's network and a stranger's, each with a record.
// On premises, where no zone is borrowed, it makes only the neighbour.
func (w *world) plantZones(names []string) {
	if w.powerDNS != nil {
		_, err := w.powerDNS.Client.Zones.AddNative(w.t.Context(), neighbourZone, false, "", false, "", "", false, []string{"ns.example.com."})
		require.NoError(w.t, err)
		return
	}
	require.NoError(w.t, w.sim.Supply(w.stranger))
	for _, name := range append([]string{neighbourZone}, names...) {
		zone, err := w.sim.PlantZone(w.guests()[0].Network, name, foreignRecord("wiki."+name))
		require.NoError(w.t, err)
		_, err = w.sim.Edit(cloudsim.Edit{Op: cloudsim.OpBindZone, ID: zone, Network: w.stranger.Network})
		require.NoError(w.t, err)
	}
}

func foreignRecord(name string) cloudsim.Record {
	return cloudsim.Record{Name: name, Type: "A", TTL: 30, Values: []string{"10.9.9.9"}}
}

// foreign describes everything of other people's.
func (w *world) foreign() (lines []string) {
	if w.powerDNS != nil {
		return slices.DeleteFunc(w.recordsInPowerDNS(), func(line string) bool { return !isNeighbours(line) })
	}
	for _, resource := range w.sim.Foreign() {
		// The provider's project gains subnets with each load balancer.
		if resource.Kind != cloudsim.KindSubnet {
			lines = append(lines, resource.String())
		}
	}
	return lines
}

// addition is something that a person added to one of our resources. It may go only with that resource.
type addition struct {
	host  cloudsim.Resource
	id    string
	lines []string
}

// addForeign adds a tag, rule or record to one of our resources.
func (w *world) addForeign(n int) {
	withOne(w.sim.Resources(cloudsim.KindZone, cloudsim.KindSecurityGroup, cloudsim.KindEndpoint, cloudsim.KindEndpointService), n, func(host cloudsim.Resource) {
		edit := cloudsim.Edit{Op: cloudsim.OpSetTag, ID: host.ID, Name: "team", Value: "payments"}
		switch {
		case host.Kind == cloudsim.KindSecurityGroup:
			edit = cloudsim.Edit{Op: cloudsim.OpPlantRule, ID: host.ID, Value: "192.168.0.0/24", Port: 443}
		case host.Kind == cloudsim.KindZone && !w.isShared(host):
			edit = cloudsim.Edit{Op: cloudsim.OpPutRecord, ID: host.ID, Record: foreignRecord("notes." + host.Name)}
		}
		w.add(host, edit)
	})
}

// bindForeign binds one of our zones to a stranger's network too.
func (w *world) bindForeign(n int) {
	withOne(slices.DeleteFunc(w.sim.Resources(cloudsim.KindZone), w.isShared), n, func(zone cloudsim.Resource) {
		w.add(zone, cloudsim.Edit{Op: cloudsim.OpBindZone, ID: zone.ID, Network: w.stranger.Network})
	})
}

// isShared reports a zone that a person's record or link would rightly keep alive.
func (w *world) isShared(zone cloudsim.Resource) bool {
	return zone.Name == w.domain || zone.Name == "other."+fixture.Domain
}

func (w *world) add(host cloudsim.Resource, edit cloudsim.Edit) {
	before := w.foreign()
	id, err := w.sim.Edit(edit)
	if w.note("%s on %s: %v", edit.Op, host, err); !errors.Is(err, cloudsim.ErrUnsupported) && !errors.Is(err, cloudsim.ErrInUse) {
		require.NoError(w.t, err)
		w.additions = append(w.additions, addition{host, id, subtract(w.foreign(), before)})
	}
}

// followRemedies does what status asks of a person. GKE adds no port to a load balancer in use, and Azure deletes no zone that has a link.
func (w *world) followRemedies() {
	for _, service := range memapi.All[*networkv1.EndpointService](w.api.State()) {
		stalled := service.Status.Condition(meta.ConditionStalled)
		if stalled != nil && stalled.Reason == string(meta.ReasonLoadBalancerOutdated) && service.DeletionTimestamp == nil {
			w.deleteLoadBalancer()
		}
	}
	for _, dns := range memapi.All[*networkv1.PrivateDNS](w.api.State()) {
		ready := dns.Status.Condition(meta.ConditionReady)
		w.additions = slices.DeleteFunc(w.additions, func(added addition) bool {
			asked := ready != nil && strings.Contains(ready.Message, "--zone-name "+added.host.Name+" --name "+path.Base(added.id)+"`")
			if asked {
				w.note("deleting %s, as status asks", added.id)
				require.NoError(w.t, w.sim.Delete(added.id))
			}
			return asked
		})
	}
}

// forgetOrphanedAdditions drops the additions whose resource is gone, before another can be made under its name.
func (w *world) forgetOrphanedAdditions() {
	w.additions = slices.DeleteFunc(w.additions, func(added addition) bool {
		return !slices.ContainsFunc(w.sim.Resources(added.host.Kind), func(r cloudsim.Resource) bool { return r.ID == added.host.ID })
	})
}

func (w *world) requireAdditionsKept() {
	for _, added := range w.additions {
		require.Subset(w.t, w.foreign(), added.lines, "what a person added to %s is gone", added.host)
	}
}

func TestAClusterIsNotReadyWhileAForeignZoneHidesItsName(t *testing.T) {
	t.Parallel()
	for _, platform := range fixture.Clouds() {
		s := describeSite(platform)
		s.prepare(t)
		s.inWorld(t, weather{}, func(w *world) {
			zone, err := w.sim.PlantZone(w.guests()[0].Network, "api."+s.domain)
			require.NoError(w.t, err)
			w.want(s.cluster(fixture.Scope(hyperv1.DomainScope)))
			w.play(20)
			ready := w.live().CommonStatus().Condition(meta.ConditionReady)
			require.Equal(w.t, string(meta.ReasonResourceConflict), ready.Reason)
			require.Contains(w.t, ready.Message, "set zoneScope to Hostname")

			require.NoError(w.t, w.sim.Delete(zone))
			w.settle()
			w.requireTraffic()
		})
	}
}
