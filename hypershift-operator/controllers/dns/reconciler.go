package dns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-operator/postern/hypershift-operator/controllers/dns/decide"
	"github.com/postern-operator/postern/support/journal"
	"github.com/postern-operator/postern/support/lifecycle"
	"github.com/postern-operator/postern/support/outcome"
	"github.com/postern-operator/postern/support/powerdns"
)

const (
	// maxWrites is how many objects are written to at once. It is less than the API server queues for one client by default.
	maxWrites = 128
	// writers is one zone's share of that, so a zone whose writes are slow leaves room for the others.
	writers = maxWrites / 2
	// freshFor is how long a zone that was read may be written to without another look.
	freshFor = 2 * time.Second
)

type reconciler struct {
	client     client.Client
	live       client.Reader
	recorder   events.EventRecorder
	servers    *servers
	options    Options
	limiter    limiter
	writing    *semaphore.Weighted
	zoneStates zoneStates
}

// Reconcile brings one zone on one server in step with its objects.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if !r.limiter.acquire(request) {
		return reconcile.Result{}, nil
	}
	defer r.limiter.release(request)
	past, wait := r.zoneStates.begin(request.String(), time.Now())
	if wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	world, err := r.load(ctx, request.Namespace, request.Name, &past.writes)
	if err == nil && len(world.Zones[request.Name])+len(world.RRsets) == 0 {
		// Until the cache has dropped what was released, a reconcile without this state would release it again.
		if len(past.writes.objects) == 0 {
			r.zoneStates.forget(request.String())
		}
		return reconcile.Result{}, nil
	}
	world.Unsent = past.unsent
	p := &reconciliation{reconciler: r, serverName: request.Namespace, world: world, past: past}
	if err == nil {
		ctx, changes := journal.Open(ctx)
		reason := "Changed"
		if settled(world.Zones[world.Name]) && settled(world.RRsets) {
			reason = "Repaired"
		}
		err = p.run(ctx)
		p.recordEvent(reason, changes.Changes())
	}
	p.note(err)
	return reconcile.Result{RequeueAfter: p.delay(ctx)}, nil
}

// reconciliation is the state of one reconcile of one zone on one server.
type reconciliation struct {
	*reconciler
	serverName string
	server     *powerdns.Client
	world      decide.World
	past       *zoneState
	holder     *decide.Zone
	// actual is nil while PowerDNS has no such zone.
	actual *powerdns.Zone
	// unmet is a part of the holder's spec that could not be applied. Unlike a problem, it does not block the records.
	unmet error
	// ds is the data of the zone's DS records.
	ds []string

	// claims counts the writes to objects since the plan was made.
	claims atomic.Int64

	mu sync.Mutex
	// failure is the first error that is worth a retry.
	failure error
	// stalled is true if some object needs a person, and moved if some object's status changed.
	stalled, moved bool
}

func (p *reconciliation) run(ctx context.Context) (err error) {
	if err := p.releaseRetained(ctx); err != nil {
		return err
	}
	if len(p.world.Zones[p.world.Name]) > 0 {
		p.server, err = p.servers.client(p.serverName, p.world.Server)
		if err == nil {
			err = p.read(ctx)
		}
		if err != nil {
			return p.reportOutage(ctx, err)
		}
	}
	var zones []*decide.Zone
	zones, p.holder = p.world.Claimants(p.actual)
	if err := p.ensureZone(ctx); err != nil {
		return err
	}
	plan := p.world.Records(p.holder, p.actual, p.past.rejected(p.world.RRsets, time.Now()))
	p.claims.Store(0)
	planned := time.Now()
	records := p.claimAll(ctx, plan.Records)
	if p.claims.Load() > 0 && time.Since(planned) > freshFor && p.actual != nil {
		if err := p.checkUnchanged(ctx, records); err != nil {
			return err
		}
	}
	for _, record := range records {
		p.past.unsent.Delete(record.Object.GetUID())
	}
	if err := p.apply(ctx, plan, records); err != nil {
		return err
	}
	// A zone's status goes first, so that whoever sees a record succeed also sees the new serial.
	// Its release goes last: after that, nothing would say that its RRsets' holds have ended.
	var leaving []*decide.Zone
	for _, zone := range zones {
		if zone.Object.GetDeletionTimestamp() != nil && (zone != p.holder || plan.Blocked == nil) {
			leaving = append(leaving, zone)
		} else {
			p.note(p.reportZone(ctx, zone, plan))
		}
	}
	reported := p.each(ctx, records, p.reportRecord)
	for _, zone := range leaving {
		if zone != p.holder || len(reported) == len(plan.Records) && p.failure == nil {
			p.note(p.release(ctx, zone.Object))
		}
	}
	return nil
}

