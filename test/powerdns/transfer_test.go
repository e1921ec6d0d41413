package powerdns

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	api "github.com/joeig/go-powerdns/v3"
	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/test/lab/pdns"
)

var transferSeeds = flag.Int("transfer-seeds", 2, "how many zones of random RRsets to transfer")

// transfer returns a zone's records in order, without signatures, which each transfer makes anew.
func transfer(server netip.AddrPort, zone string) ([]string, error) {
	envelopes, err := (&dns.Transfer{ReadTimeout: patience}).In(new(dns.Msg).SetAxfr(dns.Fqdn(zone)), server.String())
	if err != nil {
		return nil, err
	}
	var records []string
	for envelope := range envelopes {
		if envelope.Error != nil {
			err = fmt.Errorf("transferring %s from %s: %w", zone, server, envelope.Error)
		}
		for _, record := range envelope.RR {
			if record.Header().Rrtype != dns.TypeRRSIG {
				records = append(records, strings.ToLower(record.String()))
			}
		}
	}
	slices.Sort(records)
	return records, err
}

// snapshot returns each zone's transfer, and all that the API tells of it: settings, records, comments, metadata and keys.
func (r *rig) snapshot() map[string][]string {
	r.t.Helper()
	ctx := r.t.Context()
	zones, err := r.server.Client.Zones.List(ctx)
	require.NoError(r.t, err)
	all := map[string][]string{}
	for _, listed := range zones {
		name := *listed.Name
		records, err := transfer(r.server.DNS, name)
		require.NoError(r.t, err)
		zone, err := r.server.Client.Zones.Get(ctx, name)
		require.NoError(r.t, err)
		keys, err := r.server.Client.Cryptokeys.List(ctx, name)
		require.NoError(r.t, err)
		metadata, err := r.server.Client.Metadata.List(ctx, name)
		require.NoError(r.t, err)
		stored, err := json.Marshal([]any{zone, keys, metadata})
		require.NoError(r.t, err)
		all[name] = append(records, string(stored))
	}
	return all
}

// secondaryHas starts BIND as a secondary, and waits until it serves exactly what PowerDNS does.
// BIND transfers each zone once, so the zones must be at rest.
func (r *rig) secondaryHas(zones ...string) {
	r.t.Helper()
	secondary, err := r.server.StartSecondary(r.t.Context(), zones...)
	require.NoError(r.t, err)
	defer secondary.Stop()
	for _, zone := range zones {
		want, err := transfer(r.server.DNS, zone)
		require.NoError(r.t, err)
		r.eventually(func(c *assert.CollectT) {
			got, err := transfer(secondary.DNS, zone)
			require.NoError(c, err, secondary.Log())
			assert.Equal(c, want, got)
		})
	}
}

// keepsStill waits for the zones to stop changing, and checks that nothing is rewritten after that.
func (r *rig) keepsStill(zones int) {
	r.t.Helper()
	// Each zone takes up to two reads, so each is read at least twice more.
	next := func() map[string][]string {
		for range zones {
			r.passes()
		}
		return r.snapshot()
	}
	// A record that lost its name to one that PowerDNS then refused has a verdict already, and is written by a later reconcile.
	before, after := r.snapshot(), next()
	for deadline := time.Now().Add(patience); !assert.ObjectsAreEqual(before, after) && time.Now().Before(deadline); {
		before, after = after, next()
	}
	require.Equal(r.t, after, next())
}

// settles waits for any verdict on each object.
func (r *rig) settles(objects ...dnsv1.Object) {
	r.t.Helper()
	for _, object := range objects {
		r.eventually(func(c *assert.CollectT) {
			require.NoError(c, r.refresh(object))
			require.NotContains(c, []string{"", "ZoneMissing", "SynchronizationFailed"}, available(object).Reason, "%+v", object)
		})
	}
}

func quotedText(length int) string {
	return strings.TrimSpace(strings.Repeat(`"`+strings.Repeat("x", 250)+`" `, length/250))
}

