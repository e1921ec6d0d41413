package crash

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
)

func TestACrashWhileJoiningOrLeavingASharedRouter(t *testing.T) {
	t.Parallel()
	withASharedRouter(t, func(t *testing.T, s *site) {
		alone, member := s.cluster(), s.cluster(fixture.Shared(s.router.Name))
		scenarios := []scenario{
			{name: "join", to: member},
			{name: "leave", from: member},
			{name: "dedicated to shared", from: alone, to: member},
			{name: "shared to dedicated", from: member, to: alone},
		}
		if len(s.consumers) > 0 {
			wider := s.cluster(fixture.Shared(s.router.Name), fixture.Consumers(s.consumers[0]))
			scenarios = append(scenarios, scenario{name: "remove a consumer", from: wider, to: member})
		}
		s.runMatrix(t, scenarios)
	})
}

func TestAMemberThatChangesItsEndpointAccessEndsLikeAFreshOne(t *testing.T) {
	t.Parallel()
	withASharedRouter(t, func(t *testing.T, s *site) {
		var members []*hyperv1.HostedCluster
		var inventories [][]string
		for _, access := range []hyperv1.EndpointAccess{hyperv1.Private, hyperv1.PublicAndPrivate, hyperv1.Public, hyperv1.PublicAndPrivate, hyperv1.Private} {
			member := s.cluster(fixture.Shared(s.router.Name), fixture.Access(access))
			members, inventories = append(members, member), append(inventories, s.fresh(t, member))
		}
		s.inWorld(t, weather{}, func(w *world) {
			for i, member := range members {
				w.want(member)
				w.requireOutcome(inventories[i])
			}
			w.want(nil)
			w.requireOutcome(nil)
		})
	})
}

// withASharedRouter runs a test on the four platforms, in parallel.
func withASharedRouter(t *testing.T, test func(*testing.T, *site)) {
	for _, platform := range fixture.Platforms() {
		s := describeSite(platform)
		s.router = fixture.SharedRouter(platform)
		t.Run(string(s.cloud), func(t *testing.T) {
			t.Parallel()
			s.prepare(t)
			test(t, s)
		})
	}
}

// buildRouter brings the site's SharedRouter to rest. Whatever it then consists of is left out of inventories, and must never change.
func (w *world) buildRouter() {
	require.NoError(w.t, w.api.Create(w.router))
	w.run()
	router := w.liveRouter()
	require.True(w.t, router.Status.ReadyAt(router.Generation), "%v", router.Status.Conditions)
	require.NoError(w.t, w.api.Create(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: router.Status.Namespace, Name: "router", Labels: map[string]string{workloads.SharedRouterLabel: "true"},
	}}))
	memapi.Edit(&w.api, memapi.All[*corev1.Pod](w.api.State())[0], func(pod *corev1.Pod) {
		pod.Status = corev1.PodStatus{PodIP: "127.0.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	})
	w.run()
	w.emptyRouter = w.inventory()
	w.forgetWrites()
}

func (w *world) liveRouter() *networkv1.SharedRouter {
	return memapi.All[*networkv1.SharedRouter](w.api.State())[0]
}

// served is what a router's pod reports.
type served struct {
	Routes     map[string]string `json:"routes"`
	Identities map[string]string `json:"identities"`
}

// served stands in for a pod that follows the API server as the operators' caches do.
func (w *world) served() served {
	var bindings struct {
		Members map[string]struct {
			Identities map[string]string
			Ports      []int32
		}
	}
	routes := map[string]json.RawMessage{}
	for _, configMap := range memapi.All[*corev1.ConfigMap](w.cached()) {
		var member struct{ Routes json.RawMessage }
		if id, isMember := strings.CutPrefix(configMap.Name, "member-"); isMember {
			require.NoError(w.t, json.Unmarshal([]byte(configMap.Data["data.json"]), &member))
			routes[id] = member.Routes
		} else if configMap.Name == "bindings" {
			require.NoError(w.t, json.Unmarshal([]byte(configMap.Data["data.json"]), &bindings))
		}
	}
	loaded := served{map[string]string{}, map[string]string{}}
	for id, binding := range bindings.Members {
		if routes[id] == nil || len(binding.Identities) == 0 && w.cloud != cloudsim.OnPremises {
			continue
		}
		text, err := json.Marshal([]any{routes[id], binding.Ports})
		require.NoError(w.t, err)
		loaded.Routes[id] = fmt.Sprintf("%.8x", sha256.Sum256(text))
		for _, identity := range binding.Identities {
			loaded.Identities[identity] = id
		}
	}
	return loaded
}

// agent answers the operator's one question to a pod.
type agent struct{ *world }

func (a agent) RoundTrip(*http.Request) (*http.Response, error) {
	text, err := json.Marshal(a.served())
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(text))}, err
}

// requireServed expects the pod to serve a member through each of its endpoints, and nobody else.
func (w *world) requireServed() {
	var members, endpoints int
	if w.live() != nil && w.wanted.Spec.PrivateNetwork.SharedRouter != "" && w.access(w.wanted).Spec.EndpointAccess != networkv1.Public {
		members = 1
		if w.wanted.Spec.Platform.Type != hyperv1.NonePlatform {
			endpoints = len(w.guestsOf(w.wanted))
		}
	}
	loaded, listed := w.served(), w.liveRouter().Status.Members
	require.Len(w.t, loaded.Routes, members)
	require.Len(w.t, loaded.Identities, endpoints)
	require.Len(w.t, listed, members)
	require.False(w.t, slices.ContainsFunc(listed, func(m networkv1.SharedRouterMember) bool { return m.Phase != networkv1.MemberServing }))
}
