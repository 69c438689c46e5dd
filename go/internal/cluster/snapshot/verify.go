package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
)

// File is a snapshot on disk that has been verified.
type File struct {
	Contents

	Path   string
	SHA256 string
	// Bare is set for a copied database file, which has no digest at its end.
	Bare bool
	// Manifest is nil unless there is one that describes this very file.
	Manifest *Manifest
	// ManifestProblem is why a manifest that exists was not used.
	ManifestProblem string
}

// Verify reads a whole snapshot. With allowBare it also takes a copy of a member's database file.
func Verify(path string, allowBare bool) (*File, error) {
	digest, err := digestFile(path)
	if err != nil {
		return nil, finding.Failf(finding.InvalidArgument, "the snapshot cannot be read: %w", err)
	}

	file := &File{Path: path, Bare: allowBare && digest.Size()%sector == 0}

	if file.SHA256, err = digest.Finish(); err == nil || file.Bare {
		file.Contents, err = readContents(path)
	}

	if err != nil {
		return nil, fmt.Errorf("%s cannot be restored: %w", path, err)
	}

	switch manifest, err := readManifest(path); {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, errNewerManifest):
		return nil, finding.Failf(finding.InvalidArgument, "%w", err)
	case err != nil:
		file.ManifestProblem = err.Error()
	case manifest.SHA256 != file.SHA256:
		file.ManifestProblem = ManifestPath(path) + " describes another snapshot"
	default:
		file.Manifest = &manifest
	}

	return file, nil
}

// BelongsTo judges whether the snapshot is of a cluster, by its manifest and by
// the Kubernetes CA inside it. The second works for talosctl's snapshots too.
func (f *File) BelongsTo(identity cluster.Identity, authorities [][]byte) []finding.Finding {
	var findings []finding.Finding

	if f.ManifestProblem != "" {
		findings = append(findings, finding.Finding{Code: ManifestIgnored, Severity: finding.Warning, Object: f.Path, Message: f.ManifestProblem + "."})
	}

	comparable := len(f.Authorities) > 0 && len(authorities) > 0
	sharesCA := slices.ContainsFunc(f.Authorities, func(inside []byte) bool {
		return slices.ContainsFunc(authorities, func(ours []byte) bool { return bytes.Equal(inside, ours) })
	})
	verdict := finding.Finding{Code: Foreign, Severity: finding.Blocker, Object: f.Path}

	switch {
	case f.Manifest != nil && f.Manifest.Cluster.Same(identity), f.Manifest == nil && sharesCA:
		return findings
	case f.Manifest != nil:
		verdict.Final = comparable && !sharesCA
		verdict.Message = fmt.Sprintf("it is of the cluster %s (ID %s), and this is %s (ID %s).",
			f.Manifest.Cluster.Name, f.Manifest.Cluster.ID, identity.Name, identity.ID)
		verdict.Remedy = "Choose a snapshot of this cluster, or check the talosconfig."
	case comparable:
		verdict.Message = fmt.Sprintf("the Kubernetes CA inside it is not that of %s.", identity.Name)
		verdict.Remedy = "Choose a snapshot of this cluster. Only if its CA was rotated since then, accept: [snapshot_foreign]."
	default:
		verdict.Code, verdict.Message = Unidentified, "it has no manifest, and no Kubernetes CA could be compared."
		verdict.Remedy = "If you are sure that it is this cluster's, accept: [snapshot_unidentified]."
	}

	return append(findings, verdict)
}

// intact reports whether a file is still the snapshot that its manifest describes.
func intact(path string, manifest Manifest) bool {
	digest, err := digestFile(path)
	if err != nil {
		return false
	}

	sum, err := digest.Finish()

	return err == nil && sum == manifest.SHA256
}