// recordData has sound and unsound data of each type.
var recordData = map[string][]string{
	"A":        {"192.0.2.1", "192.0.2.2", "192.0.2.300", "192.0.2.01", "1", ""},
	"AAAA":     {"2001:db8::1", "2001:DB8:0::1", "::ffff:192.0.2.1", "::", "fe80::1%lo"},
	"AFSDB":    {"1 db.example.net."},
	"ALIAS":    {"example.net."},
	"APL":      {"1:192.0.2.0/24", "!2:2001:db8::/32", "1:192.0.2.1/24", ""},
	"CDNSKEY":  {"0 3 0 AA==", "257 3 13", "257 3 254 AAAA"},
	"DLV":      {"1 13 2 abcd", "1 13 9"},
	"EUI48":    {"00-00-5e-00-53-2a"},
	"IPSECKEY": {"10 1 2 192.0.2.1 AAAA", "10 0 0 .", "10 0 0", "10 1 0 192.0.2.1", "10 3 2 gw.example.net. AAAA", "10 9 2 . AAAA"},
	"KEY":      {"256 3 13 AAAA", "49152 3 13 AAAA", "256 3 13", "256 3 253 AAAA"},
	"L64":      {"10 2001:0DB8:1140:1000"},
	"MB":       {"mail.example.net."},
	"MINFO":    {"a.example.net. b.example.net."},
	"RKEY":     {"0 3 13 AAAA", "256 3 13 AAAA"},
	"SMIMEA":   {"3 1 1 abcd", "3 1 1"},
	"SVCB":     {"1 . alpn=h2,h3", "0 example.net. port=1", `1 . alpn=""`, `1 . ech=""`, "1 . mandatory=alpn,alpn alpn=h2", `1 . key7="/q{?dns}"`, `1 . key8="x"`, `1 . key65535="x"`},
	"TYPE66":   {`\# 1 00`},
	"TYPE1234": {`\# 1 00`},
	"CAA":      {`0 issue "ca.example.net"`, `128 iodef ""`, `0 is-sue "x"`, `0 "" "x"`, `0 issue "` + strings.Repeat("x", 300) + `"`},
	"CDS":      {"0 0 0 00", "1 13 2 abcd"},
	"CERT":     {"1 1 1 AAAA", "1 1 1"},
	"CNAME":    {"target.example.net", "Target.example.net.", ".", `a\.b.example.net.`, strings.Repeat("x", 64) + ".net."},
	"CSYNC":    {"1 3 A NS", "1 3"},
	"DHCID":    {"AAIBY2/AuCccgoJbsaxcQc9TUapptP69lOjxfNuVAA2kjEA=", ""},
	"DNAME":    {"example.net."},
	"DNSKEY": {
		"257 3 13 mdsswUyr3DPW132mOi8V9xESWE8jTo0dxCjjnopKl+GqJxpVXckHAeF+KkxLbxILfDLUT0rAK9iUzy1L53eKGQ==", "256 3 13 AAAA", "256 3 253 /w==", "256 3 13",
	},
	"DS":         {"1 13 2 " + strings.Repeat("ab", 32), "1 13 2 " + strings.Repeat("AB", 32), "1 13 2 abcd", "1 13 1 " + strings.Repeat("ab", 32), "1 13 9"},
	"HINFO":      {`"cpu" "os"`, `"cpu"`, `"a" "b" "c"`, `"` + strings.Repeat("x", 300) + `" "os"`},
	"HTTPS":      {"1 . alpn=h2", "0 example.net.", "1 . mandatory=port", "1 . no-default-alpn", "1 . port=443 ipv4hint=192.0.2.1", `1 . key7="x"`},
	"LOC":        {"52 22 23.000 N 4 53 32.000 E -2.00m 0.00m 10000.00m 10.00m", "99 0 0.000 N 200 0 0.000 E 0.00m 1.00m 10000.00m 10.00m"},
	"MX":         {"10 mail.example.net", "0 .", "10 Mail.example.net.", "70000 mail.example.net.", "10 _mail.example.net."},
	"NAPTR":      {`1 1 "u" "E2U+sip" "!^.*$!sip:a@example.net!" .`, `1 1 "u" "x" "nonsense" .`, `1 1 "" "" "" example.net.`, `1 1 "u" "x" "!(!a!" .`},
	"NS":         {"ns1.example.net.", "ns.sub.example.net.", "."},
	"NSEC":       {"next.example.net. A", "next.example.net."},
	"NSEC3PARAM": {"1 0 0 -"},
	"OPENPGPKEY": {"AAAA", ""},
	"OPT":        {""},
	"PTR":        {"host.example.net.", "host"},
	"RP":         {"admin.example.net. ."},
	"RRSIG":      {"A 13 3 300 20300101000000 20200101000000 1 example.net. AAAA"},
	"SOA":        {"ns1.example.net. admin.example.net. 1 10800 3600 604800 60", "ns1.example.net. admin.example.net. 1 0 0 0 0", "ns1.example.net."},
	"SPF":        {`"v=spf1 -all"`, `""`},
	"SRV":        {"0 0 0 .", "1 2 5060 sip.example.net."},
	"SSHFP":      {"1 1 " + strings.Repeat("AB", 20), "1 2 abcd", "1 9 abcd", "1 9"},
	"TLSA":       {"3 1 1 " + strings.Repeat("ab", 32), "3 1 1", "3 1 1 abc"},
	"TXT":        {`"plain"`, `""`, "", "bare", `"a\1"`, `"\255\000"`, `"\256"`, `"é"`, `"a" "b"`, `"a\"`, quotedText(2000), quotedText(30000), quotedText(64000)},
	"TYPE1":      {`\# 4 c0000201`},
	"TYPE65280":  {`\# 2 ABCD`, `\# 2 abcd`, `\# 0`, `\# 3 abcd`},
	"TYPE11":     {`\# 1 00`},
	"TYPE40":     {`\# 1 00`},
	"TYPE259":    {`\# 1 00`},
	"URI":        {`1 1 "https://example.net/"`, `1 1 ""`},
	"ZONEMD":     {"1 1 1 " + strings.Repeat("AB", 48), "1 1 1 abcd", "1 1 9 abcd"},
}

