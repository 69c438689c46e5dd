package rotation

import (
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/secrets"
)

// NoOverlap refuses a rotation during which the old and the new value could not both be in force.
var NoOverlap = finding.Define("rotation_impossible", "Talos cannot hold the old and the new value of this secret at once, so a rotation would break the cluster.")

// Check lists what speaks against rotating on a node with this config.
func (r Rotation) Check(node string, config *document.Config) (findings []finding.Finding) {
	parts := r.parts()

	for _, secret := range r.Secrets {
		blocker := finding.Finding{Code: NoOverlap, Severity: finding.Blocker, Final: true, Node: node, Object: string(secret)}

		if blocker.Message = obstacle(secret, config); blocker.Message != "" {
			blocker.Remedy = "Leave it out of the secrets to rotate."
			findings = append(findings, blocker)
		} else if each := parts[secret]; each != nil && each.reached(config) == Foreign {
			blocker.Code, blocker.Message = identity.Foreign, node+" uses another one than the saved secrets have"
			blocker.Remedy = "Give the folder that holds this cluster's secrets. If a rotation was begun elsewhere, finish it there."
			findings = append(findings, blocker)
		} else if ca, isCA := each.(authority); isCA && slices.ContainsFunc(ca.place.Trusted(config), func(trusted string) bool { return !ca.isOurs(trusted) }) {
			findings = append(findings, finding.Finding{
				Code: secrets.Rotating, Severity: finding.Blocker, Node: node, Object: string(secret),
				Message: node + " also accepts a CA that is not in the saved secrets, and whoever has its key would keep their access",
				Remedy: "If a rotation was begun elsewhere, finish it there. Otherwise take the CA out of acceptedCAs, " +
					"or keep it with accept: [ca_rotation_unfinished].",
			})
		}
	}

	return findings
}

func obstacle(secret Secret, config *document.Config) string {
	switch {
	case config.Role() == "worker":
		return ""
	case secret == EtcdCA:
		return "no Talos version lets etcd accept a second CA, so its members would refuse each other and lose quorum"
	case secret == ServiceAccountKey && !config.Has(identity.ServiceAccountKey.Kind):
		return "every pod's token would be refused at once: only the document KubeServiceAccountConfig of Talos 1.14 accepts a second key"
	case secret == EncryptionKey && !config.Has(encryptionKind):
		return "no Secret could be read any more: only the document KubeEtcdEncryptionConfig of Talos 1.14 takes a second key"
	case secret == EncryptionKey && secretboxKeys(config.Roots()) == nil:
		return "KubeEtcdEncryptionConfig encrypts more than Secrets, or not with secretbox, and only that is written anew here"
	default:
		return ""
	}
}
