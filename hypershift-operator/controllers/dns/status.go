package dns

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/api/meta"
	"github.com/postern-operator/postern/hypershift-operator/controllers/dns/decide"
	"github.com/postern-operator/postern/support/lifecycle"
	"github.com/postern-operator/postern/support/metrics"
	"github.com/postern-operator/postern/support/outcome"
	"github.com/postern-operator/postern/support/powerdns"
)

// tolerated is how many failed reconciles in a row a zone that has succeeded survives.
const tolerated = 3

func (p *reconciliation) reportZone(ctx context.Context, zone *decide.Zone, plan decide.Plan) error {
	problem, applied, note := zone.Problem, false, ""
	if zone == p.holder {
		problem = cmp.Or(plan.Blocked, problem)
		if plan.Nameservers != nil {
			problem = plan.Nameservers.Err
			countRepair(zone.Object, plan.Nameservers.Written)
		}
		problem = cmp.Or(problem, p.unmet)
		applied = problem == nil && p.actual != nil
		if applied {
			problem = decide.Transferred(p.actual)
		}
		if applied && p.actual.Partial != nil {
			note = lifecycle.Message(p.actual.Partial)
		}
	}
	return p.report(ctx, zone.Object, problem, note, func() {
		status := zone.Object.ZoneStatus()
		before := *status
		*status = dnsv1.ZoneStatus{SyncState: status.SyncState}
		status.Ownership = zone.Ownership
		if zone.Ownership == dnsv1.NotHeld {
			return
		}
		status.Server, status.Account, status.Applied = p.serverName, before.Account, before.Applied
		if applied {
			status.Applied = zone.Applied()
		}
		if p.actual != nil && !zone.Replaced {
			describeZone(status, p.actual, p.ds)
		}
	})
}

func describeZone(status *dnsv1.ZoneStatus, actual *powerdns.Zone, ds []string) {
	status.ID, status.Name, status.Kind, status.Masters = actual.ID, actual.Name+".", actual.Kind, actual.Masters
	status.Serial, status.NotifiedSerial, status.EditedSerial = new(actual.Serial), new(actual.NotifiedSerial), new(actual.EditedSerial)
	status.Account, status.DNSSEC, status.DS = new(actual.Account), new(actual.DNSSEC), ds
	if actual.Catalog != "" {
		status.Catalog = actual.Catalog + "."
	}
}

func (p *reconciliation) reportRecord(ctx context.Context, record *decide.Record) error {
	object, edit, hold, problem := record.Object, record.Edit, record.After, record.Problem
	failed := edit != nil && edit.Err != nil
	if failed {
		hold, problem = record.Before, edit.Err
	}
	leaves := record.Leaving && !failed
	if leaves && object.GetDeletionTimestamp() != nil {
		return p.release(ctx, object)
	}
	written := edit != nil && edit.Written
	countRepair(object, written && !leaves)
	err := p.report(ctx, object, problem, "", func() {
		status := object.RRsetStatus()
		setHold(object, hold)
		status.CommentOmitted = status.CommentOmitted && current(object) || edit != nil && edit.CommentOmitted
		if problem == nil {
			status.CommentApplied = object.RRsetSpec().Comment != "" && !status.CommentOmitted
		}
		if written || status.LastUpdateTime == nil && problem == nil {
			status.LastUpdateTime = new(metav1.Now())
		}
	})
	switch {
	case err == nil && leaves:
		return p.release(ctx, object)
	case err == nil && failed && record.Leaving:
		// The zone's object must not go before this record has.
		return edit.Err
	}
	return err
}

// reportOutage says that PowerDNS failed on the objects that are waiting for it, and returns the error.
// Records that had succeeded are left so: they still answer, and a large zone would cost thousands of writes.
func (p *reconciliation) reportOutage(ctx context.Context, cause error) error {
	// The message is passed up as far as a HostedCluster, where a URL alone would not say what is down.
	if p.server != nil {
		cause = fmt.Errorf("PowerDNS failed: %w", cause)
	}
	waiting := func(object dnsv1.Object) bool { return !current(object) || object.State().SyncStatus == dnsv1.Pending }
	for _, zone := range p.world.Zones[p.world.Name] {
		if waiting(zone) || p.server == nil || zone.State().SyncStatus == dnsv1.Succeeded && p.past.failures >= tolerated {
			p.note(p.report(ctx, zone, cause, "", func() { zone.State().Ownership = decide.Recorded(zone) }))
		}
	}
	var records []*decide.Record
	for _, rrset := range p.world.RRsets {
		// What a failed RRset of PowerDNS-Operator's owns is settled only with the zone in view.
		unsettled := decide.Inherited(rrset) && rrset.State().SyncStatus == dnsv1.Failed
		if waiting(rrset) && !unsettled {
			records = append(records, &decide.Record{Object: rrset})
		}
	}
	p.each(ctx, records, func(ctx context.Context, record *decide.Record) error {
		rrset, hold := record.Object, decide.RecordedHold(record.Object)
		if rrset.GetDeletionTimestamp() != nil && hold.Ownership() != dnsv1.Owned && rrset.GetAnnotations()[dnsv1.ClaimAnnotation] == "" {
			return p.release(ctx, rrset)
		}
		return p.report(ctx, rrset, cause, "", func() {
			setHold(rrset, hold)
			rrset.RRsetStatus().CommentOmitted = false
		})
	})
	return cause
}

