// Package cpo runs a control-plane-operator, which holds the tenant's cloud identity.
package cpo

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	networkingv1ac "k8s.io/client-go/applyconfigurations/networking/v1"
	rbacv1ac "k8s.io/client-go/applyconfigurations/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/api/meta"
	"github.com/postern-operator/postern/hypershift-operator/internal/deployment"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/support/outcome"
)

// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings,verbs=get;list;watch;create;patch;delete

// RBAC lets the operator grant only permissions that it has, so it needs these for the control-plane-operators' Roles.
//
// +kubebuilder:rbac:groups=network.hypershift.openshift.io,resources=privateendpoints/status;privatednses/status,verbs=patch
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=zones;rrsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=create
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,resourceNames=control-plane-operator,verbs=get;update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const unavailable = meta.ReasonControlPlaneOperatorUnavailable

// Operators runs control-plane-operators.
type Operators struct{ Runner deployment.Runner }

// Ensure runs the control-plane-operator of a plan.
func (o Operators) Ensure(ctx context.Context, set workloads.Set) deployment.Status {
	return o.Runner.Ensure(ctx, deployment.Workload{
		Deployment:  set.OperatorDeployment(),
		Unavailable: unavailable,
		Dependencies: []kube.Manifest{
			kube.For(set.OperatorServiceAccount(), corev1ac.ExtractServiceAccount),
			kube.For(set.OperatorRole(), rbacv1ac.ExtractRole),
			kube.For(set.OperatorRoleBinding(), rbacv1ac.ExtractRoleBinding),
			kube.For(set.OperatorNetworkPolicy(), networkingv1ac.ExtractNetworkPolicy),
		},
	})
}

// Observe reports on the control-plane-operator of a namespace.
func (o Operators) Observe(ctx context.Context, namespace string) deployment.Status {
	return o.Runner.Observe(ctx, namespace, workloads.OperatorName, unavailable)
}

// Exists reports whether a namespace has Postern's control-plane-operator, as it does for as long as a tenant network is served from it.
// HyperShift gives a Deployment of its own the same name.
func (o Operators) Exists(ctx context.Context, reader client.Reader, namespace string) (bool, error) {
	running, err := kube.Read[appsv1.Deployment](ctx, reader, namespace, workloads.OperatorName)
	return running != nil && kube.IsOurs(running), err
}

// Delete removes the control-plane-operator, unless it still serves handWritten, which are objects that Postern did not derive.
func (o Operators) Delete(ctx context.Context, reader client.Reader, namespace string, handWritten []client.Object) error {
	if len(handWritten) > 0 {
		running, err := kube.Read[appsv1.Deployment](ctx, reader, namespace, workloads.OperatorName)
		if err != nil {
			return err
		}
		if running != nil {
			return outcome.Stall(meta.ReasonResourceConflict,
				"%s %s/%s is not this cluster's, and would be left with no control-plane-operator: delete it first",
				kube.KindOf(handWritten[0]), namespace, handWritten[0].GetName())
		}
	}
	return kube.DeleteOurs(ctx, o.Runner.Kube, reader, client.ObjectKey{Namespace: namespace, Name: workloads.OperatorName},
		&appsv1.Deployment{}, &rbacv1.RoleBinding{}, &rbacv1.Role{}, &corev1.ServiceAccount{}, &networkingv1.NetworkPolicy{})
}
