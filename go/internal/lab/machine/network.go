package machine

import (
	"net/netip"

	"daytwo.talos/internal/lab/scenario"
)

// spareAddresses is how many replacements can come up with an unexpected address.
const spareAddresses = 20

// Network is a lab's range of addresses, 127.a.b.0/24.
type Network struct{ A, B byte }

func (n Network) host(number int) netip.Addr {
	return netip.AddrFrom4([4]byte{127, n.A, n.B, byte(number)})
}

// VIP is the address that the control plane nodes share.
func (n Network) VIP() netip.Addr { return n.host(2) }

// Inside is where the API server really listens, and the lab takes commands.
func (n Network) Inside() netip.Addr { return n.host(3) }

// Of is a machine's first address.
func (n Network) Of(machine scenario.Machine) netip.Addr {
	if machine.Range == scenario.ControlPlaneRange {
		return n.host(10 + machine.Number)
	}
	return n.host(20 + machine.Number)
}

func (n Network) spare(number int) netip.Addr {
	return n.host(21 + scenario.MaxWorkers + number%spareAddresses)
}

// Endpoint is the cluster's Kubernetes URL: the VIP if there is one, or else the first control plane node.
func (n Network) Endpoint(plan *scenario.Plan) string {
	address := n.Of(plan.Machines[0])
	if plan.VIP {
		address = n.VIP()
	}
	return "https://" + netip.AddrPortFrom(address, kubernetesPort).String()
}

// KubernetesHosts lists every address at which the API server may be reached.
func (n Network) KubernetesHosts(plan *scenario.Plan) []string {
	var hosts []string
	for number := 2; number < 255; number++ {
		hosts = append(hosts, n.host(number).String())
	}
	for _, machine := range plan.Machines {
		for _, address := range machine.Addresses {
			hosts = append(hosts, address.String())
		}
	}
	return hosts
}
