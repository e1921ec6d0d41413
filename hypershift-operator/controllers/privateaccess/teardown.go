package privateaccess

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/backends"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/hypershift-operator/internal/namespace"
	"github.com/postern-operator/postern/hypershift-operator/internal/networks"
	"github.com/postern-operator/postern/hypershift-operator/internal/publicnames"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/support/journal"
	"github.com/postern-operator/postern/support/lifecycle"
	"github.com/postern-operator/postern/support/outcome"
)

// Delete carries out the deletion of an object, which is access or the HostedCluster that access was translated from.
// crd names the object's CRD. It returns nil once the object's finalizer can go.
func (c *Controller) Delete(ctx context.Context, access *networkv1.PrivateAccess, object client.Object, crd string) error {
	cause := "deletionPolicy is Retain"
	if access.Spec.DeletionPolicy != meta.DeletionPolicyRetain {
		uninstalling, err := kube.WentWithCRD(ctx, c.builder.kube.Live, object, crd)
		if err != nil {
			return err
		}
		if !uninstalling {
			return c.TearDown(ctx, access, object)
		}
		cause = "the CRD is being deleted"
	}
	if access.Status.Namespace == "" {
		return nil
	}
	if err := c.builder.retain(ctx, builtPlan(access, c.installation)); err != nil {
		return err
	}
	journal.Changed(ctx, "left namespace %s and all cloud resources in place, since %s", access.Status.Namespace, cause)
	return nil
}

// TearDown deletes all that was built for access, and keeps its status up to date. Events go to object. It returns nil once all is gone.
func (c *Controller) TearDown(ctx context.Context, access *networkv1.PrivateAccess, object client.Object) error {
	if err := kube.CheckInstallation(access, c.installation.ID); err != nil {
		return err
	}
	if err := c.admitter.loadClaims(ctx); err != nil {
		return err
	}
	if access.Status.Namespace == "" {
		return c.recoverInventory(ctx, access)
	}
	plan := builtPlan(access, c.installation)
	objects, err := networks.List(ctx, c.builder.kube.Live, plan.Identity)
	if err != nil {
		return err
	}
	request := newRequest(access, plan, objects)
	request.inventory = request.inventory.WithUntracked(objects).WithSpec(access.Spec, desired.Identities(access, c.installation))

	results, err := c.builder.deleteNetworks(ctx, request)
	for _, left := range (facts{networks: results}).orphaned() {
		lifecycle.Event(c.recorder, object, corev1.EventTypeWarning, "Orphaned", left)
	}
	request.inventory = networks.InventoryOf(results)
	if err == nil {
		err = c.builder.deleteProviderSide(ctx, request, c.clusters.kinds())
	}
	if err != nil {
		return reportDeletion(access, plan, c.builder.observe(ctx, request), request.inventory, err)
	}
	clearStatus(access)
	c.admitter.release(ctx, plan.Identity.Key())
	return nil
}

func (c *Controller) reportOrphans(ctx context.Context, access *networkv1.PrivateAccess, orphaned []string) {
	for _, left := range orphaned {
		var object client.Object = access
		if _, source := c.Source(ctx, access); source != nil {
			object = source
		}
		lifecycle.Event(c.recorder, object, corev1.EventTypeWarning, "Orphaned", left)
	}
}

// retain cancels a teardown that has begun, as far as it has not happened. It does not block a namespace that someone is deleting.
func (b builder) retain(ctx context.Context, plan desired.Plan) error {
	ns, err := namespace.Get(ctx, b.kube.Live, plan.Identity)
	switch {
	case ns == nil:
		return retryable(err)
	case ns.DeletionTimestamp != nil:
		return b.networks.Release(ctx, plan.Identity)
	case !plan.Access.HasPrivate():
		return nil
	}
	return errors.Join(b.networks.Protect(ctx, plan), b.routers.Protect(ctx, plan.Identity))
}