// report writes an object's status, if it changed. note is for the message of a success. details runs first, and sees the old state.
func (p *reconciliation) report(ctx context.Context, object dnsv1.Object, problem error, note string, details func()) error {
	condition, syncStatus := summarize(object.GetGeneration(), problem)
	was := apimeta.FindStatusCondition(object.State().Conditions, dnsv1.ConditionAvailable)
	moved := was == nil || was.Reason != condition.Reason || !current(object)
	err := p.updateStatus(ctx, object, func() {
		details()
		state := object.State()
		state.SyncStatus, state.ObservedGeneration = syncStatus, object.GetGeneration()
		if state.Ownership == dnsv1.Borrowed && problem == nil {
			condition.Message = "PowerDNS already had this, so it is never changed or deleted: annotate with " +
				dnsv1.AdoptAnnotation + "=true to take it over"
		}
		if note != "" && problem == nil {
			condition.Message += "; " + note
		}
		setConditions(&state.Conditions, condition, problem)
	})
	// Problems that a whole zone's records share are announced on the zone alone.
	_, isZone := object.(dnsv1.ZoneObject)
	shared := condition.Reason == string(dnsv1.ReasonZoneNotAvailable) || condition.Reason == string(dnsv1.ReasonSynchronizationFailed)
	if err == nil && moved && syncStatus == dnsv1.Failed && (isZone || !shared) {
		lifecycle.Event(p.recorder, object, corev1.EventTypeWarning, condition.Reason, condition.Message)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled, p.moved = p.stalled || problem != nil, p.moved || moved
	return err
}

// summarize words a result as PowerDNS-Operator's clients expect it.
func summarize(generation int64, problem error) (metav1.Condition, dnsv1.SyncStatus) {
	condition := lifecycle.Condition(dnsv1.ConditionAvailable, generation, problem)
	switch outcome.Of(problem).Reason {
	case dnsv1.ReasonZoneMissing, dnsv1.ReasonServerMissing, dnsv1.ReasonAwaitingTransfer:
		return condition, dnsv1.Pending
	case dnsv1.ReasonZoneNotAvailable, dnsv1.ReasonDuplicated, dnsv1.ReasonConflict, dnsv1.ReasonNotAllowed,
		dnsv1.ReasonRejected, dnsv1.ReasonUnmanagedRecords, dnsv1.ReasonZoneSigned:
		return condition, dnsv1.Failed
	}
	if problem != nil {
		condition.Reason = string(dnsv1.ReasonSynchronizationFailed)
		return condition, dnsv1.Failed
	}
	condition.Reason, condition.Message = string(dnsv1.ReasonSucceeded), "in step with PowerDNS"
	return condition, dnsv1.Succeeded
}

// setConditions sets Available and, while that is false, the one of Reconciling and Stalled that kstatus reads.
func setConditions(conditions *[]metav1.Condition, available metav1.Condition, problem error) {
	apimeta.SetStatusCondition(conditions, available)
	stalled := outcome.Of(problem).Kind == outcome.Stalled
	for conditionType, raised := range map[string]bool{
		meta.ConditionStalled:     stalled,
		meta.ConditionReconciling: problem != nil && !stalled,
	} {
		if raised {
			condition := available
			condition.Type, condition.Status = conditionType, metav1.ConditionTrue
			apimeta.SetStatusCondition(conditions, condition)
		} else {
			apimeta.RemoveStatusCondition(conditions, conditionType)
		}
	}
}

func setHold(rrset dnsv1.RRsetObject, hold decide.Hold) {
	status := rrset.RRsetStatus()
	status.Ownership, status.HeldType, status.DNSEntryName = hold.Ownership(), hold.Type, rrset.RRsetSpec().FQDN()
}

// current reports whether the object's status describes its present spec.
func current(object dnsv1.Object) bool {
	return object.State().ObservedGeneration == object.GetGeneration()
}

// settled reports whether each object last had all that it asks for, so that any change is a repair.
func settled[T dnsv1.Object](objects []T) bool {
	return !slices.ContainsFunc(objects, func(object T) bool {
		return !current(object) || object.State().SyncStatus != dnsv1.Succeeded || object.GetDeletionTimestamp() != nil
	})
}

func countRepair(object dnsv1.Object, written bool) {
	if written && current(object) && object.State().SyncStatus == dnsv1.Succeeded {
		metrics.DriftRepairs.WithLabelValues(decide.Kind(object)).Inc()
	}
}
