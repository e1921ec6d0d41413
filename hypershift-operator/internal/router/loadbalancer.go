package router

import (
	"context"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/api/meta"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/kube"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/support/outcome"
)

// loadBalancer is a router's Service as it was found. service is nil if there is none of ours.
type loadBalancer struct {
	service *corev1.Service
	err     error
}

func (l loadBalancer) isTerminating() bool {
	return l.service != nil && l.service.DeletionTimestamp != nil
}

func (l loadBalancer) addresses() []string { return Addresses(l.service) }

// Addresses are a load balancer's IP addresses, or else its one host name. There are none until it is provisioned. service may be nil.
func Addresses(service *corev1.Service) []string {
	if service == nil || service.DeletionTimestamp != nil {
		return nil
	}
	var addresses []string
	ingresses := service.Status.LoadBalancer.Ingress
	for _, ingress := range ingresses {
		if ingress.IP != "" {
			addresses = append(addresses, ingress.IP)
		}
	}
	if len(addresses) == 0 && len(ingresses) > 0 && ingresses[0].Hostname != "" {
		return []string{ingresses[0].Hostname}
	}
	return addresses
}

func (l loadBalancer) clusterIP() netip.Addr {
	if l.service == nil {
		return netip.Addr{}
	}
	address, _ := netip.ParseAddr(l.service.Spec.ClusterIP) // The zero address means none.
	return address
}

func (r Routers) observeLoadBalancer(ctx context.Context, namespace, name string) loadBalancer {
	service, err := kube.Read[corev1.Service](ctx, r.Runner.Kube, namespace, name)
	if err != nil {
		return loadBalancer{err: err}
	}
	var found loadBalancer
	if service != nil && kube.IsOurs(service) {
		found.service = service
	}
	switch {
	case found.isTerminating():
		found.err = outcome.Wait(meta.ReasonLoadBalancerPending,
			"Service %s/%s was deleted: waiting for it to go, so that it can be rebuilt; if this lasts, "+
				"its events say why, and an endpoint service that still uses its load balancer must be deleted in the cloud", namespace, name)
	case len(found.addresses()) == 0:
		found.err = outcome.Wait(meta.ReasonLoadBalancerPending,
			"waiting for Service %s/%s to get a load balancer: its events say why it has none", namespace, name)
	}
	return found
}

// ensureLoadBalancer applies the Service that build returns for a load balancer class.
func (r Routers) ensureLoadBalancer(ctx context.Context, set workloads.Set, name string, build serviceBuilder) loadBalancer {
	found := r.observeLoadBalancer(ctx, set.Plan.Namespace, name)
	if found.isTerminating() || outcome.IsUnknown(found.err) {
		return found
	}
	class := set.Installation.LoadBalancer.Class
	if found.service != nil {
		// A Service's class cannot change, and replacing the load balancer would be an outage.
		class = ptr.Deref(found.service.Spec.LoadBalancerClass, "")
	}
	service := build(class)
	if found.service != nil {
		initial := set.Plan.PrivateInitial
		if name == workloads.PublicLoadBalancerName {
			initial = set.Plan.PublicInitial
		}
		service.Annotations = desired.KeepInitial(service.Annotations, initial, found.service.Annotations)
	}
	_, err := kube.For(service, corev1ac.ExtractService).Apply(ctx, r.Runner.Kube)
	found.err = outcome.After(found.err, err)
	return found
}

type serviceBuilder func(class string) *corev1ac.ServiceApplyConfiguration

// DeletePublic returns nil once the reader shows the public load balancer to be gone.
func (r Routers) DeletePublic(ctx context.Context, reader client.Reader, namespace string) error {
	return r.deleteLoadBalancer(ctx, reader, namespace, workloads.PublicLoadBalancerName)
}

// deleteLoadBalancer returns nil once the Service is gone, which its finalizer delays until the load balancer is.
func (r Routers) deleteLoadBalancer(ctx context.Context, reader client.Reader, namespace, name string) error {
	service, err := kube.Read[corev1.Service](ctx, reader, namespace, name)
	if service == nil || !kube.IsOurs(service) {
		return err
	}
	if err := kube.Delete(ctx, r.Runner.Kube, service); err != nil {
		return err
	}
	return outcome.Wait(meta.ReasonDeleting, "waiting for the load balancer of Service %s/%s to be deleted", namespace, name)
}
