// Package dns keeps PowerDNS in step with Zones, ClusterZones, RRsets and ClusterRRsets.
//
// The unit of work is a zone name on a server, not an object: one reconcile reads the zone once, settles every
// claim on it in package decide, and sends the difference as one batch. Each object is written
// to twice, first its finalizer and claim and then its status, with PowerDNS in between, so a
// crash at any point leaves enough behind for the next reconcile to finish or undo the work.
package dns

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/hypershift-operator/controllers/dns/decide"
	"github.com/postern-operator/postern/support/lifecycle"
)

// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=zones;clusterzones;rrsets;clusterrrsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=zones/status;clusterzones/status;rrsets/status;clusterrrsets/status,verbs=update
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=powerdnsservers,verbs=get;list;watch
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=powerdnsservers/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// 0.1.0 patches status, and runs under these rules until an upgrade has replaced its pod.
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=zones/status;clusterzones/status;rrsets/status;clusterrrsets/status,verbs=patch

// Where OwnerReferencesPermissionEnforcement is on, as in OpenShift, setting an RRset's owner takes the right to delete it.
// +kubebuilder:rbac:groups=dns.cav.enablers.ob,resources=rrsets;clusterrrsets,verbs=delete

const (
	// zoneIndex finds objects by the name of their zone, ancestorIndex finds zones by
	// each name above theirs, serverIndex by their server, and nameIndex finds RRsets by their records' name.
	zoneIndex     = "zone"
	ancestorIndex = "ancestor"
	serverIndex   = "server"
	nameIndex     = "name"

	zonesPerServer = 4
	// workers is enough for 31 servers to hang at once and leave a full share to the rest.
	workers = 32 * zonesPerServer

	// A PowerDNSServer is asked for its version this often while it answers, and while it does not.
	serverCheck = time.Minute
	serverRetry = 10 * time.Second
)

func servedKinds() []client.Object {
	return []client.Object{&dnsv1.Zone{}, &dnsv1.ClusterZone{}, &dnsv1.RRset{}, &dnsv1.ClusterRRset{}}
}

// New returns the reconciler of zone names, and has indexer add what it needs to the cache behind runtime.Client.
func New(runtime lifecycle.Runtime, indexer client.FieldIndexer, options Options) (reconcile.Reconciler, error) {
	return newReconciler(runtime, indexer, options)
}

func newReconciler(runtime lifecycle.Runtime, indexer client.FieldIndexer, options Options) (*reconciler, error) {
	servers, err := newServers(options)
	if err != nil {
		return nil, err
	}
	for _, kind := range servedKinds() {
		indexes := map[string]client.IndexerFunc{zoneIndex: func(o client.Object) []string { return []string{zoneName(o)} }}
		if _, ok := kind.(dnsv1.RRsetObject); ok {
			indexes[nameIndex] = func(o client.Object) []string { return []string{recordName(o)} }
		} else {
			indexes[ancestorIndex] = func(o client.Object) []string { return decide.Ancestors(o.GetName()) }
			indexes[serverIndex] = func(o client.Object) []string { return []string{serverOf(o)} }
		}
		for index, values := range indexes {
			if err := indexer.IndexField(context.Background(), kind, index, values); err != nil {
				return nil, fmt.Errorf("watching %T, whose CRD must be installed: %w", kind, err)
			}
		}
	}
	options.Resync = cmp.Or(options.Resync, 5*time.Minute)
	return &reconciler{
		client: runtime.Client, live: runtime.Live, recorder: runtime.Recorder,
		servers: servers, options: options, writing: semaphore.NewWeighted(maxWrites),
	}, nil
}

// Setup adds the controller to a manager whose scheme knows api/dns/v1alpha2.
func Setup(mgr manager.Manager, options Options) error {
	if options.badEnvironment != nil {
		return options.badEnvironment
	}
	if err := options.Discover(mgr.GetConfig()); err != nil {
		return err
	}
	runtime := lifecycle.Runtime{Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Recorder: mgr.GetEventRecorder("postern-dns")}
	r, err := newReconciler(runtime, mgr.GetFieldIndexer(), options)
	if err != nil {
		return err
	}
	b := builder.ControllerManagedBy(mgr).Named("dns").WithOptions(controller.Options{MaxConcurrentReconciles: workers})
	b.WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		r.limiter.requeue = queue.Add
		return nil
	}))
	for _, watch := range r.watches() {
		events, err := watch.source(mgr.GetCache())
		if err != nil {
			return err
		}
		b.WatchesRawSource(events)
	}
	if options.AssignedChanged != nil {
		b.WatchesRawSource(source.TypedChannel(options.AssignedChanged, handler.TypedEnqueueRequestsFromMapFunc(r.affectedByNamespace)))
	}
	if options.servers {
		err := builder.ControllerManagedBy(mgr).For(&dnsv1.PowerDNSServer{}, builder.WithPredicates(serverEdited)).
			WithOptions(controller.Options{MaxConcurrentReconciles: workers / zonesPerServer}).Complete(reconcile.Func(r.reconcileServer))
		if err != nil {
			return err
		}
	}
	if err := mgr.Add(statusCollector{mgr.GetClient()}); err != nil {
		return fmt.Errorf("adding the DNS metrics: %w", err)
	}
	return b.Complete(r)
}
