package web

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// proxies are the networks whose X-Forwarded-For header is trusted.
type proxies []netip.Prefix

func parseProxies(texts []string) (proxies, error) { return parseNetworks("a proxy", texts) }

// parseNetworks reads addresses and networks. Its error calls each of them what.
func parseNetworks(what string, texts []string) (networks []netip.Prefix, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if address, badAddress := netip.ParseAddr(text); badAddress == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return nil, fmt.Errorf("%s must be an address or a network such as 10.0.0.0/8, not %q", what, text)
		}
		if mappedBits := 128 - 32; network.Addr().Is4In6() && network.Bits() >= mappedBits {
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedBits)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

func (p proxies) contain(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// client returns the nearest address that is not a proxy's. Each proxy appends the address
// of its peer to X-Forwarded-For, so whatever a client wrote there itself is further left.
func (p proxies) client(peer string, forwardedFor []string) netip.Addr {
	address := parseAddress(peer)
	for _, hops := range slices.Backward(forwardedFor) {
		for hops != "" && p.contain(address) {
			comma := strings.LastIndexByte(hops, ',')
			hop := parseAddress(hops[comma+1:])
			if !hop.IsValid() {
				return address
			}
			address, hops = hop, hops[:max(comma, 0)]
		}
	}
	return address
}

// parseAddress reads 192.0.2.1, 192.0.2.1:80, 2001:db8::1, [2001:db8::1] or [2001:db8::1]:80.
// Anything else is the zero Addr.
func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"))
	}
	return address.Unmap().WithZone("")
}

// address is where a request came from. It is the zero Addr if that is not known.
func (c *call) address() netip.Addr {
	return c.server.proxies.client(c.gin.Request.RemoteAddr, c.gin.Request.Header["X-Forwarded-For"])
}

// publicURL returns Options.PublicURL or, if that is empty, the server's URL as the request gave it.
func (c *call) publicURL() (*url.URL, error) {
	if c.server.publicURL != "" {
		return url.Parse(c.server.publicURL)
	}
	request, scheme := c.gin.Request, "http"
	fromProxy := c.server.proxies.contain(parseAddress(request.RemoteAddr))
	if request.TLS != nil || fromProxy && request.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	link, err := url.Parse(scheme + "://" + request.Host)
	if err != nil || link.Host == "" || len(link.Host) > maxValue {
		return nil, rank.CodeInvalid.New("the Host header must name this server, not %.64q", request.Host)
	}
	// http.StripPrefix removes the prefix from URL, and leaves it in RequestURI.
	if original, err := url.ParseRequestURI(request.RequestURI); err == nil {
		if prefix, ok := strings.CutSuffix(original.Path, request.URL.Path); ok {
			link.Path = prefix
		}
	}
	return link, nil
}
