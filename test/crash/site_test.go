package crash

import (
	"flag"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/log"

	hyperv1 "github.com/postern-operator/postern/api/hypershift/v1beta1"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/settings"
	"github.com/postern-operator/postern/test/cloudsim"
	"github.com/postern-operator/postern/test/cloudsim/clouds"
	"github.com/postern-operator/postern/test/crash/memapi"
	"github.com/postern-operator/postern/test/fixture"
	"github.com/postern-operator/postern/test/lab/pdns"
)

var (
	soak = flag.Bool("soak", false, "try the whole crash matrix, and more and longer histories")
	seed = flag.Int("seed", 1, "picks the sample of the matrix, and the histories")
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	// The live heap is tiny, so by default much of the time would go to collecting it.
	debug.SetGCPercent(800)
	m.Run()
}

// site is what all of a test's worlds on one platform have in common. They come one after another.
type site struct {
	cloud        cloudsim.Cloud
	installation settings.Installation
	// handWritten is true if the user applies a PrivateAccess, and not a HostedCluster.
	handWritten bool
	// base is a Private cluster whose host names have zones of their own, and lie in domain.
	base   *hyperv1.HostedCluster
	domain string
	// namespace is where the cluster's control-plane-operator runs.
	namespace string
	// consumers are the entries that the platform can have, the last of three being DNS-only.
	consumers []hyperv1.Consumer
	// router is nil unless each world starts with a SharedRouter.
	router *networkv1.SharedRouter
	// stranger is a network that the cluster never names.
	stranger cloudsim.Guest

	providerTokens, guestTokens string
	// powerDNS is nil on a cloud.
	powerDNS *pdns.Server
}

// onEachPlatform runs a test on the four platforms and for both kinds, in parallel.
func onEachPlatform(t *testing.T, test func(*testing.T, *site)) {
	for _, platform := range fixture.Platforms() {
		for _, kind := range []string{"HostedCluster", "PrivateAccess"} {
			s := describeSite(platform)
			s.handWritten = kind == "PrivateAccess"
			t.Run(string(s.cloud)+"/"+kind, func(t *testing.T) {
				t.Parallel()
				s.prepare(t)
				test(t, s)
			})
		}
	}
}

func describeSite(platform hyperv1.PlatformType) *site {
	s := &site{domain: "clusters." + fixture.Domain}
	s.base = fixture.Cluster(platform, fixture.Scope(hyperv1.HostnameScope),
		fixture.Route(hyperv1.APIServer, "api."+s.domain), fixture.Route(hyperv1.OAuthServer, "oauth."+s.domain))
	if s.cloud = cloudsim.CloudOf(s.base); s.cloud != cloudsim.OnPremises {
		s.consumers = []hyperv1.Consumer{fixture.Consumer(platform, "ci"), fixture.Consumer(platform, "hub")}
		s.stranger = cloudsim.GuestsOf(fixture.Cluster(platform))[0]
	}
	if s.cloud == cloudsim.AWS || s.cloud == cloudsim.Azure {
		s.consumers = append(s.consumers, fixture.DNSOnlyConsumer(platform, "peer"))
	}
	return s
}

func (s *site) String() string {
	if s.router != nil {
		return string(s.cloud) + " SharedRouter"
	}
	return string(s.cloud) + " " + memapi.KeyOf(s.object(s.base)).Kind
}

func (s *site) prepare(t *testing.T) {
	s.installation = installation(t)
	s.namespace = s.deriveNamespace()
	if s.cloud != cloudsim.OnPremises {
		s.providerTokens = s.tokenDir(t, cloudsim.ProviderSubject)
		s.guestTokens = s.tokenDir(t, cloudsim.GuestSubject(s.namespace))
		return
	}
	var err error
	s.powerDNS, err = pdns.Start(t.Context(), pdns.Options{Backend: pdns.LMDB})
	require.NoError(t, err)
	t.Cleanup(s.powerDNS.Stop)
}

// installation serves every platform.
func installation(t require.TestingT) settings.Installation {
	var i settings.Installation
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	i.BindFlags(flags)
	args := []string{"--installation-id=crash", "--image=postern:test", "--cluster-domain=cluster.local", "--pdns-nameservers=ns.example.com"}
	for name, value := range clouds.New(cloudsim.Options{}).Settings().Flags {
		args = append(args, "--"+name+"="+value)
	}
	require.NoError(t, flags.Parse(args))
	return i
}

func (s *site) tokenDir(t *testing.T, subject string) string {
	dir := t.TempDir()
	token := cloudsim.Mint(cloudsim.BuiltInIssuer, subject, cloudsim.Audience(s.cloud), time.Now().Add(24*time.Hour))
	require.NoError(t, os.WriteFile(filepath.Join(dir, string(s.cloud)), []byte(token), 0o600))
	return dir
}

// cluster returns the base cluster with the edits.
func (s *site) cluster(edits ...fixture.Edit) *hyperv1.HostedCluster {
	cluster := s.base.DeepCopy()
	fixture.All(edits...)(cluster)
	return cluster
}

// inWorld runs a story in a new world. On a cloud its clock is fake. PowerDNS is behind
// a socket, which a fake clock cannot wait for, and nothing on premises waits for time to pass.
func (s *site) inWorld(t *testing.T, weather weather, story func(*world)) {
	live := func(t *testing.T) {
		w := newWorld(t, s, weather)
		defer w.end()
		if s.router != nil {
			w.buildRouter()
		}
		story(w)
	}
	if s.cloud == cloudsim.OnPremises {
		live(t)
	} else {
		synctest.Test(t, live)
	}
}
