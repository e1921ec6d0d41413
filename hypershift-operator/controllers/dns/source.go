package dns

import (
	"context"
	"fmt"

	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// watch says which events of a kind matter, and to which zones.
type watch struct {
	kind     client.Object
	filter   predicate.Predicate
	affected handler.MapFunc
}

// source differs from source.Kind in when the first reconcile can start. The kind is listed before leader election
// and not after, and the end of the first events is awaited and not polled for.
func (w watch) source(informers cache.Informers) (source.Source, error) {
	informer, err := informers.GetInformer(context.Background(), w.kind)
	if err != nil {
		return nil, fmt.Errorf("watching %T: %w", w.kind, err)
	}
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		registered := &registeringInformer{Informer: informer}
		events := source.Informer{
			Informer: registered, Handler: handler.EnqueueRequestsFromMapFunc(w.affected), Predicates: []predicate.Predicate{w.filter},
		}
		if err := events.Start(ctx, queue); err != nil {
			return fmt.Errorf("watching %T: %w", w.kind, err)
		}
		// A zone that was reconciled before the last of these events would be read from PowerDNS a second time.
		toolscache.WaitFor(ctx, "", registered.registration.HasSyncedChecker())
		return nil
	}), nil
}

// registeringInformer keeps the registration that source.Informer discards.
type registeringInformer struct {
	cache.Informer
	registration toolscache.ResourceEventHandlerRegistration
}

func (i *registeringInformer) AddEventHandlerWithOptions(
	events toolscache.ResourceEventHandler, options toolscache.HandlerOptions,
) (_ toolscache.ResourceEventHandlerRegistration, err error) {
	i.registration, err = i.Informer.AddEventHandlerWithOptions(events, options)
	return i.registration, err
}