// claimAll returns the records whose claims are stored. A name with a failed claim is skipped
// altogether: a holder that is leaving may depend on the next owner, whose claim that was.
func (p *reconciliation) claimAll(ctx context.Context, records []*decide.Record) []*decide.Record {
	claimed := p.each(ctx, records, p.claim)
	unclaimed := map[string]int{}
	for _, record := range records {
		unclaimed[record.Name()]++
	}
	for _, record := range claimed {
		unclaimed[record.Name()]--
	}
	return slices.DeleteFunc(claimed, func(record *decide.Record) bool { return unclaimed[record.Name()] > 0 })
}

// apply carries out the plan for the records whose claims are stored.
func (p *reconciliation) apply(ctx context.Context, plan decide.Plan, records []*decide.Record) error {
	if plan.DeleteZone {
		if err := p.server.DeleteZone(ctx, p.world.Name); err != nil {
			return p.reportOutage(ctx, err)
		}
		return nil
	}
	var edits []*powerdns.Edit
	if plan.Nameservers != nil {
		edits = append(edits, plan.Nameservers)
	}
	for _, record := range records {
		if record.Edit != nil {
			edits = append(edits, record.Edit)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	p.note(p.server.Apply(ctx, p.actual, edits))
	for _, edit := range edits {
		if !powerdns.Rejected(edit.Err) {
			p.note(edit.Err)
		}
	}
	// After any other failure, a refusal may be due only to a deletion that did not happen.
	for _, record := range records {
		if p.failure == nil && record.Edit != nil && record.Edit.Err != nil {
			p.past.rejections[record.Object.GetUID()] = rejection{record.Object.GetGeneration(), time.Now(), record.Edit.Err}
		}
	}
	return nil
}

// each runs step on the records in parallel, and returns those for which it worked.
func (p *reconciliation) each(
	ctx context.Context, records []*decide.Record, step func(context.Context, *decide.Record) error,
) []*decide.Record {
	worked := make([]bool, len(records))
	workqueue.ParallelizeUntil(ctx, writers, len(records), func(i int) {
		err := step(ctx, records[i])
		p.note(err)
		worked[i] = err == nil
	})
	var remaining []*decide.Record
	for i, record := range records {
		if worked[i] {
			remaining = append(remaining, record)
		}
	}
	return remaining
}

// note has the reconcile retried if err is not nil.
func (p *reconciliation) note(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil {
		p.failure = err
	}
}

// delay is how long until the next reconcile, if no event comes first.
func (p *reconciliation) delay(ctx context.Context) time.Duration {
	past, result := p.past, outcome.Error{Kind: outcome.Done}
	if p.failure == nil && (p.moved || past.failures > 0) || p.failure != nil && past.failures == 0 {
		past.since = time.Now()
	}
	switch {
	case p.failure != nil:
		result.Kind = outcome.Retrying
		past.failures++
		// Losing a race for an object is routine.
		if !apierrors.IsConflict(p.failure) && !apierrors.IsNotFound(p.failure) && ctx.Err() == nil {
			log.FromContext(ctx).Error(p.failure, "Will retry")
		}
	case p.stalled:
		result.Kind, past.failures = outcome.Stalled, 0
	default:
		past.failures = 0
	}
	return lifecycle.Delay(result, time.Since(past.since), p.options.Resync)
}

// recordEvent puts a reconcile's changes in one event on the zone. One for each record would be a third write for each.
func (p *reconciliation) recordEvent(reason string, changes []string) {
	const shown = 5
	if len(changes) == 0 {
		return
	}
	if more := len(changes) - shown; more > 0 {
		changes = append(changes[:shown], fmt.Sprintf("and %d more", more))
	}
	lifecycle.Event(p.recorder, p.holder.Object, corev1.EventTypeNormal, reason, strings.Join(changes, "; "))
}
