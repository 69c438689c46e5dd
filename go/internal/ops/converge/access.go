package converge

import (
	"context"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/access"
	"daytwo.talos/internal/config/folder"
)

// AccessNotWritten is only a warning, since no run needs those files.
var AccessNotWritten = finding.Define("access_not_written", "The talosconfig and kubeconfig in the folder's access/ could not be written.")

// WriteAccess keeps a talosconfig and a kubeconfig in the folder, for people. That is no change to the cluster.
func WriteAccess(ctx context.Context, client *talos.Client, tracker *progress.Tracker, opts Options) {
	files := access.Files{Dir: opts.Folder.Dir, Name: opts.Folder.Name, Endpoints: opts.Folder.Endpoints(), Secrets: opts.Secrets}

	if err := files.Write(ctx, client); err != nil {
		tracker.Report(finding.Finding{Code: AccessNotWritten, Severity: finding.Warning, Object: folder.AccessDir, Message: err.Error() + "."})
	}
}
