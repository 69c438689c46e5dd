package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
)

const extension = ".snapshot"

var (
	unsafeInName  = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	generatedName = regexp.MustCompile(`^etcd-.*-\d{8}T\d{6}\.\d{3}Z\.snapshot$`)
)

// Name is the file name of a snapshot in a folder of backups. Only files named so are ever pruned.
func Name(clusterName string, taken time.Time) string {
	return fmt.Sprintf("etcd-%s-%s%s", unsafeInName.ReplaceAllString(clusterName, "_"), taken.UTC().Format("20060102T150405.000Z"), extension)
}

// Stored is a snapshot with its manifest.
type Stored struct {
	Path     string
	Manifest Manifest
}

// List finds a cluster's backups in a folder, newest first.
func List(folder string, identity cluster.Identity) ([]Stored, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, finding.Failf(WriteFailed, "%w", err)
	}

	var stored []Stored

	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); generatedName.MatchString(entry.Name()) {
			stored = append(stored, storedAt(path, identity)...)
		}
	}

	slices.SortFunc(stored, func(a, b Stored) int {
		return cmp.Or(b.Manifest.Time.Compare(a.Manifest.Time), cmp.Compare(b.Path, a.Path))
	})

	return stored, nil
}

func storedAt(path string, identity cluster.Identity) []Stored {
	if manifest, err := readManifest(path); err == nil && manifest.Cluster.Same(identity) {
		return []Stored{{Path: path, Manifest: manifest}}
	}

	return nil
}

// Retention says which backups stay. One stays if either rule keeps it, and the zero value keeps all.
type Retention struct {
	// Count is how many good ones to keep.
	Count int
	// Age keeps all that are younger.
	Age time.Duration
}

// Expired picks what to delete from the backups before the current one, which
// is known to be good and always stays. They are given newest first. A damaged
// one does not count toward those kept, and is listed so that it can be reported.
func (r Retention) Expired(earlier []Stored, now time.Time, good func(Stored) bool) (expired, damaged []Stored) {
	if r == (Retention{}) {
		return nil, nil
	}

	kept := 1

	for _, stored := range earlier {
		switch {
		case kept < r.Count && good(stored):
			kept++
		case kept < r.Count:
			damaged = append(damaged, stored)
		case r.Age == 0 || now.Sub(stored.Manifest.Time) > r.Age:
			expired = append(expired, stored)
		}
	}

	return expired, damaged
}

// Intact reads the whole file, and reports whether it is still what its manifest describes.
func (s Stored) Intact() bool { return intact(s.Path, s.Manifest) }

// remove takes the snapshot first: without its manifest it would never be pruned.
func (s Stored) remove() error {
	for _, path := range []string{s.Path, ManifestPath(s.Path)} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return finding.Failf(WriteFailed, "the new snapshot is stored, but an old one cannot be deleted: %w", err)
		}
	}

	return nil
}
