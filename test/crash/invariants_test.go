package crash

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

// checkInvariants notes what must never be so, even between two writes. before is the state before the last write.
func (w *world) checkInvariants(before memapi.State) {
	state := w.api.State()
	for key, object := range state {
		endpoint, isEndpoint := object.(*networkv1.PrivateEndpoint)
		if isEndpoint && before[key] == nil && endpoint.Spec.PausedUntil == "" && !slices.Contains(recordedOwners(state), endpoint.Spec.OwnerID) {
			w.violations = append(w.violations, key.String()+" was created before status recorded its network")
		}
	}
	if w.mustServe != nil && !reflect.DeepEqual(*w.mustServe, w.served()) {
		w.violations = append(w.violations, fmt.Sprintf("the router serves %v, and not %v", w.served(), *w.mustServe))
	}
	writers := map[string]string{}
	for _, service := range memapi.All[*corev1.Service](state) {
		for _, name := range publishedBy(service) {
			if other, taken := writers[name]; taken && other != service.Namespace {
				w.violations = append(w.violations, name+" is published from namespaces "+other+" and "+service.Namespace)
			}
			writers[name] = service.Namespace
		}
	}
}

func recordedOwners(state memapi.State) (owners []networkv1.OwnerID) {
	for _, access := range memapi.All[*networkv1.PrivateAccess](state) {
		for _, entry := range access.Status.Networks {
			owners = append(owners, entry.OwnerID)
		}
	}
	return owners
}

func publishedBy(service *corev1.Service) []string {
	return strings.FieldsFunc(service.Annotations[meta.ExternalDNSHostnameAnnotation], func(r rune) bool { return r == ',' })
}

// rival sorts before the cluster under test, so that a restarted operator comes to it first.
var rival = metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "a-rival"}

// addRival applies a second cluster, which asks for every host name that the first one's objects use. It is public, and so needs no network.
func (w *world) addRival() {
	var names []string
	for _, object := range memapi.All[client.Object](w.api.State()) {
		switch object := object.(type) {
		case *corev1.Service:
			names = append(names, publishedBy(object)...)
		case *networkv1.PrivateDNS:
			for _, public := range object.Spec.AllPublicNames() {
				names = append(names, public.Hostnames...)
			}
		}
	}
	access := w.access(w.cluster(fixture.Access(hyperv1.Public)))
	access.ObjectMeta, access.Spec.Routes = rival, access.Spec.Routes[:1]
	access.Spec.Routes[0].Hostnames = slices.Compact(slices.Sorted(slices.Values(names)))
	w.note("a rival asks for %v", access.Spec.Routes[0].Hostnames)
	require.NoError(w.t, w.api.Create(access))
}

// dismissRival deletes the second cluster, once it has had its chance to take a name from the first.
func (w *world) dismissRival() {
	access := &networkv1.PrivateAccess{ObjectMeta: rival}
	if w.api.State()[memapi.KeyOf(access)] == nil {
		return
	}
	w.settle()
	w.requireTraffic()
	w.api.Delete(access)
}

var errUnreadable = errors.New("the API server timed out")

// unreliable is a client of which every few reads fail, for a while.
type unreliable struct {
	client.Client
	w *world
}

// failReads makes some of the operators' next reads of the API server fail. The crash point picks which.
func (w *world) failReads() {
	w.readsToDisturb = 40 + len(w.diary)%5
}

func (u unreliable) fails() bool {
	t := &u.w.tripwire
	t.mu.Lock()
	defer t.mu.Unlock()
	if u.w.readsToDisturb == 0 {
		return false
	}
	u.w.readsToDisturb--
	return u.w.readsToDisturb%5 == 0
}

func (u unreliable) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	if u.fails() {
		return errUnreadable
	}
	return u.Client.Get(ctx, key, into, opts...)
}

func (u unreliable) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	if u.fails() {
		return errUnreadable
	}
	return u.Client.List(ctx, into, opts...)
}
