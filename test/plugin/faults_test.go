package plugin_test

import (
	"crypto/x509/pkix"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/joeig/go-powerdns/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	"github.com/postern-operator/postern/api/meta"
	"github.com/postern-operator/postern/hypershift-operator/plugin/probe"
	"github.com/postern-operator/postern/hypershift-operator/plugin/status"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/fixture"
	"github.com/postern-operator/postern/test/fixture/story"
	"github.com/postern-operator/postern/test/lab"
	"github.com/postern-operator/postern/test/lab/backend"
)

// Each platform's cluster meets one fault after another. For each, the plugin must name the hop and a
// remedy; the test then does what that remedy says, and traffic must flow.
func TestEachFaultIsNamedWithARemedyThatWorks(t *testing.T) {
	together(t, map[string]func(*testing.T){"AWS": faultsOnAWS, "GCP": faultsOnGCP, "Azure": faultsOnAzure, "on premises": faultsOnPremises})
	t.Run("and no log holds a credential", expectCleanLogs)
}

// patient is a cluster that faults happen to.
type patient struct {
	*story.Cluster
	t *testing.T
}

func admit(t *testing.T, platform hyperv1.PlatformType, edits ...fixture.Edit) patient {
	return patient{story.New(t, shared, fixture.Cluster(platform, edits...)), t}
}

// blames waits until status blames the hop for the reason, and expects the words in its cause or remedy.
func (p patient) blames(hop string, reason meta.Reason, words string, flags ...string) {
	p.t.Helper()
	p.reports(status.Broken, hop, reason, words, flags...)
}

func (p patient) reports(state status.State, hop string, reason meta.Reason, words string, flags ...string) {
	p.t.Helper()
	args := append([]string{p.Name}, flags...)
	report := awaitStatus(p.t, func(r status.Report) bool {
		return r.State == state && r.Diagnosis.Hop == hop && r.Diagnosis.Reason == reason
	}, args...)
	assert.Contains(p.t, report.Diagnosis.Cause+" "+report.Diagnosis.Remedy, words)
	_, text := postern(p.t.Context(), append([]string{"status"}, args...)...)
	p.t.Log("\n" + text)
}

// finds waits until probe gives the verdict, and expects the hop, and the words in its remedy.
func (p patient) finds(verdict probe.Verdict, hop, words string, from story.Client, host string, flags ...string) {
	p.t.Helper()
	result := awaitVerdict(p.t, verdict, from.Worker, host, flags...)
	assert.Equal(p.t, hop, result.Hop)
	assert.Contains(p.t, result.Remedy, words)
}

func (p patient) recovers() {
	p.t.Helper()
	awaitStatus(p.t, isOpen, p.Name)
	awaitVerdict(p.t, probe.OK, p.Worker().Worker, p.API().Host)
	p.Worker().AwaitReaches(p.API())
}

// inject makes calls of the cluster's own control-plane-operator go wrong.
func (p patient) inject(fault cloudsim.Fault) (remove func()) {
	fault.Subject = cloudsim.GuestSubject(p.ControlPlane())
	remove = shared.Cloud.Inject(fault)
	p.t.Cleanup(remove)
	return remove
}

// limit puts a quota on the control-plane namespace. The lab has no quota controller to fill in its status.
func (p patient) limit(resource string) (lift func()) {
	kubectl(p.t, "-n", p.ControlPlane(), "create", "quota", "tight", "--hard", resource+"=0")
	kubectl(p.t, "-n", p.ControlPlane(), "patch", "quota", "tight", "--subresource=status", "-p", `{"status": {"hard": {"`+resource+`": "0"}, "used": {"`+resource+`": "0"}}}`)
	return func() { kubectl(p.t, "-n", p.ControlPlane(), "delete", "quota", "tight") }
}

func (p patient) evict(app string) {
	kubectl(p.t, "-n", p.ControlPlane(), "delete", "pods", "-l", "app="+app, "--grace-period=1", "--wait=false")
}

