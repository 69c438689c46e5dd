package secretfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"daytwo.talos/internal/base/finding"
)

// Choose settles the encryption of a new file, and fails if that cannot work. It runs and writes nothing.
// Auto is SOPS where that is set up for the path, else Vault if the run has a password, else plain with a warning.
func (f Files) Choose(path string, wanted Encryption) (Encryption, []finding.Finding, error) {
	encryption, automatic := wanted, wanted == Auto || wanted == ""

	var (
		findings []finding.Finding
		err      error
	)

	if automatic {
		if encryption, err = f.available(path); err != nil {
			return "", nil, notWritten(path, err)
		}
	}

	switch {
	case encryption == SOPS:
		err = f.checkSOPS(path)
	case encryption == Vault:
		findings, err = f.checkVault(path, automatic)
	case encryption != Plain:
		return "", nil, finding.Failf(finding.InvalidArgument, "encryption must be auto, plain, sops or vault")
	case automatic:
		findings = []finding.Finding{{
			Code: Unencrypted, Severity: finding.Warning, Object: path,
			Message: "it holds secrets in plain text, since no .sops.yaml covers it and the run has no Vault password",
			Remedy:  "Encrypt it before you commit it, with sops encrypt --in-place or ansible-vault encrypt. It is read either way.",
		}}
	}

	if err != nil {
		return "", nil, notWritten(path, err)
	}

	return encryption, findings, nil
}

func (f Files) available(path string) (Encryption, error) {
	rule, err := f.ruleFor(path)

	switch {
	case err != nil:
		return "", err
	case rule != nil, strings.Contains(filepath.Base(path), ".sops."):
		return SOPS, nil
	case len(f.Keyring.Secrets) > 0, f.Keyring.Withheld != "", f.Keyring.EncryptID != "":
		return Vault, nil
	default:
		return Plain, nil
	}
}

func (f Files) checkSOPS(path string) error {
	rule, err := f.ruleFor(path)
	if err != nil {
		return err
	}

	if rule == nil {
		return errors.New("no .sops.yaml in its folder or above has a creation rule for it. Add one whose path_regex matches it")
	}

	_, err = sopsProgram()

	return err
}

func (f Files) checkVault(path string, automatic bool) ([]finding.Finding, error) {
	secret, err := f.Keyring.ForEncryption()
	if err != nil || f.Keyring.EncryptID != "" || len(f.Keyring.IDs()) == 1 {
		return nil, err
	}

	ids := finding.Names(f.Keyring.IDs())
	if !automatic {
		return nil, fmt.Errorf("the run has the vault IDs %s. Choose one with vault_id", ids)
	}

	return []finding.Finding{{
		Code: VaultIDAssumed, Severity: finding.Warning, Object: path,
		Message: fmt.Sprintf("it is encrypted for the vault ID %s, the first of %s", secret.ID, ids),
		Remedy:  "If that is the wrong one, run ansible-vault rekey before you commit it. To choose, set vault_id.",
	}}, nil
}