// deleteNetworks closes the public side, and empties every tenant network. That needs the
// control-plane-operator, which is brought back, with its namespace, if it has been deleted.
func (b builder) deleteNetworks(ctx context.Context, r request) ([]networks.Result, error) {
	ns, err := namespace.Get(ctx, b.kube.Live, r.plan.Identity)
	if err != nil {
		return networks.Unchanged(r.inventory, err), err
	}
	closing := b.deletePublicSide(ctx, r.plan.Namespace)
	if !r.inventory.IsUsed() {
		return nil, closing
	}
	usable := ns
	if r.inventory, err = b.awaitNamespace(ctx, r, ns); err == nil && ns == nil {
		usable, err = namespace.Create(ctx, b.kube, r.plan.Identity, r.plan.NamespaceLabels)
	}
	if err != nil {
		return b.handleTerminatingNamespace(ctx, r, ns, err)
	}

	set := workloads.Set{Plan: r.plan, Installation: b.installation, AssignsUsers: namespace.AssignsUsers(usable)}
	if primary := r.inventory.Entry(""); primary != nil && !primary.Removing {
		if err := b.prepareDeletion(ctx, set); err != nil {
			return networks.Unchanged(r.inventory, err), err
		}
	}
	results := b.networks.Delete(ctx, r.forNetworks(r.plan, facts{operator: b.operators.Ensure(ctx, set)}))
	for _, result := range results {
		closing = errors.Join(closing, result.Deleting)
	}
	return results, closing
}

func (b builder) deletePublicSide(ctx context.Context, namespace string) error {
	publishers, err := publicnames.List(ctx, b.kube.Live, namespace)
	if err == nil {
		err = publicnames.Delete(ctx, b.kube, publishers)
	}
	if err != nil {
		return err
	}
	return b.routers.DeletePublic(ctx, b.kube.Live, namespace)
}

// handleTerminatingNamespace handles a teardown whose namespace is terminating and will not come back soon.
// Either it is stuck, or it holds the HostedCluster itself, and so waits for this teardown while this waits for it.
func (b builder) handleTerminatingNamespace(ctx context.Context, r request, ns *corev1.Namespace, waiting error) ([]networks.Result, error) {
	holdsObject := r.plan.Namespace == r.plan.Cluster.Namespace
	if ns == nil || ns.DeletionTimestamp == nil || !holdsObject && time.Since(ns.DeletionTimestamp.Time) < networks.OperatorPatience {
		return networks.Unchanged(r.inventory, waiting), waiting
	}
	remedy := "finish the namespace's deletion"
	if holdsObject {
		remedy = "set deletionPolicy to Retain, and once the namespace has gone, " +
			"create it and this cluster again and delete the cluster first"
	}
	stuck := outcome.Stall(meta.ReasonNamespaceTerminating,
		"no control-plane-operator can run in namespace %s, to remove what has owner ID %s in network %s: %s; "+
			"or set deletionPolicy to Orphan to leave that behind", ns.Name, r.inventory[0].OwnerID, r.inventory[0].Network.Key(), remedy)
	if r.deletionPolicy != meta.DeletionPolicyOrphan {
		return networks.Unchanged(r.inventory, stuck), stuck
	}
	left, err := b.networks.Orphan(ctx, r.forNetworks(r.plan, facts{}), waiting)
	if err != nil {
		return networks.Unchanged(r.inventory, err), err
	}
	return []networks.Result{{Deleted: true, Orphaned: left}}, nil
}

// deleteProviderSide removes what is in the management cluster. Each step waits for evidence that the one before has ended.
func (b builder) deleteProviderSide(ctx context.Context, r request, alsoList []namespace.Kind) error {
	if err := b.deletePrivateSide(ctx, b.kube.Live, r); err != nil {
		return err
	}
	if err := b.routers.DeletePods(ctx, r.plan.Namespace); err != nil {
		return err
	}
	if err := backends.DeletePolicies(ctx, b.kube, r.plan.Identity); err != nil {
		return err
	}
	return namespace.Delete(ctx, b.kube, r.plan.Identity, alsoList...)
}
