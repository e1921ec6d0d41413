// Package privateaccess builds, and tears down, the private connectivity that a PrivateAccess asks for.
// It writes Kubernetes objects only. The cloud is left to the controllers of those objects.
package privateaccess

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/internal/controlplanes"
	"github.com/postern-operator/postern/hypershift-operator/internal/cpo"
	"github.com/postern-operator/postern/hypershift-operator/internal/deployment"
	"github.com/postern-operator/postern/hypershift-operator/internal/identity"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/hypershift-operator/internal/networks"
	"github.com/postern-operator/postern/hypershift-operator/internal/router"
	"github.com/postern-operator/postern/hypershift-operator/internal/shared/agent"
	"github.com/postern-operator/postern/hypershift-operator/internal/shared/member"
	"github.com/postern-operator/postern/hypershift-operator/internal/translate"
	"github.com/postern-operator/postern/hypershift-operator/rollout"
	"github.com/postern-operator/postern/hypershift-operator/settings"
	"github.com/postern-operator/postern/support/lifecycle"
)

// +kubebuilder:rbac:groups=network.hypershift.openshift.io,resources=privateaccesses,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=network.hypershift.openshift.io,resources=privateaccesses/status,verbs=patch

// Options choose what the controller serves.
type Options struct {
	// HostedClusters is true if the HostedCluster controller runs too, and so writes PrivateAccess objects of its own.
	HostedClusters bool
}

// Controller reconciles PrivateAccess objects.
type Controller struct {
	reconcile.Reconciler

	installation settings.Installation
	clusters     hostedClusters
	queue        *queue
	admitter     *admitter
	builder      builder
	checker      checker
	recorder     events.EventRecorder

	controlPlanes controlplanes.Follower
}

// New returns the controller of an installation.
func New(runtime lifecycle.Runtime, installation settings.Installation, options Options) *Controller {
	k := kube.New(runtime.Client, runtime.Live)
	runner := deployment.Runner{Kube: k, Gate: rollout.NewGate(runtime.Client, installation.RolloutLimit)}
	c := &Controller{
		installation: installation,
		clusters:     hostedClusters{kube: k, served: options.HostedClusters, installation: installation},
		queue:        newQueue(runtime.Client),
		recorder:     runtime.Recorder,

		controlPlanes: controlplanes.NewFollower(runtime),
	}
	c.admitter = &admitter{kube: k, installation: installation, clusters: c.clusters, queue: c.queue}
	c.checker = newChecker(installation, c.queue.add)
	c.builder = builder{
		kube:         k,
		installation: installation,
		gate:         runner.Gate,
		routers:      router.Routers{Runner: runner},
		members:      member.Members{Kube: k, Agents: agent.NewClient(nil)},
		operators:    cpo.Operators{Runner: runner},
		networks:     networks.Manager{Kube: k},
	}
	c.Reconciler = lifecycle.New(runtime, identity.PrivateAccess, c)
	return c
}

// Ensure implements lifecycle.Handler.
func (c *Controller) Ensure(ctx context.Context, access *networkv1.PrivateAccess) error {
	resolution := c.controlPlanes.Resolve(ctx, access)
	if err := c.followControlPlane(ctx, access, resolution); err != nil {
		return err
	}
	admitted, err := c.admitter.admit(ctx, access, resolution)
	if err != nil {
		return err
	}
	// This follows even the first reconcile, so that a new control plane has its names before it issues a kubeconfig.
	defer c.controlPlanes.Configure(ctx, access, resolution, admitted.current())
	if admitted.spec == nil {
		return c.observe(ctx, access, admitted.refusal)
	}
	inventory, objects, err := c.builder.networks.Track(ctx, admitted.plan.Identity, access.Status.Networks)
	if err == nil && access.Status.Namespace == "" {
		inventory, err = c.withRetained(ctx, withSpec(access, *admitted.spec), admitted.plan, inventory)
	}
	if err != nil {
		return err
	}
	if unsaved := record(access, admitted, inventory, c.installation); unsaved != nil {
		return unsaved
	}

	request := newRequest(access, admitted.plan, objects)
	request.lookups = c.checker.lookups(request.plan)
	found := c.builder.ensure(ctx, request)
	c.checker.check(request, &found)
	c.reportOrphans(ctx, access, found.orphaned())

	state := report(access, request.plan, found, admitted.refusal)
	if found.pending(request.plan) == nil {
		access.Status.Hostnames = c.admitter.releaseOldNames(request.plan)
	}
	return state.Err()
}

// Pause implements lifecycle.Pauser. It hands the pause on, and goes on observing.
func (c *Controller) Pause(ctx context.Context, access *networkv1.PrivateAccess) error {
	if err := c.admitter.prepare(ctx, access); err != nil {
		return err
	}
	c.observeControlPlane(ctx, access)
	return c.observe(ctx, access, nil)
}

// observe reports on what was built without repairing it. refusal is why it cannot be repaired, unless it is paused.
func (c *Controller) observe(ctx context.Context, access *networkv1.PrivateAccess, refusal error) error {
	if access.Status.Namespace == "" {
		return reportUnbuilt(access, refusal)
	}
	// A consumer's policy must outlive its entry in the spec, even one that comes and goes during a pause.
	access.Status.Networks = networks.Inventory(access.Status.Networks).WithSpec(access.Spec, nil)
	plan := builtPlan(access, c.installation)
	objects, err := networks.List(ctx, c.builder.kube, plan.Identity)
	if err != nil {
		return errors.Join(refusal, err)
	}
	request := newRequest(access, plan, objects)
	request.lookups = c.checker.lookups(plan)
	inheriting := c.builder.inherit(ctx, request)
	found := c.builder.observe(ctx, request)
	found.leftovers = inheriting
	c.checker.check(request, &found)
	state := report(access, plan, found, refusal)
	// Even a nil error is a State, because only a State changes Ready while the object is paused.
	return &state
}

// Inherit protects what was built for an object that is not stored, and hands its pause on.
func (c *Controller) Inherit(ctx context.Context, access *networkv1.PrivateAccess) error {
	return c.builder.inherit(ctx, newRequest(access, builtPlan(access, c.installation), networks.Objects{}))
}

// Remove implements lifecycle.Handler.
func (c *Controller) Remove(ctx context.Context, access *networkv1.PrivateAccess) error {
	c.checker.forget(client.ObjectKeyFromObject(access))
	if translate.IsTranslated(access) {
		// This object is only derived. Its HostedCluster gets a new one, or tears down what this one built.
		if handedOver, err := c.clusters.handOver(ctx, access); handedOver || err != nil {
			return err
		}
	}
	return c.Delete(ctx, access, access, "privateaccesses."+networkv1.GroupVersion.Group)
}

// Source implements lifecycle.Derived.
func (c *Controller) Source(ctx context.Context, access *networkv1.PrivateAccess) (string, client.Object) {
	if translate.IsTranslated(access) {
		if cluster, _ := c.clusters.get(ctx, client.ObjectKeyFromObject(access)); cluster != nil {
			return identity.HostedCluster, cluster
		}
	}
	return "", nil
}

// Forget implements lifecycle.Forgetter. An object whose finalizer was removed by hand has had no teardown to release its claims.
func (c *Controller) Forget(ctx context.Context, key types.NamespacedName) error {
	c.checker.forget(key)
	return c.admitter.releaseIfGone(ctx, key)
}

// ClusterGone releases the claims of a HostedCluster that no longer exists, unless its PrivateAccess still does.
func (c *Controller) ClusterGone(ctx context.Context, key types.NamespacedName) error {
	return c.admitter.releaseIfGone(ctx, key)
}
