package converge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/kubeconfig"
	"daytwo.talos/internal/config/folder"
)

// AccessNotWritten is only a warning, since no run needs those files.
var AccessNotWritten = finding.Define("access_not_written", "The talosconfig and kubeconfig in the folder's access/ could not be written.")

const (
	accessLifetime    = 365 * 24 * time.Hour
	accessRenewBefore = 30 * 24 * time.Hour
)

func (o Options) makeAccessDir() error {
	dir := filepath.Join(o.Folder.Dir, folder.AccessDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}

	_, err := atomicfile.Ensure(filepath.Join(dir, ".gitignore"), []byte("*\n"), false)

	return err
}

// WriteAccess keeps a talosconfig and a kubeconfig in the folder, for people. That is no change to the cluster.
func WriteAccess(ctx context.Context, client *talos.Client, tracker *progress.Tracker, opts Options) {
	err := opts.makeAccessDir()
	if err == nil {
		err = errors.Join(opts.writeTalosconfig(), opts.writeKubeconfig(ctx, client))
	}

	if err != nil {
		tracker.Report(finding.Finding{Code: AccessNotWritten, Severity: finding.Warning, Object: folder.AccessDir, Message: err.Error() + "."})
	}
}

func (o Options) writeTalosconfig() error {
	path := filepath.Join(o.Folder.Dir, folder.AccessDir, "talosconfig")

	if old, err := talos.Connect(talos.Options{Path: path}); err == nil {
		certificate := old.Certificate()
		if certificate != nil && o.Secrets.Issued(certificate) && time.Until(certificate.NotAfter) > accessRenewBefore && sameHosts(old.Endpoints(), o.Folder.Endpoints()) {
			return nil
		}
	}

	text, err := o.Secrets.Talosconfig(o.Folder.Name, o.Folder.Endpoints(), accessLifetime)
	if err != nil {
		return err
	}

	return atomicfile.Write(path, text)
}

func sameHosts(endpoints, addresses []string) bool {
	return slices.EqualFunc(endpoints, addresses, func(endpoint, host string) bool {
		parsed, _ := address.ParseNode(endpoint)

		return parsed == host
	})
}

func (o Options) writeKubeconfig(ctx context.Context, client *talos.Client) error {
	path := filepath.Join(o.Folder.Dir, folder.AccessDir, "kubeconfig")

	issued, err := kubeconfig.Issue(ctx, client, nil)
	if err != nil {
		return err
	}

	old, _ := os.ReadFile(path) // One that cannot be read is replaced.

	file, err := kubeconfig.Update(old, issued, kubeconfig.Options{RenewBefore: accessRenewBefore, Now: time.Now()})
	if err != nil {
		return err
	}

	_, err = atomicfile.Ensure(path, file.Data, false)

	return err
}
