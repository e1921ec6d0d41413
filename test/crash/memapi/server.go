// Package memapi is a Kubernetes API server in a map, fast enough to live a cluster's life thousands of times.
//
// It has resource versions, UIDs, generations, finalizers, the status subresource, merge patches, terminating
// namespaces, and server-side apply for objects with one manager. It has no RBAC and validates nothing.
package memapi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/support/lifecycle"
)

// Key names an object.
type Key struct{ Kind, Namespace, Name string }

// KeyOf returns an object's key.
func KeyOf(object client.Object) Key {
	return Key{kindOf(object), object.GetNamespace(), object.GetName()}
}

func (k Key) String() string { return k.Kind + " " + k.Name }

func (k Key) resource() schema.GroupResource { return schema.GroupResource{Resource: k.Kind} }

func kindOf(object client.Object) string {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		return partial.Kind
	}
	return reflect.TypeOf(object).Elem().Name()
}

// State is all that a server held at one moment. Neither it nor its objects may be changed.
type State map[Key]client.Object

// All returns a state's objects of type T, in the order of their keys.
func All[T client.Object](state State) []T {
	keys := make([]Key, 0, len(state))
	for key, object := range state {
		if _, ok := object.(T); ok {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b Key) int {
		if a.Kind != b.Kind {
			return cmp.Compare(a.Kind, b.Kind)
		}
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	found := make([]T, len(keys))
	for i, key := range keys {
		found[i], _ = state[key].(T)
	}
	return found
}

// Server holds the objects. The zero value is empty, and safe for concurrent use.
type Server struct {
	mu      sync.Mutex
	state   State
	version int
	indexes map[index]client.IndexerFunc
}

type index struct{ kind, field string }

// State returns what the server holds now.
func (s *Server) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// IndexField implements client.FieldIndexer.
func (s *Server) IndexField(_ context.Context, object client.Object, field string, values client.IndexerFunc) error {
	if s.indexes == nil {
		s.indexes = map[index]client.IndexerFunc{}
	}
	s.indexes[index{kindOf(object), field}] = values
	return nil
}

// Edit changes a stored object, status included, as another controller or a person would. One that is gone stays so.
func Edit[T client.Object](s *Server, object T, change func(T)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.state[KeyOf(object)].(T); ok {
		edited := lifecycle.Clone(old)
		change(edited)
		s.update(old, edited)
	}
}

// Delete deletes an object, or starts to if it has finalizers. A namespace waits for Purge.
func (s *Server) Delete(object client.Object) { Edit(s, object, markDeleted) }

func markDeleted(object client.Object) {
	if object.GetDeletionTimestamp() == nil {
		object.SetDeletionTimestamp(new(metav1.Now().Rfc3339Copy()))
		object.SetGeneration(object.GetGeneration() + 1)
	}
}

// Purge ends the deletion of a namespace.
func (s *Server) Purge(namespace *corev1.Namespace) {
	Edit(s, namespace, func(namespace *corev1.Namespace) { namespace.Spec.Finalizers = nil })
}

// Create adds an object, as a person would.
func (s *Server) Create(object client.Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.create(lifecycle.Clone(object))
}

// create and update take over the object that they are given, and expect the lock to be held.
func (s *Server) create(object client.Object) error {
	key := KeyOf(object)
	homeKey := Key{Kind: "Namespace", Name: key.Namespace}
	switch home := s.state[homeKey]; {
	case key.Namespace != "" && home == nil:
		return apierrors.NewNotFound(homeKey.resource(), key.Namespace)
	case key.Namespace != "" && home.GetDeletionTimestamp() != nil:
		return apierrors.NewForbidden(key.resource(), key.Name, errors.New("its namespace is being terminated"))
	case s.state[key] != nil:
		return apierrors.NewAlreadyExists(key.resource(), key.Name)
	}
	if namespace, ok := object.(*corev1.Namespace); ok {
		namespace.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
	}
	setDefaults(object)
	object.SetUID(types.UID("00000000-0000-4000-8000-" + strconv.Itoa(1e11+s.version)))
	object.SetCreationTimestamp(metav1.Now().Rfc3339Copy())
	object.SetGeneration(1)
	s.commit(object)
	return nil
}

func (s *Server) update(old, object client.Object) {
	setDefaults(object)
	if reflect.DeepEqual(old, object) {
		return
	}
	if spec := field(old, "Spec"); spec.IsValid() && !reflect.DeepEqual(spec.Interface(), field(object, "Spec").Interface()) {
		object.SetGeneration(old.GetGeneration() + 1)
	}
	s.commit(object)
}

func (s *Server) commit(object client.Object) {
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	next := make(State, len(s.state)+1)
	maps.Copy(next, s.state)
	next[KeyOf(object)] = object

	namespace, isNamespace := object.(*corev1.Namespace)
	held := len(object.GetFinalizers()) > 0 || isNamespace && len(namespace.Spec.Finalizers) > 0
	if object.GetDeletionTimestamp() != nil && !held {
		delete(next, KeyOf(object))
	}
	s.state = next
}

// setDefaults applies the defaults of Postern's CRDs.
func setDefaults(object client.Object) {
	switch object := object.(type) {
	case *networkv1.PrivateEndpoint:
		if object.Spec.Ports == nil {
			object.Spec.Ports = []int32{443, 6443}
		}
	case *networkv1.PrivateDNS:
		object.Spec.TTL = cmp.Or(object.Spec.TTL, 60)
	case *dnsv1.Zone:
		object.Spec.SOAEditAPI = cmp.Or(object.Spec.SOAEditAPI, "DEFAULT")
	}
}

// WipeStatus empties an object's status.
func WipeStatus(object client.Object) { field(object, "Status").SetZero() }

func field(object client.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func copyStatus(to, from client.Object) {
	if status := field(from, "Status"); status.IsValid() {
		field(to, "Status").Set(status)
	}
}
