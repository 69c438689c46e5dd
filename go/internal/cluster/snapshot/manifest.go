package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/cluster"
)

const manifestFormat = 1

// Manifest describes a snapshot, from a file beside it.
type Manifest struct {
	Format      int              `json:"format" doc:"The version of the manifest's layout."`
	Cluster     cluster.Identity `json:"cluster" doc:"The cluster that it is of."`
	Revision    int64            `json:"revision" doc:"The last etcd revision that it holds."`
	Time        time.Time        `json:"time" doc:"When it was taken, in UTC."`
	SHA256      string           `json:"sha256" doc:"The digest of the whole file, as C(sha256sum) prints it."`
	Size        int64            `json:"size" doc:"Its size, in bytes."`
	Node        string           `json:"node" doc:"The node that it was taken from."`
	EtcdVersion string           `json:"etcd_version" doc:"That node's etcd version."`
}

// ManifestPath is where a snapshot's manifest is kept.
func ManifestPath(snapshot string) string { return snapshot + ".json" }

var errNewerManifest = errors.New("use the newer release")

func readManifest(snapshot string) (Manifest, error) {
	path := ManifestPath(snapshot)

	file, err := text.ReadFile(path, text.Manifest)
	if err != nil {
		return Manifest{}, err
	}

	var manifest Manifest

	// A field of a later format may fail to decode, and the format is filled in all the same.
	switch err := json.Unmarshal(file.Text, &manifest); {
	case manifest.Format > manifestFormat:
		return Manifest{}, fmt.Errorf("%s has format %d, and this release reads %d: %w", path, manifest.Format, manifestFormat, errNewerManifest)
	case err != nil, manifest.Format < 1:
		return Manifest{}, fmt.Errorf("%s is not a snapshot manifest", path)
	default:
		return manifest, nil
	}
}
