package dns

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/support/lifecycle"
)

// rejectionTTL is how long a spec that PowerDNS refused is left unsent, in case the server's settings change.
const rejectionTTL = 10 * time.Minute

// zoneStates keeps the state of each zone name between reconciles. Losing it costs only requests.
type zoneStates struct {
	mu    sync.Mutex
	zones map[string]*zoneState
}

// zoneState belongs to the zone's one running reconcile, except for burst, which zoneStates.mu guards.
type zoneState struct {
	burst      burst
	writes     ownWrites
	rejections map[types.UID]rejection
	// unsent are the RRsets whose new claims were stored by a reconcile that then wrote nothing.
	unsent sets.Set[types.UID]
	// failures counts the reconciles in a row that are to be retried. since is when the present state of things began.
	failures int
	since    time.Time
}

type rejection struct {
	generation int64
	at         time.Time
	err        error
}

func (m *zoneStates) of(name string) *zoneState {
	if m.zones == nil {
		m.zones = map[string]*zoneState{}
	}
	if m.zones[name] == nil {
		m.zones[name] = &zoneState{rejections: map[types.UID]rejection{}, unsent: sets.New[types.UID](), since: time.Now()}
	}
	return m.zones[name]
}

func (m *zoneStates) noteEvent(name string, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.of(name).burst.note(now)
}

// begin returns the zone's state, or how much longer to wait for more changes.
func (m *zoneStates) begin(name string, now time.Time) (*zoneState, time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	zone := m.of(name)
	if wait := zone.burst.wait(now); wait > 0 {
		return nil, wait
	}
	zone.burst.served = now
	return zone, 0
}

func (m *zoneStates) forget(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.zones, name)
}

// rejected returns the rejections that still apply, and forgets the others.
func (m *zoneState) rejected(rrsets []dnsv1.RRsetObject, now time.Time) map[types.UID]error {
	kept, errs := map[types.UID]rejection{}, map[types.UID]error{}
	for _, rrset := range rrsets {
		uid := rrset.GetUID()
		if past, ok := m.rejections[uid]; ok && past.generation == rrset.GetGeneration() && now.Sub(past.at) < rejectionTTL {
			kept[uid], errs[uid] = past, past.err
		}
	}
	m.rejections = kept
	return errs
}

// burst is a run of events on one zone, as when a directory of manifests is applied.
type burst struct{ first, last, served time.Time }

func (b *burst) note(now time.Time) {
	if now.Sub(b.last) > time.Second {
		b.first = now
	}
	b.last = now
}

// wait serves a lone change at once. In a burst it waits for a lull, but never for long: both
// bounds grow with the burst, so the number of reconciles grows only with the logarithm of its length.
func (b *burst) wait(now time.Time) time.Duration {
	age := b.last.Sub(b.first)
	lull := b.last.Add(min(age/8, 500*time.Millisecond))
	overdue := b.served.Add(min(max(age/2, 100*time.Millisecond), 5*time.Second))
	return min(lull.Sub(now), overdue.Sub(now))
}

// ownWrites hides the cache's lag. A reconcile that did not see the last one's statuses could give a name to a second holder.
type ownWrites struct {
	mu sync.Mutex
	// objects holds each object as it was last written, or nil once it was released for deletion.
	objects map[types.UID]dnsv1.Object
}

func (w *ownWrites) note(uid types.UID, object dnsv1.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.objects[uid] = object
}

// overlay returns a copy of the newest known version of each cached object, and forgets what the cache has caught up with.
func (w *ownWrites) overlay(cached []dnsv1.Object) []dnsv1.Object {
	ahead := map[types.UID]dnsv1.Object{}
	newest := make([]dnsv1.Object, 0, len(cached))
	for _, object := range cached {
		if written, ok := w.objects[object.GetUID()]; ok && (written == nil || newer(written, object)) {
			ahead[object.GetUID()] = written
			object = written
		}
		if object != nil {
			newest = append(newest, lifecycle.Clone(object))
		}
	}
	w.objects = ahead
	return newest
}

func newer(a, b dnsv1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}
