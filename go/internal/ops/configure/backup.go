package configure

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/config/document"
)

// backUp writes the configs that a node holds, each as a file that can be applied again.
func backUp(dir string, plan *Plan, outcome *Outcome) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("backup_dir cannot be made, so the config of %s was not changed: %w", plan.Node, err)
	}

	stem := filepath.Join(dir, filepath.Base(plan.Node)+"-"+time.Now().UTC().Format("20060102T150405.000Z"))

	previous := plan.Current.Active
	if plan.Current.OnTrial {
		previous = plan.Current.Next()
	}

	if outcome.BackupFile, err = save(stem+".yaml", previous); err == nil && plan.Current.Staged() {
		outcome.StagedBackupFile, err = save(stem+"-staged.yaml", plan.Current.Saved)
	}

	return err
}

func save(path string, config *document.Config) (string, error) {
	text, err := config.Bytes()
	if err == nil {
		err = atomicfile.Write(path, text)
	}

	if err != nil {
		return "", err
	}

	return path, nil
}
