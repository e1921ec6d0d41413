package desired

import (
	"maps"
	"slices"
	"strings"

	"github.com/postern-operator/postern/api/meta"
	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/claims"
)

// These are the bounds of a PrivateDNS.
const (
	maxZones   = 128
	maxRecords = 128
)

// planZones returns the local zone, then the zones that answer for hostnames.
func (b *builder) planZones() []networkv1.Zone {
	const field = "spec.zoneScope"
	shared := b.spec.ZoneScope == networkv1.DomainScope
	var names []string
	for _, service := range b.Services {
		names = sortedUnique(names, service.PrivateNames)
	}
	records := map[string][]string{}
	for _, name := range names {
		zone := b.zoneOf(name)
		if !isHostname(zone) {
			b.invalid(field, "Domain would make a zone for the whole top-level domain of %s: use Hostname", name)
		}
		records[zone] = nil
	}
	for _, name := range names {
		// The most specific zone answers, and a name may itself be another name's domain.
		zone := name
		if _, exists := records[zone]; !exists {
			_, zone, _ = strings.Cut(name, ".")
		}
		records[zone] = append(records[zone], name)
	}

	zones := []networkv1.Zone{{Name: b.LocalZone, Records: b.localRecords()}}
	for _, zone := range slices.Sorted(maps.Keys(records)) {
		b.Claim.Zones = append(b.Claim.Zones, zone)
		if len(records[zone]) > 0 {
			zones = append(zones, networkv1.Zone{Name: zone, Records: records[zone], Shared: shared})
		}
		if len(records[zone]) > maxRecords {
			b.invalid("spec.routes", "zone %s would have %d records, and the limit is %d: remove some hostnames",
				zone, len(records[zone]), maxRecords)
		}
		if shared {
			b.warn("zone %s hides every other name under it from the tenant's network: zoneScope Hostname would hide none", zone)
		}
	}
	if len(zones) > maxZones {
		b.invalid("spec.routes", "the hostnames would need %d private zones, and the limit is %d: remove some, or use zoneScope Domain",
			len(zones), maxZones)
	}
	return zones
}

func (b *builder) zoneOf(hostname string) string {
	if b.spec.ZoneScope != networkv1.DomainScope {
		return hostname
	}
	_, domain, _ := strings.Cut(hostname, ".")
	return domain
}

// planHostnameZones keeps within a PrivateDNS's bounds whatever the spec says, since even a refused spec must be deletable.
func (b *builder) planHostnameZones() {
	if b.spec.ZoneScope == networkv1.NoZoneScope {
		return
	}
	var zones []string
	for _, service := range b.Services {
		for _, name := range slices.Concat(service.Hostnames, service.PrivateNames) {
			if zone := b.zoneOf(name); isHostname(zone) {
				zones = append(zones, zone)
			}
		}
	}
	zones = sortedUnique(zones)
	b.HostnameZones = zones[:min(len(zones), maxZones-1)]
}

func (b *builder) localRecords() []string {
	if b.isHostedCluster() || b.isBesideHyperShift() {
		return LocalRecords(b.localName())
	}
	var names []string
	for _, service := range b.Services {
		names = append(names, service.LocalName)
	}
	return sortedUnique(names)
}

func (b *builder) planClaim(platform platform) {
	claim := &b.Claim
	claim.Cluster, claim.Holder, claim.Namespace = b.id.Key(), b.id.String(), b.Namespace
	claim.Fields = claims.Fields{
		Routes: b.fields.of("spec.routes"), ZoneScope: b.fields.of("spec.zoneScope"), Consumers: b.fields.of("spec.consumers"),
	}
	for _, service := range b.Services {
		claim.Hostnames = sortedUnique(claim.Hostnames, service.Hostnames)
	}
	// With Public access the network is not checked, but the apps domain is still in it.
	primary := platform.readNetwork(new(Problems), b.primarySpec())
	claim.Apps = claims.Apps{Network: primary.network.Key(), Domain: b.cluster.AppsDomain, PrivateZone: b.cluster.AppsPrivateZone}
	for _, network := range b.Networks {
		if len(network.Problems) == 0 {
			claim.Networks = append(claim.Networks, network.DNS.Network.Key())
		}
	}
	if b.Access.HasPrivate() {
		claim.LocalZone, claim.LocalNames = b.LocalZone, b.localRecords()
	}
	if b.Access.HasPrivate() && b.Platform == networkv1.OnPremises {
		claim.Hostnames = sortedUnique(claim.Hostnames, []string{b.LocalZone})
	}
	for _, zone := range claim.Zones {
		if claim.Apps.HiddenBy(zone) {
			b.refuse(meta.ReasonZoneShadowing, "spec.zoneScope",
				"a private zone %s would hide the tenant's own *.%s: use zoneScope Hostname, or host names in a domain that is not above it",
				zone, claim.Apps.Domain)
		}
	}
}
