package privateaccess

import (
	"context"
	"fmt"

	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/claims"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/namespace"
	"github.com/postern-operator/postern/hypershift-operator/internal/networks"
	"github.com/postern-operator/postern/hypershift-operator/internal/translate"
	"github.com/postern-operator/postern/support/outcome"
)

// withRetained is for a public object with no status. It adds the networks that an earlier, private object of this name left behind.
// If that one went with its CRDs, only the spec says where they are. Unless they are emptied, their Services keep the public names,
// and their endpoint service keeps the load balancer.
func (c *Controller) withRetained(
	ctx context.Context, access *networkv1.PrivateAccess, plan desired.Plan, inventory networks.Inventory,
) (networks.Inventory, error) {
	if plan.Access.HasPrivate() {
		return inventory, nil
	}
	if served, err := c.builder.operators.Exists(ctx, c.builder.kube.Live, plan.Namespace); !served {
		return inventory, err
	}
	inventory = inventory.With(networks.Recover(plan.Identity, access.Spec, desired.Identities(access, c.installation)))
	if inventory.Entry("") == nil {
		return nil, outcome.Stall(meta.ReasonInvalidConfiguration, "namespace %s still serves a tenant's network for an earlier object of "+
			"this name, and this spec does not say which: give the network and its identity, so that it can be cleaned up", plan.Namespace)
	}
	return inventory, nil
}

// recoverInventory handles the deletion of an object with no status. If it was ever admitted, it has been restored
// from a backup, and its spec says where to look. That is saved before the teardown begins.
func (c *Controller) recoverInventory(ctx context.Context, access *networkv1.PrivateAccess) error {
	ready := access.Status.Condition(meta.ConditionReady)
	tornDown := ready != nil && (ready.Reason == string(meta.ReasonDeleted) || ready.Reason == string(meta.ReasonNotRequested))
	if access.Annotations[meta.InstallationAnnotation] == "" || tornDown ||
		(access.Spec.HostedCluster != nil) != translate.IsTranslated(access) {
		return nil
	}
	plan, problems := desired.BuildAccess(access, c.installation)
	id := plan.Identity
	_, err := namespace.Get(ctx, c.builder.kube.Live, id)
	if err == nil {
		err = c.admitter.claims.Take(claims.Claim{
			Cluster: id.Key(), Holder: id.String(), Namespace: id.Namespace, Hostnames: c.admitter.claims.Held(id.Key()).Hostnames,
		})
	}
	if err != nil {
		// A namespace that is another object's holds nothing of this one's.
		return retryable(err)
	}

	identities := desired.Identities(access, c.installation)
	if _, found := identities[""]; !found && plan.Access.HasPrivate() && access.Spec.DeletionPolicy != meta.DeletionPolicyOrphan {
		return fmt.Errorf("this object has no status, and its spec does not say where its resources are: "+
			"correct the spec, or set deletionPolicy to Orphan: %w", problems.Err())
	}
	if plan.Access.HasPrivate() {
		access.Status.Networks = networks.Recover(id, access.Spec, identities)
	} else if access.Status.Networks, err = c.withRetained(ctx, access, plan, nil); retryable(err) != nil {
		return err
	}
	access.Status.Namespace, access.Status.LocalZone = id.Namespace, plan.LocalZone
	return outcome.Wait(meta.ReasonDeleting, "recording the networks to clean up")
}
