package rotate

import (
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/rotation"
)

// toReissue says what the operator has left to do.
func toReissue(r rotation.Rotation, bundle, kept string) (findings []finding.Finding) {
	notes := map[rotation.Secret][2]string{
		rotation.TalosCA: {
			"every other talosconfig is refused now: people's, and those of AWX, CI, backups and OpenTofu",
			"Issue new ones with talos_credentials. Restart the pods that have a Talos ServiceAccount.",
		},
		rotation.KubernetesCA: {
			"every other kubeconfig names the old CA, and one with a client certificate is refused",
			"Issue new ones with talos_credentials, and give the new CA to whatever reaches the API from outside, such as Argo CD or Vault.",
		},
		rotation.ServiceAccountKey: {
			"tokens from before are refused now",
			"Make the Secrets of type kubernetes.io/service-account-token anew, and give the new public key to whatever verifies tokens outside.",
		},
		rotation.EncryptionKey: {
			"the Secrets in older etcd snapshots can be read only with the old key",
			"Take a new snapshot. Keep " + kept + " for as long as the older ones.",
		},
	}

	for _, secret := range r.Secrets {
		if note, has := notes[secret]; has {
			findings = append(findings, finding.Finding{Code: Reissue, Severity: finding.Warning, Object: string(secret), Message: note[0], Remedy: note[1]})
		}
	}

	return append(findings, finding.Finding{
		Code: Reissue, Severity: finding.Warning, Object: bundle,
		Message: "it has the new secrets, and machine configs that were saved or rendered before no longer fit the cluster",
		Remedy:  "Commit it, and replace every copy of it.",
	})
}
