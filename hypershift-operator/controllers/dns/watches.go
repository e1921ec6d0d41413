package dns

import (
	"context"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/hypershift-operator/controllers/dns/decide"
	"github.com/postern-operator/postern/support/dnsplan"
)

var serverEdited = predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})

func (r *reconciler) watches() []watch {
	watches := []watch{{
		// A namespace's labels decide which zones admit it, and its annotations whether it is a control plane's.
		kind: &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}},
		filter: predicate.And(predicate.Funcs{CreateFunc: createdSinceStart},
			predicate.Or(predicate.LabelChangedPredicate{}, predicate.AnnotationChangedPredicate{})),
		affected: func(ctx context.Context, namespace client.Object) []reconcile.Request {
			return r.affectedByNamespace(ctx, namespace.GetName())
		},
	}}
	for _, kind := range servedKinds() {
		watches = append(watches, watch{kind, predicate.Funcs{UpdateFunc: requestChanged}, r.affectedByObject})
		if _, ok := kind.(dnsv1.RRsetObject); ok {
			watches = append(watches, watch{kind, predicate.Funcs{CreateFunc: createdSinceStart, UpdateFunc: holdChanged}, r.affectedByHold})
		}
	}
	if r.options.servers {
		watches = append(watches, watch{&dnsv1.PowerDNSServer{}, serverEdited, r.affectedByServer})
	}
	return watches
}

func zoneName(object client.Object) string {
	if rrset, ok := object.(dnsv1.RRsetObject); ok {
		return rrset.RRsetSpec().ZoneRef.Name
	}
	return object.GetName()
}

func recordName(object client.Object) string {
	if rrset, ok := object.(dnsv1.RRsetObject); ok {
		return dnsplan.Canonical(rrset.RRsetSpec().FQDN())
	}
	return ""
}

// requestFor names a unit of work. Servers have no namespace, so that field carries the server's name.
func requestFor(server, zone string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: server, Name: zone}}
}

// requestChanged ignores the controller's own writes, each batch of which would cost another read of the zone.
// Any annotation but the claim counts, so that changing one asks for a reconcile now.
func requestChanged(e event.UpdateEvent) bool {
	before, after := maps.Clone(e.ObjectOld.GetAnnotations()), maps.Clone(e.ObjectNew.GetAnnotations())
	delete(before, dnsv1.ClaimAnnotation)
	delete(after, dnsv1.ClaimAnnotation)
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
		!maps.Equal(before, after) || serverOf(e.ObjectOld) != serverOf(e.ObjectNew)
}

func serverOf(object client.Object) string {
	if zone, ok := object.(dnsv1.ZoneObject); ok {
		return decide.ServerOf(zone)
	}
	return ""
}

// createdSinceStart leaves out the first listing, after which every zone is reconciled anyway.
func createdSinceStart(e event.CreateEvent) bool { return !e.IsInInitialList }

func holdChanged(e event.UpdateEvent) bool {
	before, _ := e.ObjectOld.(dnsv1.RRsetObject)
	after, _ := e.ObjectNew.(dnsv1.RRsetObject)
	return decide.RecordedHold(before) != decide.RecordedHold(after) || before.GetGeneration() != after.GetGeneration()
}

// affectedByHold returns the other zones that have an RRset of this one's name, which it may hide.
func (r *reconciler) affectedByHold(ctx context.Context, rrset client.Object) []reconcile.Request {
	namesakes, err := r.rrsets(ctx, client.MatchingFields{nameIndex: recordName(rrset)})
	logMissed(ctx, err)
	var requests []reconcile.Request
	for _, namesake := range namesakes {
		if zoneName(namesake) != zoneName(rrset) {
			requests = append(requests, r.requestOf(ctx, namesake))
		}
	}
	return requests
}

// affectedByObject returns the object's zone. For a zone it adds the Zones beneath it, whose permission
// it decides, and the default server's zone of that name, which has its RRsets once it is gone.
func (r *reconciler) affectedByObject(ctx context.Context, object client.Object) []reconcile.Request {
	request := r.requestOf(ctx, object)
	r.zoneStates.noteEvent(request.String(), time.Now())
	requests := []reconcile.Request{request}
	if _, ok := object.(dnsv1.ZoneObject); ok {
		requests = append(requests, requestFor("", request.Name))
		requests = append(requests, r.requestsFor(ctx, client.MatchingFields{ancestorIndex: request.Name}, &dnsv1.ZoneList{})...)
	}
	return requests
}

func (r *reconciler) affectedByServer(ctx context.Context, server client.Object) []reconcile.Request {
	return r.requestsFor(ctx, client.MatchingFields{serverIndex: server.GetName()}, &dnsv1.ZoneList{}, &dnsv1.ClusterZoneList{})
}

func (r *reconciler) affectedByNamespace(ctx context.Context, namespace string) []reconcile.Request {
	if !r.options.watches(namespace) {
		return nil
	}
	return r.requestsFor(ctx, client.InNamespace(namespace), &dnsv1.ZoneList{}, &dnsv1.RRsetList{})
}

func (r *reconciler) requestsFor(ctx context.Context, filter client.ListOption, lists ...client.ObjectList) []reconcile.Request {
	objects, err := list[dnsv1.Object](ctx, r.client, filter, lists...)
	logMissed(ctx, err)
	requests := make([]reconcile.Request, len(objects))
	for i, object := range objects {
		requests[i] = r.requestOf(ctx, object)
	}
	return requests
}

func (r *reconciler) requestOf(ctx context.Context, object client.Object) reconcile.Request {
	name := zoneName(object)
	if rrset, ok := object.(dnsv1.RRsetObject); ok {
		zones, err := r.zones(ctx, client.MatchingFields{zoneIndex: name})
		logMissed(ctx, err)
		object = decide.ZoneOf(rrset, zones)
	}
	return requestFor(serverOf(object), name)
}

func logMissed(ctx context.Context, err error) {
	if err != nil {
		log.FromContext(ctx).Error(err, "Affected zones must wait for their resync")
	}
}
