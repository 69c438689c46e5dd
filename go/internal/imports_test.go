package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// groups are the product's, from the bottom up.
var groups = []string{"base", "client", "config", "k8s", "cluster", "maintenance", "ops", "ansible"}

// composites are the operations that are made of others.
var composites = []string{"ops/adopt", "ops/converge", "ops/route", "ops/replacement", "ops/rotate"}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

func isLab(pkg string) bool { return within(pkg, "lab", "labtest", "cmd/talos-lab") }

// rank is the position of a package's group, or -1 if it has none.
func rank(pkg string) int {
	if pkg == "cmd/daytwo-talos" {
		return len(groups)
	}

	return slices.IndexFunc(groups, func(group string) bool { return within(pkg, group) })
}

func mayImport(pkg, imported string) bool {
	switch {
	case isLab(pkg) || isLab(imported):
		return isLab(pkg) && isLab(imported)
	case within(imported, "ansible/modules"):
		return within(pkg, "cmd", "ansible/modules")
	case within(pkg, "ansible") && !within(pkg, "ansible/modules"):
		return within(imported, "base", "ansible")
	case within(pkg, "config"):
		return within(imported, "base", "config")
	case within(pkg, "k8s") && within(imported, "client/talos", "config"):
		return false
	case within(pkg, "ops") && within(imported, "ops"):
		return within(pkg, composites...) || within(imported, pkg)
	default:
		return rank(imported) >= 0 && rank(imported) <= rank(pkg)
	}
}

// eachSource visits the Go files that are not tests, with their package's path below internal.
func eachSource(t *testing.T, visit func(file, pkg string, text []byte)) {
	t.Helper()

	source, visited := os.DirFS(".."), 0

	for _, root := range []string{"cmd", "internal"} {
		require.NoError(t, fs.WalkDir(source, root, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
				return err
			}

			text, err := fs.ReadFile(source, file)
			visit(file, strings.TrimPrefix(path.Dir(file), "internal/"), text)
			visited++

			return err
		}))
	}

	require.NotZero(t, visited)
}

func TestEveryPackageHasAGroupAndImportsPointOneWay(t *testing.T) {
	eachSource(t, func(file, pkg string, text []byte) {
		assert.True(t, isLab(pkg) || rank(pkg) >= 0, "%s is in none of the groups %v", file, groups)

		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
		require.NoError(t, err)

		for _, spec := range parsed.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "daytwo.talos/internal/"); ours {
				assert.True(t, mayImport(pkg, imported), "%s may not import %s", file, imported)
			}
		}
	})
}

func TestOnlyTheTalosClientCallsTheMachineAPI(t *testing.T) {
	var callers []string

	eachSource(t, func(file, pkg string, text []byte) {
		if !isLab(pkg) && pkg != "client/talos" && strings.Contains(string(text), "MachineClient.") {
			callers = append(callers, file)
		}
	})

	assert.Empty(t, callers)
}

func TestEachWrongDirectionIsRefused(t *testing.T) {
	for pkg, imported := range map[string]string{
		"base/finding":    "client/kube",
		"client/talos":    "cluster",
		"config/patch":    "client/talos",
		"k8s/drain":       "client/talos",
		"k8s/forecast":    "config/document",
		"cluster/etcd":    "maintenance/lock",
		"ops/upgrade":     "ops/removal",
		"ops/route":       "ansible",
		"ansible":         "k8s/drain",
		"ansible/docgen":  "ansible/modules",
		"ansible/modules": "lab/release",
		"lab/audit":       "base/version",
		"maintenance":     "stray",
		"stray":           "base/finding",
	} {
		assert.False(t, mayImport(pkg, imported), "%s imports %s", pkg, imported)
	}
}
