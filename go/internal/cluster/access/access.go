// Package access keeps a talosconfig and a kubeconfig in a cluster folder, for people.
package access

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/kubeconfig"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/secrets"
)

const (
	lifetime    = 365 * 24 * time.Hour
	renewBefore = 30 * 24 * time.Hour
)

// Files says whose credentials they are.
type Files struct {
	// Dir is the cluster folder.
	Dir, Name string
	Endpoints []string
	Secrets   *secrets.Bundle
	// AlsoTrusted is a second Talos CA, during a rotation.
	AlsoTrusted []byte
	// Renew replaces a kubeconfig that looks good, for when its CA is about to be dropped.
	Renew bool
}

// Path is where a folder has one of the files.
func Path(dir, name string) string { return filepath.Join(dir, folder.AccessDir, name) }

// MakeDir makes the place for the files, and keeps Git out of it.
func MakeDir(dir string) error {
	if err := os.MkdirAll(Path(dir, ""), 0o700); err != nil {
		return err
	}

	_, err := atomicfile.Ensure(Path(dir, ".gitignore"), []byte("*\n"), false)

	return err
}

// Write leaves a file alone that is still good.
func (f Files) Write(ctx context.Context, client *talos.Client) error {
	if err := MakeDir(f.Dir); err != nil {
		return err
	}

	return errors.Join(f.writeTalosconfig(), f.writeKubeconfig(ctx, client))
}

func (f Files) writeTalosconfig() error {
	path := Path(f.Dir, "talosconfig")

	text, err := f.Secrets.Issue(secrets.Client{Name: f.Name, Endpoints: f.Endpoints, TTL: lifetime, AlsoTrusted: f.AlsoTrusted})
	if err != nil {
		return err
	}

	fresh, err := talos.Connect(talos.Options{Content: string(text)})
	if err != nil {
		return err
	}

	if old, err := talos.Connect(talos.Options{Path: path}); err == nil {
		certificate := old.Certificate()
		if certificate != nil && f.Secrets.Issued(certificate) && time.Until(certificate.NotAfter) > renewBefore &&
			old.Authority() == fresh.Authority() && slices.Equal(old.Endpoints(), fresh.Endpoints()) {
			return nil
		}
	}

	return atomicfile.Write(path, text)
}

func (f Files) writeKubeconfig(ctx context.Context, client *talos.Client) error {
	path := Path(f.Dir, "kubeconfig")

	issued, err := kubeconfig.Issue(ctx, client, nil)
	if err != nil {
		return err
	}

	var old []byte
	if !f.Renew {
		old, _ = os.ReadFile(path) // One that cannot be read is replaced.
	}

	file, err := kubeconfig.Update(old, issued, kubeconfig.Options{RenewBefore: renewBefore, Now: time.Now()})
	if err != nil {
		return err
	}

	_, err = atomicfile.Ensure(path, file.Data, false)

	return err
}
