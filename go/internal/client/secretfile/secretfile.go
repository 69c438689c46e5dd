// Package secretfile reads and creates files that are plain, or encrypted with SOPS or Ansible Vault.
// Plain text that is to be encrypted, or was decrypted, is only ever in memory and in pipes.
package secretfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/vault"
)

// Encryption is how a file is kept.
type Encryption string

// The encryptions. Auto, like the zero value, leaves the choice to Choose.
const (
	Auto  Encryption = "auto"
	Plain Encryption = "plain"
	SOPS  Encryption = "sops"
	Vault Encryption = "vault"
)

// The codes of this package.
var (
	DecryptionFailed = finding.Define("decryption_failed", "A file is encrypted, and is damaged, or the key, the password or the program sops is missing.")
	EncryptionFailed = finding.Define("encryption_failed", "A file could not be encrypted, and was not written.")
	Unencrypted      = finding.Define("secrets_unencrypted", "Secrets are written in plain text, since no encryption is set up.")
	VaultIDAssumed   = finding.Define("vault_id_assumed", "The run has several Vault passwords and names none to encrypt with, so the first is used.")
)

// Vault makes a file four times as large, and SOPS adds about 130 bytes to each value.
const encryptedLimit = 5 * text.MachineConfig

// Files reads and creates files. The zero value does all but Vault.
type Files struct {
	// Keyring holds the run's Vault passwords.
	Keyring vault.Keyring
	// Decrypted, if set, is given every text that was decrypted, to keep it out of the output.
	Decrypted func(text []byte)

	fallbackPath string
}

// Like returns Files that encrypt a file which no SOPS rule covers by the rule of this path.
// That keeps a patch as safely as the bundle beside it.
func (f Files) Like(path string) Files {
	f.fallbackPath = path

	return f
}

// Read returns a file's plain text, as UTF-8 with Unix line ends. If there is no file, the error is an fs.ErrNotExist.
func (f Files) Read(ctx context.Context, path string) ([]byte, Encryption, error) {
	file, err := text.ReadRaw(path, encryptedLimit)
	if err != nil {
		return nil, "", finding.Failf(finding.InvalidArgument, "%w", err)
	}

	plain, encryption, err := f.Decode(ctx, file.Path, file.Raw)
	if file.Vaulted {
		encryption = Vault
	}

	return plain, encryption, err
}

// Decode is Read for a file's bytes. The name is only for errors.
func (f Files) Decode(ctx context.Context, name string, raw []byte) ([]byte, Encryption, error) {
	content, err := text.Normalize(raw)
	if err != nil {
		return nil, "", finding.Failf(finding.InvalidArgument, "%s %w", name, err)
	}

	encryption := Plain

	switch form := sopsFormOf(content); {
	case vault.IsEncrypted(content):
		encryption = Vault
		content, err = f.Keyring.Decrypt(content)
	case form != notSOPS:
		encryption = SOPS
		content, err = sopsDecrypt(ctx, content, form)
	}

	if err != nil {
		return nil, encryption, finding.Failf(DecryptionFailed, "%s %w", name, err)
	}

	if content, err = text.Decode(content, text.MachineConfig); err != nil {
		return nil, encryption, finding.Failf(finding.InvalidArgument, "%s %w", name, err)
	}

	if encryption != Plain && f.Decrypted != nil {
		f.Decrypted(content)
	}

	return content, encryption, nil
}

// Encode returns what Create would write. The path picks the SOPS rule, and need not exist.
func (f Files) Encode(ctx context.Context, path string, plain []byte, wanted Encryption) ([]byte, error) {
	encryption, _, err := f.Choose(path, wanted)
	if err != nil {
		return nil, err
	}

	content := plain

	switch encryption {
	case SOPS:
		content, err = f.sopsEncrypt(ctx, path, plain)
	case Vault:
		content, err = f.vaultEncrypt(plain)
	default:
	}

	if err != nil {
		return nil, notWritten(path, err)
	}

	return content, nil
}

func (f Files) vaultEncrypt(plain []byte) ([]byte, error) {
	secret, err := f.Keyring.ForEncryption()
	if err != nil {
		return nil, err
	}

	return secret.Encrypt(plain)
}

func notWritten(path string, cause error) error {
	return finding.Failf(EncryptionFailed, "%s was not written, since it cannot be encrypted: %w", path, cause)
}

// Create writes a new file with mode 0600, and the folders above it. The file appears whole or not at all.
// If the path is taken, even by a run at the same time, the error is an fs.ErrExist.
func (f Files) Create(ctx context.Context, path string, plain []byte, wanted Encryption) error {
	content, err := f.Encode(ctx, path, plain, wanted)
	if err != nil {
		return err
	}

	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}

	return atomicfile.Create(path, content)
}
