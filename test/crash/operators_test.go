package crash

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/control-plane-operator/controllers"
	"github.com/postern-operator/postern/hypershift-operator/controllers/dns"
	"github.com/postern-operator/postern/hypershift-operator/controllers/endpointservice"
	"github.com/postern-operator/postern/hypershift-operator/controllers/hostedcluster"
	"github.com/postern-operator/postern/hypershift-operator/controllers/sharedrouter"
	"github.com/postern-operator/postern/hypershift-operator/workloads"
	"github.com/postern-operator/postern/support/aws"
	"github.com/postern-operator/postern/support/azure"
	"github.com/postern-operator/postern/support/cloud"
	"github.com/postern-operator/postern/support/gcp"
	"github.com/postern-operator/postern/support/lifecycle"
	"github.com/postern-operator/postern/support/onpremises"
	"github.com/postern-operator/postern/support/powerdns"
	"github.com/postern-operator/postern/test/crash/memapi"
)

// process is one run of an operator. Nothing that it remembers outlives it.
type process struct {
	ctx  context.Context
	kill context.CancelFunc
	// reconcilers are keyed by kind.
	reconcilers map[string]reconcile.Reconciler
	queue       map[memapi.Key]item
}

// item stands in for a work queue's entry.
type item struct {
	// cause describes all that the controller watches on the object's behalf, as it was at the last pass.
	cause string
	// resting is true if the last pass asked for nothing before the next resync.
	resting bool
}

func (p *process) running() bool { return p != nil && p.ctx.Err() == nil }

func (p *process) resting() bool {
	if p.running() {
		for _, item := range p.queue {
			if !item.resting {
				return false
			}
		}
	}
	return true
}

func (p *process) wake() {
	if p.running() {
		clear(p.queue)
	}
}

func (p *process) stop() {
	if p != nil {
		p.kill()
	}
}

func (w *world) crash() {
	w.hypershift.stop()
	w.controlPlane.stop()
}

func (w *world) newProcess(tokens string) (*process, lifecycle.Runtime, cloud.Environment) {
	p := &process{queue: map[memapi.Key]item{}}
	p.ctx, p.kill = context.WithCancel(w.t.Context())
	variables := w.sim.Settings(w.cloud).Env
	return p,
		lifecycle.Runtime{Client: w.api.Client(w.cached, w.gate), Live: unreliable{w.uncached(), w}, Recorder: &events.FakeRecorder{}, Resync: w.installation.Resync},
		cloud.Environment{TokenDir: tokens, Getenv: func(name string) string { return variables[name] }, HTTPClient: w.sim.MemoryClient(w.cloud)}
}

func (w *world) uncached() client.Client { return w.api.Client(w.api.State, w.gate) }

func (w *world) startHypershiftOperator() *process {
	p, runtime, environment := w.newProcess(w.providerTokens)
	require.NoError(w.t, hostedcluster.IndexNodePools(p.ctx, &w.api))
	clusters := hostedcluster.New(runtime, w.installation)
	p.reconcilers = map[string]reconcile.Reconciler{
		"HostedCluster": clusters,
		"PrivateAccess": clusters.Access,
		"SharedRouter":  sharedrouter.New(runtime, w.installation, sharedrouter.Options{Agents: &http.Client{Transport: agent{w}}}),
		"EndpointService": endpointservice.New(runtime, w.installation.ID, endpointservice.Hosts{
			networkv1.AWS:   aws.NewHost(environment, w.installation.AWS),
			networkv1.GCP:   gcp.NewHost(environment, w.installation.GCP),
			networkv1.Azure: azure.NewHost(environment, w.installation.Azure),
		}),
	}
	if w.powerDNS != nil {
		var err error
		p.reconcilers["Zone"], err = dns.New(runtime, &w.api, dns.Options{
			PowerDNS: powerdns.Config{URL: w.proxy.URL, Key: w.powerDNS.APIKey, Timeout: lifecycle.Timeout}, Assigned: clusters.AssignedNames,
		})
		require.NoError(w.t, err)
	}
	return p
}

func (w *world) startControlPlaneOperator() *process {
	p, runtime, environment := w.newProcess(w.guestTokens)
	guests := controllers.Guests{
		networkv1.AWS:        aws.NewGuest(environment),
		networkv1.GCP:        gcp.NewGuest(environment),
		networkv1.Azure:      azure.NewGuest(environment),
		networkv1.OnPremises: onpremises.NewGuest(w.uncached(), w.namespace, w.installation.Nameservers),
	}
	p.reconcilers = map[string]reconcile.Reconciler{
		"PrivateEndpoint": controllers.NewPrivateEndpoint(runtime, guests),
		"PrivateDNS":      controllers.NewPrivateDNS(runtime, guests),
	}
	return p
}