func faultsOnAWS(t *testing.T) {
	p := admit(t, hyperv1.AWSPlatform)
	raise := shared.Cloud.Inject(cloudsim.Fault{Kind: cloudsim.Quota, Action: "*CreateVpcEndpointServiceConfiguration"})
	defer raise()
	p.Apply()
	p.blames(status.LinkHop, meta.ReasonQuotaExceeded, "Raise the quota")
	raise()
	p.recovers()

	grant := p.inject(cloudsim.Fault{Kind: cloudsim.Deny, Action: "*DescribeVpcEndpoints"})
	p.reports(status.Unknown, status.EndpointHop, meta.ReasonAccessDenied, "DescribeVpcEndpoints")
	grant()
	p.recovers()

	ci := fixture.Consumer(hyperv1.AWSPlatform, "ci")
	outsider := p.DeepCopy()
	fixture.Consumers(ci)(outsider)
	guest := cloudsim.GuestsOf(outsider)[1]
	require.NoError(t, shared.Cloud.Supply(guest))
	p.finds(probe.NXDomain, status.ZoneHop, "spec.privateNetwork.consumers", story.From(t, shared, guest.Worker()), p.API().Host)
	grant = p.inject(cloudsim.Fault{Kind: cloudsim.Deny, Identity: guest.Identity, Action: "*CreateVpcEndpoint"})
	p.Edit(fixture.Consumers(ci))
	p.blames(status.EndpointHop, meta.ReasonAccessDenied, "CreateVpcEndpoint", "--consumer=ci")
	assert.Equal(t, status.Broken, awaitStatus(t, isOpen, p.Name).Consumers[0].State)
	grant()
	awaitStatus(t, isOpen, p.Name, "--consumer=ci")
	awaitVerdict(t, probe.OK, guest.Worker(), p.API().Host)
}

func faultsOnGCP(t *testing.T) {
	p := admit(t, hyperv1.GCPPlatform, fixture.Scope(hyperv1.DomainScope))
	p.Apply()
	p.blames(status.NameHop, meta.ReasonZoneShadowing, "zoneScope to Hostname")
	p.Edit(fixture.Scope(hyperv1.HostnameScope), fixture.Access(hyperv1.PublicAndPrivate), func(c *hyperv1.HostedCluster) {
		c.Spec.PrivateNetwork.PublicDNS.Target = hyperv1.PublicRouterTarget
	})
	p.recovers()

	// Every address in the lab is on loopback, so the private range is narrowed to the endpoint.
	host := p.Named(hyperv1.APIServer).Host
	private := "--private-cidr=" + p.Worker().Resolves(p.API().Host)[0].String() + "/32"
	p.finds(probe.PublicAnswer, status.ZoneHop, "the network's own resolver", story.From(t, shared, cloudsim.Internet()), host, private)
	awaitVerdict(t, probe.OK, p.Worker().Worker, host, private)

	relent := p.inject(cloudsim.Fault{Kind: cloudsim.Throttle, Action: "dns.*"})
	p.reports(status.Unknown, status.ZoneHop, meta.ReasonThrottled, "rate limit")
	relent()
	p.recovers()

	// The guest's console is public, and stands at the public load balancer for want of anything else that answers.
	console := "console.apps." + p.Name + "." + lab.PublicZone
	address := story.From(t, shared, cloudsim.Internet()).Resolves(host)[0].String()
	require.NoError(t, shared.PublicDNS.Client.Records.Add(t.Context(), lab.PublicZone, console, powerdns.RRTypeA, 60, []string{address}))
	zone, err := shared.Cloud.PlantZone(p.Worker().Network, lab.PublicZone)
	require.NoError(t, err)
	p.finds(probe.Shadowed, status.ZoneHop, "detach the zone", p.Worker(), console, "--public-resolver", shared.PublicDNS.DNS.String())
	require.NoError(t, shared.Cloud.Delete(zone))
	awaitVerdict(t, probe.OK, p.Worker().Worker, console)
}

