package networks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/support/lifecycle"
	"github.com/postern-operator/postern/support/outcome"
)

// How long deletionPolicy Orphan waits.
const (
	// OperatorPatience is for a control-plane-operator that does not come up.
	OperatorPatience = 2 * time.Minute
	// cloudPatience is for each of a network's two objects, while nothing says that its deletion is hopeless.
	cloudPatience = 5 * time.Minute
)

// Delete empties every network of the inventory.
func (m Manager) Delete(ctx context.Context, request Request) []Result {
	results := make([]Result, len(request.Inventory))
	for i, entry := range request.Inventory {
		results[i] = m.deleteObjects(ctx, request, entry)
	}
	return results
}

// delete empties one network, while others may stay.
func (m Manager) delete(ctx context.Context, request Request, entry networkv1.NetworkStatus) Result {
	result := m.deleteObjects(ctx, request, entry)
	// The endpoint may have been left behind, so its connection must be seen to be closed from our side.
	id := result.Entry.EndpointID
	if result.Deleted && entry.Consumer != "" && id != "" && request.Plan.Link != nil && !slices.Contains(request.Target.Closed, id) {
		result.Deleted = false
		result.Deleting = outcome.Wait(meta.ReasonDeleting, "waiting for the connection of endpoint %s to be closed", id)
	}
	return result
}

// deleteObjects ends once both objects are gone. That is evidence that their resources are, if they existed unprotected
// when the deletion began. entry.Removing records that they did.
func (m Manager) deleteObjects(ctx context.Context, request Request, entry networkv1.NetworkStatus) Result {
	result := Result{Entry: entry}
	if !IsUsed(entry) {
		result.Deleted = true
		return result
	}
	if request.OperatorOutdated && request.policyOf(entry) == meta.DeletionPolicyRetain {
		result.Deleting = outcome.Wait(meta.ReasonDeleting,
			"waiting for the control-plane-operator to be upgraded, since release 0.1.0 ignores Retain")
		return result
	}
	dns, endpoint, err := m.prepareDeletion(ctx, request, entry)
	if endpoint != nil && endpoint.Status.ID != "" {
		result.Entry.EndpointID = endpoint.Status.ID
	}
	// The control-plane-operator delays the endpoint's deletion until the names that lead to it are gone,
	// but only for names that are being deleted.
	if err == nil && dns != nil {
		err = kube.Delete(ctx, m.Kube, dns)
	}
	if err == nil && endpoint != nil {
		err = kube.Delete(ctx, m.Kube, endpoint)
	}
	if err == nil {
		result.Entry.Removing = true
		// Both are named, since either may be what is still being billed for.
		err = errors.Join(
			awaitDeletion(ctx, m, request, &result, dns, cloudPatience),
			awaitDeletion(ctx, m, request, &result, endpoint, 2*cloudPatience))
	}
	if err != nil {
		result.Deleting = outcome.Broken(fmt.Errorf("network %s: %w", entry.Network.Key(), err))
	}
	result.Deleted = err == nil
	return result
}

// prepareDeletion returns the network's objects, unprotected and with the newest identity.
// Until the deletion has begun, a missing one is created, paused so that nothing is made before it is deleted.
func (m Manager) prepareDeletion(
	ctx context.Context, request Request, entry networkv1.NetworkStatus,
) (*networkv1.PrivateDNS, *networkv1.PrivateEndpoint, error) {
	var endpoint *networkv1.PrivateEndpoint
	var err error
	if !entry.DNSOnly {
		endpoint, err = prepare(ctx, m, request, entry, func(object *networkv1.PrivateEndpoint) { object.Spec.Network = entry.Network })
		if err != nil {
			return nil, endpoint, err
		}
	}
	dns, err := prepare(ctx, m, request, entry, func(object *networkv1.PrivateDNS) {
		object.Spec.Network = entry.Network
		if object.Spec.EndpointRef.Name == "" {
			object.Spec.EndpointRef.Name = object.Name
			object.Spec.Zones = zonesToDelete(request.Plan)
		}
	})
	return dns, endpoint, err
}

// zonesToDelete are for a PrivateDNS that replaces a lost one. Zones are found by owner ID, but one that is still being created
// is not listed yet, and can be waited for only by name.
func zonesToDelete(plan desired.Plan) []networkv1.Zone {
	var zones []networkv1.Zone
	for _, name := range sets.List(sets.New(plan.HostnameZones...).Insert(plan.LocalZone)) {
		zones = append(zones, networkv1.Zone{Name: name, Records: []string{name}})
	}
	return zones
}

