package webhooks

import (
	"fmt"
	"net/netip"
	"slices"
	"syscall"
)

var (
	// notPublic are the special-purpose networks that netip.Addr has no test for.
	notPublic = prefixes(
		"0.0.0.0/8",        // this network
		"100.64.0.0/10",    // carrier-grade NAT
		"168.63.129.16/32", // Azure's host services
		"192.0.0.0/24",     // protocol assignments
		"192.88.99.0/24",   // 6to4 relays
		"198.18.0.0/15",    // benchmarks
		"240.0.0.0/4",      // reserved
		"2001::/23",        // protocol assignments, with Teredo
		"2002::/16",        // 6to4

		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
	)

	publicIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(texts ...string) (networks []netip.Prefix) {
	for _, text := range texts {
		networks = append(networks, netip.MustParsePrefix(text))
	}
	return networks
}

func contains(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// A guard allows connections to public addresses, and to its own networks.
type guard []netip.Prefix

func (g guard) check(address netip.Addr) error {
	if address = address.Unmap().WithZone(""); contains(g, address) || isPublic(address) {
		return nil
	}
	return fmt.Errorf("%s is not a public address, and is not in --webhook-networks", address)
}

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) { // a gateway forwards it to the IPv4 address in its last bytes
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !contains(notPublic, address) &&
		(address.Is4() || publicIPv6.Contains(address))
}

// control is for net.Dialer, which calls it with each resolved address just before it connects.
// So a name cannot resolve to one address for the check and to another for the connection.
func (g guard) control(_, dialled string, _ syscall.RawConn) error {
	address, err := netip.ParseAddrPort(dialled)
	if err != nil {
		return err
	}
	return g.check(address.Addr())
}
