package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A package may import from its own layer and from those before it.
const (
	basics = iota
	clients
	work
	contract
	wiring
	// The lab judges the product, so the two share no code.
	lab
)

var layers = map[int][]string{
	basics:   {"internal/atomicfile", "internal/finding", "internal/home", "internal/progress", "internal/version"},
	clients:  {"internal/kube", "internal/talos"},
	contract: {"internal/ansible", "internal/docgen"},
	wiring:   {"internal/modules", "cmd/daytwo-talos"},
	lab:      {"internal/lab", "internal/labtest", "cmd/talos-lab"},
}

func layerOf(path string) int {
	for layer, folders := range layers {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }) {
			return layer
		}
	}

	return work
}

func mayImport(file, imported string) bool {
	switch from, to := layerOf(file), layerOf(imported); {
	case from == lab:
		return to == lab
	case strings.HasSuffix(file, "_test.go"):
		return true
	case from == contract:
		return to == contract || to == basics
	default:
		return to <= from
	}
}

func TestImportsPointOneWay(t *testing.T) {
	source, judged := os.DirFS(".."), 0

	for _, root := range []string{"cmd", "internal"} {
		require.NoError(t, fs.WalkDir(source, root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") {
				return err
			}

			file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}

			for _, spec := range file.Imports {
				if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "daytwo.talos/"); ours {
					judged++

					assert.True(t, mayImport(path, imported), "%s may not import %s", path, imported)
				}
			}

			return nil
		}))
	}

	assert.NotZero(t, judged)
}

func TestEachWrongDirectionIsRefused(t *testing.T) {
	for file, imported := range map[string]string{
		"internal/finding/code.go":         "internal/kube",
		"internal/talos/node.go":           "internal/cluster",
		"internal/drain/drain.go":          "internal/ansible",
		"internal/kubenode/node.go":        "internal/modules",
		"internal/ansible/run.go":          "internal/drain",
		"internal/modules/talos_info.go":   "internal/lab/release",
		"internal/lab/audit/audit_test.go": "internal/version",
		"cmd/talos-lab/up.go":              "internal/finding",
	} {
		assert.False(t, mayImport(file, imported), "%s imports %s", file, imported)
	}
}
