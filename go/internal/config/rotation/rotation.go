// Package rotation takes machine configs from one secrets bundle to the next, in passes between which every node
// still trusts every other. How far a node has got is read from its config.
package rotation

import (
	"cmp"
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/secrets"
)

// Secret is something that can be rotated, by the name that users give it.
type Secret string

// The secrets.
const (
	TalosCA           Secret = "talos_ca"
	KubernetesCA      Secret = "kubernetes_ca"
	BootstrapToken    Secret = "bootstrap_token"
	MachineToken      Secret = "machine_token"
	ServiceAccountKey Secret = "service_account_key"
	EncryptionKey     Secret = "encryption_key"
	EtcdCA            Secret = "etcd_ca"
)

var paths = map[Secret]string{
	TalosCA: secrets.TalosCA, KubernetesCA: secrets.KubernetesCA, BootstrapToken: secrets.BootstrapToken, MachineToken: secrets.MachineToken,
	ServiceAccountKey: secrets.ServiceAccountKey, EncryptionKey: secrets.EncryptionKey, EtcdCA: secrets.EtcdCA,
}

// Pass is a trip over all nodes, and the state in which it leaves a config.
type Pass int

// The passes, in order.
const (
	// Foreign is the state of a config that has neither the old value nor the new.
	Foreign Pass = iota - 1
	NotBegun
	// Accept trusts the new value too.
	Accept
	// Swap uses the new value, and still trusts the old.
	Swap
	// Drop ends the trust in the old value.
	Drop
)

// Rotation is a change of some secrets.
type Rotation struct {
	Secrets []Secret
	// To is nil while the rotation is only planned.
	From, To *secrets.Bundle
}

// Between is the rotation that leads from one bundle to the other.
func Between(from, to *secrets.Bundle) Rotation {
	r, differences := Rotation{From: from, To: to}, from.Differences(to)

	for _, secret := range slices.Sorted(maps.Keys(paths)) {
		if slices.ContainsFunc(differences, func(path string) bool { return secrets.Within(path, paths[secret]) }) {
			r.Secrets = append(r.Secrets, secret)
		}
	}

	return r
}

// NewBundle makes the values that the rotation is to lead to.
func (r Rotation) NewBundle() (*secrets.Bundle, error) {
	var wanted []string
	for _, secret := range r.Secrets {
		wanted = append(wanted, paths[secret])
	}

	return r.From.Renewed(wanted)
}

// Has reports whether any of these is rotated.
func (r Rotation) Has(some ...Secret) bool {
	return slices.ContainsFunc(some, func(secret Secret) bool { return slices.Contains(r.Secrets, secret) })
}

// part is one secret in a config.
type part interface {
	reached(config *document.Config) Pass
	// set is called only for a config that has not reached the pass.
	set(config *document.Config, pass Pass) (*document.Config, error)
}

// parts leaves out the machine token, which has no overlap and needs a reboot.
func (r Rotation) parts() map[Secret]part {
	from, to := r.From, cmp.Or(r.To, secrets.Empty())
	all := map[Secret]part{
		TalosCA:           authority{identity.TalosCA, from.Certs.OS, to.Certs.OS},
		KubernetesCA:      authority{identity.KubernetesCA, from.Certs.K8s, to.Certs.K8s},
		BootstrapToken:    bootstrapToken{from.Secrets.BootstrapToken, to.Secrets.BootstrapToken},
		ServiceAccountKey: serviceAccountKey{string(from.Certs.K8sServiceAccount.Key), string(to.Certs.K8sServiceAccount.Key)},
		EncryptionKey:     encryptionKey{from.Secrets.SecretboxEncryptionSecret, to.Secrets.SecretboxEncryptionSecret},
	}

	maps.DeleteFunc(all, func(secret Secret, _ part) bool { return !r.Has(secret) })

	return all
}

// Reached is the last pass that a config has had whole. A pass that has nothing for it counts as had.
func (r Rotation) Reached(config *document.Config) Pass {
	reached := Drop
	for _, each := range r.parts() {
		reached = min(reached, each.reached(config))
	}

	return reached
}

// Edit returns the config after a pass. It never takes one back.
func (r Rotation) Edit(config *document.Config, pass Pass) (_ *document.Config, err error) {
	parts := r.parts()

	for _, secret := range r.Secrets {
		switch each := parts[secret]; {
		case each == nil || each.reached(config) >= pass:
		case each.reached(config) == Foreign:
			return nil, finding.Failf(identity.Foreign, "the config has neither the old %s nor the new one", secret)
		default:
			if config, err = each.set(config, pass); err != nil {
				return nil, err
			}
		}
	}

	return config, nil
}

// MachineTokenSetting is where a config has the token with which workers get their certificates.
var MachineTokenSetting = document.Setting{Main: "machine.token"}

// NeedsMachineToken reports whether a config has yet to get the new machine token.
func (r Rotation) NeedsMachineToken(config *document.Config) bool {
	return r.Has(MachineToken) && (r.To == nil || MachineTokenSetting.Get(config) != r.To.TrustdInfo.Token)
}
