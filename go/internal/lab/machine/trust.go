package machine

import (
	"bytes"
	"slices"

	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
)

// Which cluster a machine belongs to, by the secrets in its config. Everything in this file needs the lock.

// talosCA is the certificate of the authority that a config names for the Talos API.
func talosCA(cfg *nodeconfig.Config) []byte {
	if authority := cfg.Machine().Security().IssuingCA(); authority != nil {
		return authority.Crt
	}
	return nil
}

// signer is who can issue the node's certificate: the node itself, or for a worker the trustd of a control plane node
// that knows its token. It is nil while there is none.
func (b *boot) signer() *pki.Pair {
	if own := b.config.Machine().Security().IssuingCA(); own != nil && len(own.Key) > 0 {
		return own
	}
	for _, m := range b.world.machines {
		if other := m.boot; other != nil && other.started && m.ControlPlane && bytes.Equal(talosCA(other.config), talosCA(b.config)) &&
			other.config.Machine().Security().Token() == b.config.Machine().Security().Token() {
			return other.config.Machine().Security().IssuingCA()
		}
	}
	return nil
}

// certify gives the Talos API its certificate. A node that finds no signer keeps the one that it has, if any.
func (b *boot) certify() {
	if signer := b.signer(); signer != nil && (b.authority == nil || bytes.Equal(signer.Crt, b.disk.talosCA)) {
		b.authority = signer
	}
	if b.authority == nil {
		return
	}
	security := b.config.Machine().Security()
	names := slices.Concat(b.names(), []string{b.hostname}, security.CertSANs())
	if b.ControlPlane {
		names = append(names, b.world.Network.VIP().String())
	}
	clients := &pki.Clients{CheckKeyUsage: b.config.ChecksKeyUsage(b.system.Version)}
	for _, accepted := range security.AcceptedCAs() {
		clients.AcceptedCAs = append(clients.AcceptedCAs, accepted.Crt)
	}
	b.serveAs(b.authority, clients, names)
}

// certifyWorkers is for when a trustd has started.
func (w *World) certifyWorkers() {
	for _, m := range w.machines {
		if b := m.boot; b != nil && b.config != nil && b.authority == nil {
			b.certify()
			logFailure(m.Name, m.connect())
		}
	}
}

// servesTalosAPI is false for a worker without a certificate, and before 1.13 while the first install runs.
func (b *boot) servesTalosAPI() bool {
	return b.config == nil || b.authority != nil && (!b.disk.empty || b.system.Version.Minor >= 13)
}

// inCluster says whether the machine's kubelet has been let into the cluster that runs. It keeps its certificate
// whatever becomes of its config.
func (m *Machine) inCluster() bool {
	founder := m.world.founder
	if founder == nil {
		return false
	}
	if b := m.boot; m.disk.kubeletCA == nil && b != nil && b.config != nil && !m.disk.empty && b.config.Joins(founder) {
		m.disk.kubeletCA = founder.Cluster().IssuingCA().Crt
	}
	return bytes.Equal(m.disk.kubeletCA, founder.Cluster().IssuingCA().Crt)
}

// sharesEtcdCA says whether the members behind Kubernetes would talk to this node's.
func (b *boot) sharesEtcdCA() bool {
	founder := b.world.founder
	if founder == nil {
		return false
	}
	own, theirs := b.config.Cluster().Etcd().CA(), founder.Cluster().Etcd().CA()
	return own != nil && theirs != nil && bytes.Equal(own.Crt, theirs.Crt)
}

// found makes a config's secrets those of Kubernetes, and lets in the machines that share them.
func (w *World) found(cfg *nodeconfig.Config) {
	w.founder = cfg
	w.Founded(cfg)
	for _, m := range w.machines {
		if !m.inCluster() && w.machineOfNode(m.nodename) == m {
			w.Kubelets.Set(m.nodename, kubelet.Spec{State: kubelet.Vanished})
		}
		if b := m.boot; b != nil && b.config != nil {
			b.configureKubernetes()
			b.reconcile()
		}
	}
}
