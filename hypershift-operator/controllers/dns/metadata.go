package dns

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/hypershift-operator/controllers/dns/decide"
	"github.com/postern-operator/postern/support/lifecycle"
)

// claim stores on an RRset what a later reconcile needs, if the operator crashes after writing to PowerDNS.
func (p *reconciliation) claim(ctx context.Context, record *decide.Record) error {
	object := record.Object
	if record.Leaving || record.Zone == nil {
		return nil
	}
	// A hold that only the old claim proves must reach status before the new claim replaces that.
	if record.Before != record.After && record.Before != decide.RecordedHold(object) {
		if err := p.updateStatus(ctx, object, func() { setHold(object, record.Before) }); err != nil {
			return err
		}
	}
	return p.addFinalizer(ctx, object, func() {
		setClaim(object, record.Claim)
		setOwner(object, record.Zone)
	})
}

// addFinalizer adds the finalizer, in one write with whatever else change does.
func (p *reconciliation) addFinalizer(ctx context.Context, object dnsv1.Object, change func()) error {
	return p.patchMetadata(ctx, object, func() {
		if !slices.Contains(object.GetFinalizers(), dnsv1.Finalizer) {
			object.SetFinalizers(append(object.GetFinalizers(), dnsv1.Finalizer))
		}
		if change != nil {
			change()
		}
	})
}

// release removes the claim, our finalizer and those that PowerDNS-Operator has used.
func (p *reconciliation) release(ctx context.Context, object dnsv1.Object) error {
	err := p.patchMetadata(ctx, object, func() {
		setClaim(object, "")
		object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(finalizer string) bool {
			return finalizer == dnsv1.Finalizer || finalizer == dnsv1.MetricsFinalizer || finalizer == dnsv1.LegacyFinalizer
		}))
	})
	err = client.IgnoreNotFound(err)
	if err == nil && object.GetDeletionTimestamp() != nil {
		p.past.writes.note(object.GetUID(), nil)
	}
	return err
}

func setClaim(object dnsv1.Object, claim string) {
	annotations := object.GetAnnotations()
	if claim == "" {
		delete(annotations, dnsv1.ClaimAnnotation)
		return
	}
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[dnsv1.ClaimAnnotation] = claim
	object.SetAnnotations(annotations)
}

// setOwner has the RRset collected with its zone. One that has an owner of another sort is left alone:
// with two, it would outlive whichever is deleted first.
func setOwner(object dnsv1.Object, zone dnsv1.ZoneObject) {
	settled := func(ref metav1.OwnerReference) bool {
		return ref.UID == zone.GetUID() || ref.Kind != decide.Kind(zone) || ref.Name != zone.GetName()
	}
	if zone.GetDeletionTimestamp() == nil && !slices.ContainsFunc(object.GetOwnerReferences(), settled) {
		object.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: dnsv1.GroupVersion.String(), Kind: decide.Kind(zone), Name: zone.GetName(), UID: zone.GetUID(), Controller: new(true),
		}})
	}
}

// patchMetadata sends only the difference, so that it cannot drop a field of the spec that this version does not know.
// It asks for only the metadata back, which comes as protobuf and costs a fraction of the whole object's JSON.
func (p *reconciliation) patchMetadata(ctx context.Context, object dnsv1.Object, change func()) error {
	return p.write(ctx, object, change, func(before dnsv1.Object) error {
		patched := metadataOf(object)
		if err := p.client.Patch(ctx, patched, client.MergeFromWithOptions(metadataOf(before), client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		// A later patch replaces these lists whole, so it must know what a webhook added to them.
		object.SetFinalizers(patched.Finalizers)
		object.SetOwnerReferences(patched.OwnerReferences)
		object.SetResourceVersion(patched.ResourceVersion)
		return nil
	})
}

func metadataOf(object dnsv1.Object) *metav1.PartialObjectMetadata {
	partial := apimeta.AsPartialObjectMetadata(object)
	partial.SetGroupVersionKind(dnsv1.GroupVersion.WithKind(decide.Kind(object)))
	return partial
}

// updateStatus sends the whole status, which has no other writer. That costs both ends less than a patch.
func (p *reconciliation) updateStatus(ctx context.Context, object dnsv1.Object, change func()) error {
	return p.write(ctx, object, change, func(dnsv1.Object) error { return p.client.Status().Update(ctx, object) })
}

// write stores what change does to the object, if anything, and only over the version that this reconcile decided on.
func (p *reconciliation) write(ctx context.Context, object dnsv1.Object, change func(), send func(before dnsv1.Object) error) error {
	// Managed fields are never read, and would be half of what is compared.
	object.SetManagedFields(nil)
	before := lifecycle.Clone(object)
	change()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	if err := p.writing.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("waiting to update %s: %w", decide.Describe(object), err)
	}
	defer p.writing.Release(1)
	if err := send(before); err != nil {
		return fmt.Errorf("updating %s: %w", decide.Describe(object), err)
	}
	p.claims.Add(1)
	p.past.writes.note(object.GetUID(), lifecycle.Clone(object))
	return nil
}
