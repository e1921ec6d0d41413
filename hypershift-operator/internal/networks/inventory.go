// Package networks keeps the PrivateEndpoint and PrivateDNS of each tenant network, and the inventory of those networks.
package networks

import (
	"cmp"
	"slices"

	networkv1 "github.com/postern-operator/postern/api/network/v1alpha1"
	"github.com/postern-operator/postern/hypershift-operator/desired"
	"github.com/postern-operator/postern/hypershift-operator/internal/identity"
)

// Inventory is status.networks: every tenant network in which resources may exist, the primary one first.
//
// A spec says what is wanted now, and objects go with their namespace. The inventory outlasts both,
// so that a consumer that is removed while the namespace is being rebuilt is still cleaned up.
type Inventory []networkv1.NetworkStatus

// MaxEntries bounds an inventory, which keeps each removed consumer until it is cleaned up.
const MaxEntries = 64

// IsUsed is false for the entry of a consumer that was refused from the start, and so has nothing.
func IsUsed(entry networkv1.NetworkStatus) bool { return entry.Network.Platform != "" }

// IsUsed reports whether resources may exist in any network.
func (inv Inventory) IsUsed() bool { return slices.ContainsFunc(inv, IsUsed) }

// Entry returns the entry of a consumer, or of the primary network for "". It is nil if there is none.
func (inv Inventory) Entry(consumer string) *networkv1.NetworkStatus {
	if i := slices.IndexFunc(inv, func(entry networkv1.NetworkStatus) bool { return entry.Consumer == consumer }); i >= 0 {
		return &inv[i]
	}
	return nil
}

// Keys name the networks that are used.
func (inv Inventory) Keys() []string {
	var keys []string
	for _, entry := range inv {
		if IsUsed(entry) {
			keys = append(keys, entry.Network.Key())
		}
	}
	return keys
}

// Covers reports whether inv would lead a deletion to all that other would.
func (inv Inventory) Covers(other Inventory) bool {
	return !slices.ContainsFunc(other, func(entry networkv1.NetworkStatus) bool {
		own := inv.Entry(entry.Consumer)
		return IsUsed(entry) && (own == nil || !SameLocation(own.Network, entry.Network) || own.Removing != entry.Removing)
	})
}

// SameLocation reports whether two networks agree in all that is immutable, and so differ at most in identity and tags.
func SameLocation(a, b networkv1.GuestNetwork) bool {
	switch {
	case !a.SamePlace(b):
		return false
	case a.AWS != nil && b.AWS != nil:
		return (a.AWS.SharedVPC == nil) == (b.AWS.SharedVPC == nil)
	case a.GCP != nil && b.GCP != nil:
		return a.GCP.Region == b.GCP.Region
	}
	return true
}

// Wanted returns the plan for an entry, or nil if the entry is to be deleted.
// A consumer that has moved to another network under the same name must first leave the old one.
func Wanted(planned []desired.Network, entry networkv1.NetworkStatus) *desired.Network {
	i := slices.IndexFunc(planned, func(network desired.Network) bool { return network.Consumer == entry.Consumer })
	if i < 0 || entry.Removing {
		return nil
	}
	want := &planned[i]
	moved := !SameLocation(entry.Network, want.DNS.Network) || entry.DNSOnly != (want.Endpoint == nil)
	if len(want.Problems) == 0 && IsUsed(entry) && moved {
		return nil
	}
	return want
}

// WithPlanned returns the inventory with an entry for each planned network.
func (inv Inventory) WithPlanned(id identity.Identity, planned []desired.Network) Inventory {
	inv = slices.Clone(inv)
	for _, want := range planned {
		fresh := networkv1.NetworkStatus{
			Consumer: want.Consumer,
			OwnerID:  id.OwnerID(want.Consumer),
			Network:  want.DNS.Network,
			DNSOnly:  want.Endpoint == nil && len(want.Problems) == 0,
		}
		switch entry := inv.Entry(want.Consumer); {
		case entry == nil:
			inv = append(inv, fresh)
		case !IsUsed(*entry) && IsUsed(fresh):
			*entry = fresh
		case len(want.Problems) == 0 && Wanted(planned, *entry) != nil:
			entry.Network, entry.AdmittedCIDRs = want.DNS.Network, want.AdmittedCIDRs
		}
	}
	return inv.sorted()
}

// Recover returns the inventory that a spec would have had, given the networks that it names.
func Recover(id identity.Identity, spec networkv1.PrivateAccessSpec, identities map[string]networkv1.GuestNetwork) Inventory {
	var inv Inventory
	for _, consumer := range append([]networkv1.Consumer{{}}, spec.Consumers...) {
		if network, found := identities[consumer.Name]; found {
			inv = append(inv, networkv1.NetworkStatus{
				Consumer: consumer.Name, OwnerID: id.OwnerID(consumer.Name), Network: network, DNSOnly: consumer.DNSOnly,
			})
		}
	}
	return inv
}

// WithSpec returns the inventory with the newest identity and deletion policy that a spec gives for each network, even one that is
// being deleted or whose spec is refused. That lets a user unblock a deletion that is stuck on an identity.
func (inv Inventory) WithSpec(spec networkv1.PrivateAccessSpec, identities map[string]networkv1.GuestNetwork) Inventory {
	inv = slices.Clone(inv)
	for i := range inv {
		if network, given := identities[inv[i].Consumer]; given && SameLocation(inv[i].Network, network) {
			inv[i].Network = network
		}
	}
	for _, consumer := range spec.Consumers {
		if entry := inv.Entry(consumer.Name); entry != nil {
			entry.DeletionPolicy = consumer.DeletionPolicy
		}
	}
	return inv
}

// WithUntracked returns the inventory with the networks of objects that it does not know, as after a restore without status.
func (inv Inventory) WithUntracked(objects Objects) Inventory { return inv.With(objects.entries) }

// With returns the inventory with each entry of other whose consumer it lacks.
func (inv Inventory) With(other Inventory) Inventory {
	inv = slices.Clone(inv)
	for _, entry := range other {
		if inv.Entry(entry.Consumer) == nil {
			inv = append(inv, entry)
		}
	}
	return inv.sorted()
}

func (inv Inventory) sorted() Inventory {
	slices.SortStableFunc(inv, func(a, b networkv1.NetworkStatus) int {
		return cmp.Compare(min(len(a.Consumer), 1), min(len(b.Consumer), 1))
	})
	return inv
}

// Connections returns the principals that stay allowed although their consumer's edit is refused, and the endpoints of removed consumers.
func (inv Inventory) Connections(planned []desired.Network) (kept, revoked []string) {
	for _, entry := range inv {
		switch want := Wanted(planned, entry); {
		case entry.Consumer == "" || entry.DNSOnly || !IsUsed(entry):
		case want == nil && entry.EndpointID != "":
			revoked = append(revoked, entry.EndpointID)
		case want != nil && len(want.Problems) > 0:
			kept = append(kept, desired.Principal(entry.Network))
		}
	}
	return kept, revoked
}

// keptCIDRs are the ranges of DNS-only consumers whose edit is refused. A bad edit does not shut them out.
func (inv Inventory) keptCIDRs(planned []desired.Network) []string {
	var ranges []string
	for _, entry := range inv {
		if want := Wanted(planned, entry); want != nil && len(want.Problems) > 0 {
			ranges = append(ranges, entry.AdmittedCIDRs...)
		}
	}
	return ranges
}