func faultsOnAzure(t *testing.T) {
	p := admit(t, hyperv1.AzurePlatform)
	host := p.Named(hyperv1.APIServer).Host
	_, err := shared.Cloud.PlantZone(p.Worker().Network, host, cloudsim.Record{Name: host, Type: "A", TTL: 60, Values: []string{"127.0.0.9"}})
	require.NoError(t, err)
	p.Apply()
	p.blames(status.ZoneHop, meta.ReasonResourceConflict, "delete that record")
	foreign := shared.Cloud.Foreign()
	record := slices.IndexFunc(foreign, func(r cloudsim.Resource) bool { return r.Kind == cloudsim.KindRecord && r.Name == host })
	require.NoError(t, shared.Cloud.Delete(foreign[record].ID))
	p.recovers()

	// A rejected endpoint is soon replaced, so the provider goes on rejecting until status has seen it.
	rejected := awaitStatus(t, func(r status.Report) bool {
		seen := r.State == status.Broken && r.Diagnosis.Reason == meta.ReasonConnectionRejected
		if endpoints := p.Resources(cloudsim.KindEndpoint); !seen && len(endpoints) > 0 {
			_ = shared.Cloud.Reject(endpoints[0].ID) // It may have gone meanwhile.
		}
		return seen
	}, p.Name)
	assert.Equal(t, status.LinkHop, rejected.Diagnosis.Hop)
	assert.Contains(t, rejected.Diagnosis.Remedy, "stop whatever rejects it")
	p.recovers()

	lift := p.limit("pods")
	p.evict("control-plane-operator")
	p.reports(status.Unknown, status.AgentHop, meta.ReasonControlPlaneOperatorUnavailable, "quota")
	lift()
	p.recovers()

	authority := filepath.Join(t.TempDir(), "ca.crt")
	require.NoError(t, os.WriteFile(authority, shared.CA.PEM(), 0o600))
	serve := func(names ...string) {
		pair, err := shared.CA.Server(pkix.Name{CommonName: "api"}, names...)
		require.NoError(t, err)
		require.NoError(t, shared.Backends.SetCertificate(t.Context(), p.ControlPlane(), backend.APIServer, &pair.TLS))
	}
	serve("kubernetes.default.svc")
	p.finds(probe.WrongCertificate, status.BackendHop, "certificateNames", p.Worker(), host, "--certificate-authority", authority)
	serve(p.Refresh().Status.PrivateNetwork.Services[0].CertificateNames...)
	awaitVerdict(t, probe.OK, p.Worker().Worker, host, "--certificate-authority", authority)
}

func faultsOnPremises(t *testing.T) {
	p := admit(t, hyperv1.NonePlatform)
	kubectl(t, "create", "namespace", p.ControlPlane())
	lift := p.limit("services.loadbalancers")
	p.Apply()
	p.blames(status.NameHop, meta.ReasonNamespaceConflict, "annotate it "+meta.ClusterAnnotation)
	kubectl(t, "annotate", "namespace", p.ControlPlane(), meta.ClusterAnnotation+"="+p.Namespace+"/"+p.Name)
	p.blames(status.LoadBalancerHop, meta.ReasonRequestFailed, "exceeded quota")
	// Of two broken hops, status blames the first. So this fault starts only now, just before the records are due.
	shared.PrivateDNS.Down()
	func() {
		defer func() { assert.NoError(t, shared.PrivateDNS.Up(t.Context())) }()
		lift()
		p.blames(status.ZoneHop, meta.ReasonRequestFailed, "PowerDNS")
	}()
	p.recovers()

	require.NoError(t, shared.Backends.Stop(t.Context(), p.ControlPlane(), backend.APIServer))
	p.blames(status.BackendHop, meta.ReasonBackendUnavailable, backend.APIServer)
	p.finds(probe.HandshakeFailed, status.BackendHop, "status", p.Worker(), p.API().Host)
	require.NoError(t, shared.Backends.Resume(t.Context(), p.ControlPlane(), backend.APIServer))
	p.recovers()

	p.Edit(func(c *hyperv1.HostedCluster) { c.Spec.PausedUntil = "true" })
	p.AwaitCondition(meta.ConditionReconciliationActive, "False", meta.ReasonPaused)
	kubectl(t, "-n", p.ControlPlane(), "scale", "deployment/router", "--replicas=0")
	p.blames(status.RouterHop, meta.ReasonRouterUnavailable, "Remove spec.pausedUntil")
	p.Edit(func(c *hyperv1.HostedCluster) { c.Spec.PausedUntil = "" })
	p.recovers()
}
