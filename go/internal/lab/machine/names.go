package machine

import (
	"cmp"
	"crypto/sha256"
	"math/big"
	"strings"

	"daytwo.talos/internal/lab/kubelet"
)

// What a machine calls itself. Everything in this file needs the lock.

// naming is the names that follow from a machine's config. The lab's own name for the machine never changes.
type naming struct {
	// hostname is also the name of the etcd member, from the member's next start.
	hostname, domain string
	nodename         string
	// registers is false with skipNodeRegistration.
	registers bool
}

// platformHostname is empty for a machine that was made with a hostname in its config.
func (m *Machine) platformHostname() string {
	if m.origin != nil && m.origin.Hostname() != "" {
		return ""
	}
	return m.Name
}

// currentNaming ranks the sources as Talos does: the config, the platform, and a name made from the identity or address.
func (m *Machine) currentNaming() naming {
	cfg := m.disk.config
	if m.boot != nil {
		cfg = cmp.Or(m.boot.config, cfg)
	}
	full, withFQDN, registers := m.platformHostname(), false, true
	if cfg != nil {
		full = cmp.Or(cfg.Hostname(), full)
		withFQDN, registers = cfg.Machine().Kubelet().RegisterWithFQDN(), !cfg.Machine().Kubelet().SkipNodeRegistration()
	}
	if full == "" && m.disk.identity != "" {
		sum := sha256.Sum256([]byte(m.disk.identity))
		digits := new(big.Int).SetBytes(sum[:8]).Text(36)
		full = "talos-" + digits[1:4] + "-" + digits[4:7]
	}
	full = cmp.Or(full, "talos-"+strings.ReplaceAll(m.address.String(), ".", "-"))
	hostname, domain, _ := strings.Cut(full, ".")
	if !withFQDN {
		full = hostname
	}
	return naming{hostname: hostname, domain: domain, nodename: toNodename(full), registers: registers}
}

func toNodename(hostname string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r == '_':
			return '-'
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '-', r == '.':
			return r
		}
		return -1
	}, strings.ToLower(hostname)), "-.")
}

// rename takes the names that the config gives now, and says whether they differ. The old Node is left behind.
func (m *Machine) rename() bool {
	old, now := m.naming, m.currentNaming()
	if now == old {
		return false
	}
	m.world.renames++
	m.naming, m.renamed = now, m.world.renames
	switch other := m.world.machineOfNode(old.nodename); {
	case other == nil && old.registers:
		m.world.Kubelets.Set(old.nodename, kubelet.Spec{State: kubelet.Vanished})
	case other != nil && other != m && other.boot != nil:
		other.boot.reconcile()
	}
	return true
}

// machineOfNode returns the machine that reports as a Node, or nil. Of two with one name it is the later, where real
// kubelets would overwrite each other.
func (w *World) machineOfNode(name string) (found *Machine) {
	for _, m := range w.machines {
		if m.registers && m.nodename == name && (found == nil || m.renamed > found.renamed) {
			found = m
		}
	}
	return found
}

// setKubelet tells the kubelet what to report, if the machine has a Node.
func (m *Machine) setKubelet(spec kubelet.Spec) {
	if m.inCluster() && m.world.machineOfNode(m.nodename) == m {
		m.world.Kubelets.Set(m.nodename, spec)
	}
}
