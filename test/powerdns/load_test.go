package powerdns

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
)

// slowWrites holds back the writes to one namespace's RRsets, as a webhook that hangs would.
type slowWrites struct {
	release func()

	mu         sync.Mutex
	open, peak int
}

func (r *rig) slowDown(namespace string) *slowWrites {
	released := make(chan struct{})
	s := &slowWrites{release: sync.OnceFunc(func() { close(released) })}
	r.interfere(func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.Contains(request.URL.Path, "/namespaces/"+namespace+"/rrsets/") {
			s.add(1)
			defer s.add(-1)
			select {
			case <-released:
			case <-request.Context().Done():
			}
		}
		return send()
	})
	return s
}

func (s *slowWrites) add(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open += n
	s.peak = max(s.peak, s.open)
}

func (s *slowWrites) mostOpen() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

func TestAZoneWhoseWritesHangLeavesRoomForTheOthers(t *testing.T) {
	r := stopped(t)
	slow := zone(r.red, "slow."+r.domain)
	sets := append(r.hosts(slow, 130), slow)
	r.create(sets...)
	writes := r.slowDown(r.red)
	r.start().eventually(func(c *assert.CollectT) { assert.Equal(c, 64, writes.mostOpen()) })

	other := zone(r.blue, r.domain)
	r.establish(other, rrset(r.blue, other, "www", "A", "192.0.2.1"))
	r.answers("www", "A", "192.0.2.1")

	writes.release()
	r.succeeds(sets...)
}

func TestAllZonesTogetherKeepToOneLimitOnOpenWrites(t *testing.T) {
	r := running(t)
	var zones, sets []dnsv1.Object
	for _, name := range []string{"a.", "b.", "c."} {
		z := zone(r.red, name+r.domain)
		zones, sets = append(zones, z), append(sets, r.hosts(z, 64)...)
	}
	r.establish(zones...)
	r.stop()
	r.create(sets...)
	writes := r.slowDown(r.red)
	r.start().eventually(func(c *assert.CollectT) { assert.GreaterOrEqual(c, writes.mostOpen(), 128) })

	writes.release()
	r.succeeds(sets...)
	assert.Equal(t, 128, writes.mostOpen())
}

func TestAStartReadsEachZoneOnce(t *testing.T) {
	r := stopped(t)
	z := zone(r.red, "large."+r.domain)
	sets := append(r.hosts(z, 200), z)
	r.create(sets...)
	r.start().succeeds(sets...)
	r.stop()

	var reads atomic.Int64
	r.interfere(func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		if toPowerDNS(request) && strings.Contains(request.URL.Path, z.Name) {
			reads.Add(1)
		}
		return send()
	})
	r.start().eventually(func(c *assert.CollectT) { assert.Positive(c, reads.Load()) })
	// A second read would be queued by now, and so be ahead of this zone's work.
	later := zone(r.blue, "later."+r.domain)
	r.establish(later, rrset(r.blue, later, "www", "A", "192.0.2.1"))
	assert.EqualValues(t, 1, reads.Load())
}
