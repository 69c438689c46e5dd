package validate

import (
	"fmt"
	"net/netip"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

// dnsOffset is the place of the cluster's DNS server in each service subnet.
const dnsOffset = 10

func (u *usability) subnets() {
	for _, subnet := range u.prefixes(identity.ServiceSubnets, "10.96.0.0/12") {
		if hostBits := subnet.Addr().BitLen() - subnet.Bits(); 1<<min(hostBits, dnsOffset) <= dnsOffset {
			u.add(identity.ServiceSubnets.In(u.config),
				fmt.Sprintf("the kubelet would not start: %s is too small to hold the DNS server, which gets its tenth address", subnet), "Make it larger, as in 10.96.0.0/12.")
		}
	}

	u.prefixes(identity.PodSubnets, "10.244.0.0/16")
}

// prefixes reads the subnets of a setting, and notes what no Kubernetes takes.
func (u *usability) prefixes(setting document.Setting, fallback string) (prefixes []netip.Prefix) {
	for _, subnet := range identity.Subnets(u.config, setting, fallback) {
		if prefix, err := netip.ParsePrefix(subnet); err != nil {
			u.add(setting.In(u.config), fmt.Sprintf("Kubernetes would not start: %q is not a subnet", subnet), "Write it as in "+fallback+".")
		} else {
			prefixes = append(prefixes, prefix)
		}
	}

	if u.controlPlane && (len(prefixes) > 2 || len(prefixes) == 2 && prefixes[0].Addr().Is4() == prefixes[1].Addr().Is4()) {
		u.add(setting.In(u.config), "Kubernetes would not start: it takes one subnet, or one each of IPv4 and IPv6", "Keep one subnet of each family.")
	}

	return prefixes
}