// runOperators starts the operators that should be running, and lets each controller work off its queue once.
func (w *world) runOperators(idle bool) {
	if !w.hypershift.running() {
		w.hypershift = w.startHypershiftOperator()
	}
	if slices.ContainsFunc([]string{"Deployment", "ServiceAccount", "Role", "RoleBinding"}, func(kind string) bool {
		return w.api.State()[memapi.Key{Kind: kind, Namespace: w.namespace, Name: workloads.OperatorName}] == nil
	}) {
		w.controlPlane.stop()
	} else if !w.controlPlane.running() {
		w.controlPlane = w.startControlPlaneOperator()
	}

	w.work(w.hypershift, "HostedCluster", idle)
	w.work(w.hypershift, "PrivateAccess", idle)
	w.work(w.hypershift, "SharedRouter", true)
	w.work(w.hypershift, "EndpointService", true)
	w.work(w.controlPlane, "PrivateEndpoint", true)
	w.work(w.controlPlane, "PrivateDNS", true)
	w.work(w.hypershift, "Zone", true)
}

// work reconciles the objects of a kind for which something has changed and, with retry, those that are not at rest.
func (w *world) work(p *process, kind string, retry bool) {
	if !p.running() {
		return
	}
	keys, causes := watch(w.cached(), kind)
	for key := range p.queue {
		if key.Kind == kind && causes[key] == "" {
			delete(p.queue, key)
			if kind == "HostedCluster" || kind == "PrivateAccess" {
				// The deletion is an event too. If it fails, the claims stay until the next restart.
				_, _ = p.reconcilers[kind].Reconcile(p.ctx, reconcile.Request{NamespacedName: types.NamespacedName{Namespace: key.Namespace, Name: key.Name}})
			}
		}
	}
	for _, key := range keys {
		if last := p.queue[key]; !p.running() || last.cause == causes[key] && (last.resting || !retry) {
			continue
		}
		result, err := p.reconcilers[kind].Reconcile(p.ctx, reconcile.Request{NamespacedName: types.NamespacedName{Namespace: key.Namespace, Name: key.Name}})
		w.noteCloudWrites()
		resting := err == nil && (result.IsZero() || result.RequeueAfter > w.installation.Resync/2)
		if service, ok := w.api.State()[key].(*networkv1.EndpointService); ok && service.Spec.Shared != nil {
			// Its resync is shorter.
			resting = err == nil && result.RequeueAfter >= 30*time.Second
		}
		if object, ok := w.api.State()[key].(interface{ CommonStatus() *meta.Status }); ok {
			status := object.CommonStatus()
			if pending := cmp.Or(status.Condition(meta.ConditionStalled), status.Condition(meta.ConditionReconciling)); pending != nil {
				w.note("  (%s: %s)", key, pending.Message)
				// A rival waits for ever.
				resting = key.Name == rival.Name && pending.Reason == string(meta.ReasonHostnameConflict)
			}
		}
		p.queue[key] = item{causes[key], resting}
	}
}

// watch stands in for a controller's watches. It returns the requests for a kind, each with a cause that changes when it is due an event.
func watch(state memapi.State, kind string) (keys []memapi.Key, causes map[memapi.Key]string) {
	causes = map[memapi.Key]string{}
	objects := memapi.All[client.Object](state)
	for _, object := range objects {
		key := memapi.KeyOf(object)
		// The DNS controller works on zone names.
		switch object := object.(type) {
		case *dnsv1.Zone:
			key = memapi.Key{Kind: "Zone", Name: object.Name}
		case *dnsv1.RRset:
			key = memapi.Key{Kind: "Zone", Name: object.Spec.ZoneRef.Name}
		}
		if key.Kind != kind {
			continue
		}
		if causes[key] == "" {
			keys = append(keys, key)
		}
		causes[key] += fmt.Sprint(object.GetUID(), object.GetGeneration())
		for _, other := range objects {
			causes[key] += concern(object, other)
		}
	}
	return keys, causes
}

// concern describes what the controller of one object watches in another.
func concern(object, other client.Object) string {
	if names, ok := object.(*networkv1.PrivateDNS); ok {
		if endpoint, ok := other.(*networkv1.PrivateEndpoint); ok && endpoint.Name == names.Spec.EndpointRef.Name {
			return fmt.Sprint(endpoint.Status.Endpoint)
		}
		return ""
	}
	_, isDNS := other.(dnsv1.Object)
	access, isAccess := other.(*networkv1.PrivateAccess)
	switch kind := memapi.KeyOf(object).Kind; {
	case kind == "HostedCluster" && (isAccess || object.GetDeletionTimestamp() != nil && !isDNS):
		// A teardown polls, which this makes prompt.
		return other.GetResourceVersion() + " "
	case kind == "SharedRouter" && other != object && !isDNS:
		return other.GetResourceVersion() + " "
	case kind != "PrivateAccess" || isDNS:
		return ""
	case isAccess:
		return recorded(access)
	}
	return other.GetResourceVersion() + " "
}

// recorded is the part of status that brings another reconcile.
func recorded(access *networkv1.PrivateAccess) string {
	text, _ := json.Marshal([]any{access.Status.AcceptedSpec, access.Status.Hostnames}) // A typed object always has a JSON form.
	for _, entry := range access.Status.Networks {
		text = fmt.Append(text, entry.Consumer, entry.Removing)
	}
	return string(text)
}
