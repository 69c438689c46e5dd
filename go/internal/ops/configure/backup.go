package configure

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/vault"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

// CheckBackupDir refuses a folder that could not be made or written to. It writes nothing.
func CheckBackupDir(dir string) error {
	if dir == "" {
		return nil
	}

	nearest := dir

	info, err := os.Stat(nearest)
	for errors.Is(err, os.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}

	const writeAndEnter = 0o3

	switch {
	case err != nil:
	case !info.IsDir():
		err = syscall.ENOTDIR
	default:
		err = syscall.Access(nearest, writeAndEnter)
	}

	if err != nil {
		return finding.Failf(finding.InvalidArgument, "backup_dir: %s cannot be written to: %w", dir, err)
	}

	return nil
}

// backUp writes the configs that a node holds, each as a file that can be applied again. With a password, they are encrypted.
func backUp(dir, node string, state machineconfig.State, password string) (active, staged string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", "", fmt.Errorf("backup_dir cannot be made: %w", err)
	}

	stem := filepath.Join(dir, filepath.Base(node)+"-"+time.Now().UTC().Format("20060102T150405.000Z"))

	previous := state.Active
	if state.OnTrial {
		previous = state.Next()
	}

	if active, err = save(stem+".yaml", previous, password); err == nil && state.Staged() {
		staged, err = save(stem+"-staged.yaml", state.Saved, password)
	}

	return active, staged, err
}

func save(path string, config *document.Config, password string) (string, error) {
	text, err := config.Bytes()
	if err == nil && password != "" {
		text, err = vault.Secret{Password: []byte(password)}.Encrypt(text)
	}

	if err == nil {
		err = atomicfile.Write(path, text)
	}

	if err != nil {
		return "", err
	}

	return path, nil
}

// keep saves configs that would otherwise be lost, and says how to get them. Where the operator
// named no folder, they did not ask for secrets on this disk, so the files are encrypted with a new password.
func keep(dir, node string, state machineconfig.State) (where string, err error) {
	var password string

	if dir == "" {
		if dir, err = os.MkdirTemp("", "rolling_config."); err != nil {
			return "", err
		}

		password = rand.Text()
	}

	active, staged, err := backUp(dir, node, state, password)
	if err != nil {
		return "", err
	}

	where = "It is kept in " + active
	if staged != "" {
		where += " and the staged one in " + staged
	}

	if password != "" {
		return where + " for ansible-vault, " + vault.TellPassword(password) + ".", nil
	}

	return where + " for talos_config.", nil
}