func randomRRset(random *rand.Rand, namespace string, in dnsv1.ZoneObject) *dnsv1.RRset {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var types []string
	for recordType := range recordData {
		types = append(types, recordType)
	}
	slices.Sort(types)
	recordType := pick(types...)
	name := pick(in.GetName()+".", "a", "A", "b.a", "*", "*.a", "_x._tcp", `\097`, "a..b", "0/25", strings.Repeat("n", 63))
	if random.IntN(2) == 0 {
		name = fmt.Sprint("host-", random.IntN(40))
	}
	set := rrset(namespace, in, name, recordType)
	for range 1 + random.IntN(4)/3 {
		set.Spec.Records = append(set.Spec.Records, pick(recordData[recordType]...))
	}
	set.Spec.TTL = []int32{0, 1, 300, 300, 300, 1<<31 - 1, -1}[random.IntN(7)]
	return set
}

func TestAZoneTransfersAndRestsAfterAnyRRsets(t *testing.T) {
	r := stopped(t)
	r.options.Resync = time.Second
	var (
		zones    []string
		all      []dnsv1.Object
		innocent []dnsv1.Object
	)
	for seed := range *transferSeeds {
		z := zone(r.red, fmt.Sprint("seed-", seed, ".", r.domain))
		z.Spec.DNSSEC = new(seed%2 == 1)
		zones, innocent = append(zones, z.Name), append(innocent, z, rrset(r.red, z, "innocent", "A", "192.0.2.1"))
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for range 60 {
			all = append(all, randomRRset(random, r.red, z))
		}
	}
	r.create(slices.Concat(innocent, all)...)
	r.start().succeeds(innocent...)
	r.settles(all...)
	r.keepsStill(len(zones))
	r.secondaryHas(zones...)
	written := slices.DeleteFunc(all, func(set dnsv1.Object) bool { return set.State().SyncStatus != dnsv1.Succeeded })
	assert.Greater(t, len(written), 10*len(zones), "refusing everything would also keep a zone whole")
}

// TestEachKindOfDataIsRefusedOrHarmless gives each datum a name of its own, so that none is refused for another's sake.
func TestEachKindOfDataIsRefusedOrHarmless(t *testing.T) {
	onEachBackend(t, func(_ *testing.T, r *rig, _ pdns.Backend) {
		z := zone(r.red, r.domain)
		var sets []dnsv1.Object
		for recordType, data := range recordData {
			for i, datum := range data {
				sets = append(sets, rrset(r.red, z, fmt.Sprint(recordType, "-", i), recordType, datum))
			}
		}
		r.create(append(sets, z)...)
		r.options.Resync = time.Second
		r.start().settles(sets...)
		r.keepsStill(1)
		r.secondaryHas(r.domain)
		r.answers("txt-0", "TXT", `"plain"`)
		r.answers("txt-4", "TXT")
	})
}

