package web

import "net/netip"

// address is where a request came from. It is the zero Addr if that is not known.
func (c *call) address() netip.Addr {
	address, _ := netip.ParseAddr(c.gin.ClientIP())
	return address.Unmap()
}
