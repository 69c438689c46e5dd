package snapshot_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/snapshot"
)

func FuzzManifest(f *testing.F) {
	const secret = "Zq8hunter2Zq8"

	whole := sealed(database(f, "ca"))
	path, digest := write(f, whole), fmt.Sprintf("%x", sha256.Sum256(whole))

	for _, seed := range []string{
		`{"format":1,"cluster":{"name":"shop","id":"id-1"},"revision":7,"time":"2026-01-02T03:04:05Z","sha256":"DIGEST","size":1}`,
		`{"format":1,"sha256":"DIGEST"}`, `{"format":2,"cluster":[]}`, `{"format":1,"time":"SECRET"}`, "token: SECRET",
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		text = strings.NewReplacer("DIGEST", digest, "SECRET", secret).Replace(text)
		require.NoError(t, os.WriteFile(snapshot.ManifestPath(path), []byte(text), 0o600))

		file, err := snapshot.Verify(path, false)
		if err != nil {
			require.ErrorContains(t, err, "use the newer release", "no other manifest makes a good snapshot useless")
			require.NotContains(t, err.Error(), secret)

			return
		}

		require.NotContains(t, file.ManifestProblem, secret)
		require.NotEqual(t, file.Manifest == nil, file.ManifestProblem == "", "a manifest is used, or its problem is told")

		if len(finding.Blockers(file.BelongsTo(ours, nil))) == 0 {
			require.Equal(t, digest, file.Manifest.SHA256)
			require.True(t, file.Manifest.Cluster.Same(ours))
		}
	})
}