func TestAValidatingResolverAcceptsASignedZoneFromItsDS(t *testing.T) {
	onEachBackend(t, func(t *testing.T, r *rig, _ pdns.Backend) {
		z := zone(r.red, r.domain)
		r.withTimer().start().establish(z, rrset(r.red, z, "before", "A", "192.0.2.1"))
		r.patch(z, `{"spec":{"dnssec":true}}`)
		r.succeeds(z)
		r.establish(rrset(r.red, z, "after.deep", "A", "192.0.2.2"), rrset(r.red, z, "*.apps", "A", "192.0.2.3"))
		require.Len(t, z.Status.DS, 1)

		validator, err := r.server.StartValidator(t.Context(), r.domain, z.Status.DS[0])
		require.NoError(t, err)
		defer validator.Stop()
		for name, code := range map[string]int{
			"before": dns.RcodeSuccess, "after.deep": dns.RcodeSuccess, "deep": dns.RcodeSuccess, "x.apps": dns.RcodeSuccess, "absent": dns.RcodeNameError,
		} {
			reply, err := validator.Query(t.Context(), r.full(name), dns.TypeA)
			require.NoError(t, err)
			assert.Equal(t, code, reply.Rcode, "%s: %s", name, validator.Log())
			assert.True(t, reply.AuthenticatedData, name)
		}

		wrong := strings.Join(strings.Fields(z.Status.DS[0])[:3], " ") + " " + strings.Repeat("00", 32)
		sceptic, err := r.server.StartValidator(t.Context(), r.domain, wrong)
		require.NoError(t, err)
		defer sceptic.Stop()
		reply, err := sceptic.Query(t.Context(), r.full("before"), dns.TypeA)
		require.NoError(t, err)
		assert.Equal(t, dns.RcodeServerFailure, reply.Rcode, "another DS must not validate")

		r.secondaryHas(r.domain)
		r.requireRest(r.domain)
	})
}

func TestKeysAreDestroyedOnlyByAnExplicitDecision(t *testing.T) {
	r := running(t)
	z := zone(r.red, r.domain)
	z.Spec.DNSSEC = new(true)
	r.establish(z)
	ds := slices.Clone(z.Status.DS)
	require.NotEmpty(t, ds)
	r.patch(z, `{"spec":{"dnssec":null}}`)
	r.succeeds(z)

	r.patch(z, `{"spec":{"dnssec":false}}`)
	assert.Contains(t, r.fails(z, dnsv1.ReasonZoneSigned), dnsv1.DestroyKeysAnnotation)
	r.establish(rrset(r.red, z, "www", "A", "192.0.2.1"))
	assert.Equal(t, ds, z.Status.DS)
	r.annotate(z, dnsv1.DestroyKeysAnnotation, "true")
	r.succeeds(z)
	assert.False(t, *r.stored().DNSsec)

	r.patch(z, `{"metadata":{"annotations":null},"spec":{"dnssec":null}}`)
	r.succeeds(z)
	r.byHand(func() error { return r.server.Client.Zones.Change(t.Context(), r.domain, &api.Zone{DNSsec: new(true)}) })
	r.startDeleting(z)
	r.fails(z, dnsv1.ReasonZoneSigned)
	r.answers("www", "A", "192.0.2.1")
	r.annotate(z, dnsv1.DestroyKeysAnnotation, "true")
	r.gone(z)
	assert.False(t, r.hasZone(r.domain))
}

func TestASecondaryZoneSucceedsOnceItIsTransferred(t *testing.T) {
	t.Parallel()
	server, err := pdns.Start(t.Context(), pdns.Options{Settings: []string{"secondary=yes", "query-local-address=127.0.0.1"}})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	r := newRig(t, server).withTimer().start()
	primary := r.on(startPowerDNS(t, pdns.SQLite))
	primary.zoneByHand("")
	primary.recordByHand("www", "A", "192.0.2.1")

	z := zone(r.red, r.domain)
	z.Spec.Kind, z.Spec.Primaries = "Slave", []string{"primary.example.net"}
	r.create(z)
	assert.Contains(t, r.fails(z, dnsv1.ReasonRejected), "not an IP address")
	r.patch(z, `{"spec":{"primaries":[%q]}}`, primary.server.DNS)
	r.succeeds(z)
	r.answers("www", "A", "192.0.2.1")

	local := rrset(r.red, z, "local", "A", "192.0.2.2")
	r.create(local)
	assert.Contains(t, r.fails(local, dnsv1.ReasonRejected), "each transfer would undo")
	r.requireRest(r.domain)
	r.delete(z)
	assert.False(t, r.hasZone(r.domain))
	primary.answers("www", "A", "192.0.2.1")
}

func TestANewZoneHasASoundSOA(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{"": "ns1.example.net. hostmaster.", "default-soa-content=ns.house.example noc.@ 0 1 2 3 4": "ns.house.example. noc."} {
		server, err := pdns.Start(t.Context(), pdns.Options{Settings: []string{setting}})
		require.NoError(t, err)
		t.Cleanup(server.Stop)
		r := newRig(t, server).start()
		r.establish(zone(r.red, r.domain))
		soa, err := r.lookup("", "SOA")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(soa, ""), want+r.domain)
		assert.Positive(t, r.serial(r.domain))
	}
}