func prepare[K any, T kube.Child[K]](ctx context.Context, m Manager, request Request, entry networkv1.NetworkStatus, set func(T)) (T, error) {
	// Policy Orphan is carried out here, so that what it leaves behind is reported on the object that the user deleted.
	var policy meta.DeletionPolicy
	if request.policyOf(entry) == meta.DeletionPolicyRetain {
		policy = meta.DeletionPolicyRetain
	}
	// Past the cache, which may still show an object that went with the last namespace.
	object, err := kube.ReadChild[K, T](ctx, m.Kube.Live, request.Plan.Identity, entry.Consumer)
	switch {
	case object != nil:
		return kube.Patch(ctx, m.Kube, object, func(object T) {
			set(object)
			object.Ownership().DeletionPolicy = policy
			kube.Unprotect(object)
			kube.Annotate(object, meta.ReconcileRequestAnnotation, request.Inherited.RequestedAt)
		})
	case err != nil || entry.Removing || policy == meta.DeletionPolicyRetain:
		return nil, err
	}
	return kube.CreateChild(ctx, m.Kube, request.Plan.Identity, entry.Consumer, func(object T) {
		*object.Ownership() = networkv1.Ownership{OwnerID: entry.OwnerID, PausedUntil: "true"}
		set(object)
	})
}

// awaitDeletion returns nil if the object is gone. Under policy Orphan it gives up on one that is stuck.
func awaitDeletion[K any, T kube.Child[K]](
	ctx context.Context, m Manager, request Request, result *Result, object T, timeout time.Duration,
) error {
	if object == nil {
		return nil
	}
	waiting := outcome.Wait(meta.ReasonDeleting, "waiting for %s %s to be deleted", kube.KindOf(object), object.GetName())
	if object.GetDeletionTimestamp() == nil {
		return waiting
	}
	cause := kube.Readiness(object, result.Entry.Consumer, meta.ReasonDeleting)
	if request.Operator != nil {
		cause, timeout = request.Operator, OperatorPatience
	}
	hopeless := outcome.Of(cause).Kind == outcome.Stalled || time.Since(object.GetDeletionTimestamp().Time) > timeout
	if request.policyOf(result.Entry) != meta.DeletionPolicyOrphan || !hopeless {
		return cause
	}
	if err := m.deletePublicNames(ctx, request, result.Entry); err != nil {
		return err
	}
	if err := client.IgnoreNotFound(lifecycle.SetFinalizer(ctx, m.Kube, object, false)); err != nil {
		return err
	}
	result.Orphaned = append(result.Orphaned, orphaned(result.Entry, cause))
	return waiting
}

// Orphan gives up on every network at once. It is for a namespace in which no control-plane-operator can run any more.
func (m Manager) Orphan(ctx context.Context, request Request, cause error) (left []string, err error) {
	for _, entry := range request.Inventory {
		if err := m.deletePublicNames(ctx, request, entry); err != nil {
			return nil, err
		}
		if IsUsed(entry) {
			left = append(left, orphaned(entry, cause))
		}
	}
	return left, m.Release(ctx, request.Plan.Identity)
}

func orphaned(entry networkv1.NetworkStatus, cause error) string {
	return fmt.Sprintf("left network %s under deletionPolicy Orphan: whatever could not be removed has owner ID %s (%s)",
		entry.Network.Key(), entry.OwnerID, lifecycle.Message(cause))
}

// deletePublicNames does for an orphaned network what its control-plane-operator would, since the names are about to be released.
func (m Manager) deletePublicNames(ctx context.Context, request Request, entry networkv1.NetworkStatus) error {
	var services corev1.ServiceList
	err := m.Kube.Live.List(ctx, &services, client.InNamespace(request.Plan.Namespace),
		client.MatchingLabels{meta.OwnerLabel: string(entry.OwnerID)})
	if err != nil {
		return fmt.Errorf("listing the Services of owner ID %s: %w", entry.OwnerID, err)
	}
	for _, service := range services.Items {
		if err := kube.Delete(ctx, m.Kube, &service); err != nil {
			return err
		}
	}
	return nil
}
