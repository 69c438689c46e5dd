// Package wakeonlan sends the packet that switches a machine on.
package wakeonlan

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// Target is where packets go: a broadcast address, with port 9 unless it names another.
type Target struct{ netip.AddrPort }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Target) UnmarshalText(text []byte) (err error) {
	if host, notAlone := netip.ParseAddr(string(text)); notAlone == nil {
		t.AddrPort = netip.AddrPortFrom(host, 9)
	} else if t.AddrPort, err = netip.ParseAddrPort(string(text)); err != nil {
		return fmt.Errorf("%q is not the broadcast address of the nodes' network, such as 192.0.2.255", text)
	}

	return nil
}

// Send asks for no answer, and gets none.
func (t Target) Send(mac string) error {
	hardware, err := net.ParseMAC(mac)
	if err != nil {
		return err
	}

	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(t.AddrPort))
	if err != nil {
		return err
	}
	defer conn.Close()

	_, err = conn.Write(slices.Concat(bytes.Repeat([]byte{0xff}, 6), bytes.Repeat(hardware, 16)))

	return err
}
