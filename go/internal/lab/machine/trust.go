package machine

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/siderolabs/crypto/x509"
	"github.com/siderolabs/talos/pkg/machinery/resources/secrets"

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

// trustd is the config of a control plane node that knows a worker's token, and that the worker can verify, or nil.
// Any may answer, so it is the last: the one that a change reaches latest.
func (b *boot) trustd() *nodeconfig.Config {
	for _, m := range slices.Backward(b.world.machines) {
		if other := m.boot; other != nil && other.started && m.ControlPlane && b.config.TalosCAs().Has(talosCA(other.config)) &&
			other.config.Machine().Security().Token() == b.config.Machine().Security().Token() {
			return other.config
		}
	}
	return nil
}

// renewCertificate has the node sign its own certificate, or a worker ask trustd. A worker asks only when its own
// secrets have changed, and then trusts the authorities that come with the answer, whatever its config lists.
func (b *boot) renewCertificate() {
	security, signer := b.config.Machine().Security(), b.config
	held := fmt.Sprint(b.config.TalosCAs(), security.Token())
	if own := security.IssuingCA(); own == nil || len(own.Key) == 0 {
		signer = b.trustd()
	}
	if signer != nil && held != b.certifiedWith && (b.authority == nil || b.disk.talosCAs.Has(talosCA(b.config))) {
		b.authority, b.trusted, b.certifiedWith = signer.Machine().Security().IssuingCA(), signer.TalosCAs(), held
	}
}

// certify gives the Talos API its certificate. A node that finds no signer keeps the one that it has, if any.
func (b *boot) certify() {
	if b.renewCertificate(); b.authority == nil {
		return
	}
	names := slices.Concat(b.names(), []string{b.hostname}, b.config.Machine().Security().CertSANs())
	if b.ControlPlane {
		names = append(names, b.world.Network.VIP().String())
	}
	b.serveAs(b.authority, &pki.Clients{AcceptedCAs: b.trusted, CheckKeyUsage: b.config.ChecksKeyUsage(b.system.Version)}, names)

	certificates := secrets.NewAPI()
	server, err := pki.Server(b.authority, names...)
	logFailure(b.Name, err)
	certificates.TypedSpec().Server = server
	for _, certificate := range b.trusted {
		certificates.TypedSpec().AcceptedCAs = append(certificates.TypedSpec().AcceptedCAs, &x509.PEMEncodedCertificate{Crt: certificate})
	}
	b.store.Publish("certificates", certificates)
}

// certifyWorkers is for when a trustd has started or changed, and answers the workers that were waiting for one.
func (w *World) certifyWorkers() {
	for _, m := range w.machines {
		if b := m.boot; b != nil && b.config != nil && !m.ControlPlane {
			before := b.certifiedWith
			if b.renewCertificate(); b.certifiedWith != before {
				b.certify()
				logFailure(m.Name, m.connect())
			}
		}
	}
}

// verifies says whether each of two nodes accepts the other's certificate.
func (b *boot) verifies(other *boot) bool {
	return b.authority != nil && other.authority != nil && b.trusted.Has(other.authority.Crt) && other.trusted.Has(b.authority.Crt)
}

// servesTalosAPI is false for a worker without a certificate, and before 1.13 while the first install runs.
func (b *boot) servesTalosAPI() bool {
	return b.config == nil || b.authority != nil && (!b.disk.empty || b.system.Version.Minor >= 13)
}

// inCluster says whether the machine's kubelet has been let into the cluster that runs. It drops a certificate
// that its config no longer trusts, if it can then join again with its token.
func (m *Machine) inCluster() bool {
	w := m.world
	if w.founder == nil {
		return false
	}
	issuer := w.founder.Cluster().IssuingCA().Crt
	if b := m.boot; b != nil && b.config != nil && !m.disk.empty && !b.config.KubernetesCAs().Has(m.disk.kubeletCA) &&
		b.config.KubernetesCAs().Has(issuer) && w.anyAPIServer(b.config.SharesToken) {
		m.disk.kubeletCA = issuer
	}
	return bytes.Equal(m.disk.kubeletCA, issuer) || w.anyAPIServer(func(cfg *nodeconfig.Config) bool { return cfg.KubernetesCAs().Has(m.disk.kubeletCA) })
}

// anyAPIServer asks of the config of each control plane node that the cluster knows, which differ during a rotation.
func (w *World) anyAPIServer(holds func(*nodeconfig.Config) bool) bool {
	issuer := w.founder.Cluster().IssuingCA().Crt
	return holds(w.founder) || slices.ContainsFunc(w.machines, func(m *Machine) bool {
		return m.ControlPlane && m.boot != nil && m.boot.config != nil && m.boot.config.KubernetesCAs().Has(issuer) && holds(m.boot.config)
	})
}

// followKeys gives the one API server the keys of the control plane node that has changed its own last. A node that
// issues from an authority which the others do not accept would serve nobody, and is left out.
func (b *boot) followKeys() {
	keys := b.config.KubernetesKeys()
	if b.keys != nil && reflect.DeepEqual(keys, b.keys) {
		return
	}
	running := b.keys != nil
	b.keys, b.keysVersion = keys, b.keysVersion+1
	if !running {
		return
	}
	b.apiServerBack = time.Now().Add(restartTime)
	b.after(restartTime, func() {})
	if w := b.world; w.founder != nil && keys.CA != nil && w.founder.KubernetesCAs().Has(keys.CA.Crt) {
		w.founder = b.config
		w.Rekeyed(b.config)
	}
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
