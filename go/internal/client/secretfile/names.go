package secretfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"daytwo.talos/internal/base/finding"
)

const (
	secretsName     = "secrets.yaml"
	sopsSecretsName = "secrets.sops.yaml"
)

// SecretsNames lists what a cluster folder's bundle may be called. talsecret is talhelper's name for it.
func SecretsNames() []string {
	return []string{
		secretsName, "secrets.yml", sopsSecretsName, "secrets.sops.yml",
		"talsecret.yaml", "talsecret.yml", "talsecret.sops.yaml", "talsecret.sops.yml",
	}
}

// FindSecrets returns the path of the bundle in a cluster folder, or "" if there is none.
// Several are an error, since they may be of different clusters.
func FindSecrets(dir string) (string, error) {
	var found []string

	for _, name := range SecretsNames() {
		// A broken link counts, so that its missing target does not pass for a new cluster.
		switch _, err := os.Lstat(filepath.Join(dir, name)); {
		case err == nil:
			found = append(found, name)
		case errors.Is(err, syscall.ENOTDIR):
			return "", finding.Failf(finding.InvalidArgument, "%s is not a folder", dir)
		case !errors.Is(err, fs.ErrNotExist):
			return "", finding.Failf(finding.InvalidArgument, "cannot look for the secrets: %w", err)
		}
	}

	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return filepath.Join(dir, found[0]), nil
	default:
		return "", finding.Failf(finding.InvalidArgument, "%s has several files of secrets: %s. Keep one, and move the others away", dir, finding.Names(found))
	}
}

// NewSecretsPath is where a folder's new bundle goes: secrets.yaml, unless .sops.yaml covers only names such as
// secrets.sops.yaml, as is common. Choose reports a .sops.yaml that cannot be read.
func (f Files) NewSecretsPath(dir string, wanted Encryption) string {
	if wanted != Plain && wanted != Vault {
		for _, name := range []string{secretsName, sopsSecretsName} {
			if rule, _ := f.ruleFor(filepath.Join(dir, name)); rule != nil {
				return filepath.Join(dir, name)
			}
		}
	}

	return filepath.Join(dir, secretsName)
}
