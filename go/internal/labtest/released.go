package labtest

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// ReleasedPath is the path of a sample of what a release stored, such as "0.1.0/lease.json".
func ReleasedPath(sample string) string { return Path("go", "e2e", "released", "testdata", sample) }

// Released decodes such a sample from JSON.
func Released[T any](t testing.TB, sample string) *T {
	t.Helper()
	text, err := os.ReadFile(ReleasedPath(sample))
	require.NoError(t, err)
	value := new(T)
	require.NoError(t, json.Unmarshal(text, value), sample)
	return value
}
