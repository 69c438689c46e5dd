package modules

import (
	"cmp"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/cluster/secretstore"
)

// secretFiles reads files that may be encrypted, and keeps what it decrypts out of the result.
func secretFiles(call *ansible.Call) secretfile.Files {
	return secretfile.Files{Keyring: call.Vault, Decrypted: call.MaskDecrypted}
}

// encryptionOptions are for a module that may write a new file of secrets.
type encryptionOptions struct {
	Encryption secretfile.Encryption `option:"encryption" choices:"auto,plain,sops,vault" default:"auto" added:"0.2.0" doc:"How a new file of secrets is encrypted. V(auto) is SOPS if a C(.sops.yaml) covers the file, else Ansible Vault if the run has a Vault password, else plain text with a warning. A file that exists stays as it is."`
	VaultID    string                `option:"vault_id" added:"0.2.0" doc:"Which of the run's vault IDs to encrypt with. The default is Ansible's setting C(vault_encrypt_identity), then the only one."`
}

// files is secretFiles that encrypt for the chosen vault ID.
func (o encryptionOptions) files(call *ansible.Call) secretfile.Files {
	files := secretFiles(call)
	files.Keyring.EncryptID = cmp.Or(o.VaultID, files.Keyring.EncryptID)

	return files
}

// encryption is the option's value. To name a vault ID is to ask for Vault.
func (o encryptionOptions) encryption() secretfile.Encryption {
	if o.VaultID != "" && cmp.Or(o.Encryption, secretfile.Auto) == secretfile.Auto {
		return secretfile.Vault
	}

	return o.Encryption
}

// store is the bundle of a cluster folder.
func (o encryptionOptions) store(call *ansible.Call, dir string) secretstore.Store {
	return secretstore.Store{Dir: dir, Files: o.files(call), Encryption: o.encryption(), Check: call.Check, Tracker: call.Tracker, Mask: call.Mask}
}
