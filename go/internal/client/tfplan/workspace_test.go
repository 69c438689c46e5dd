package tfplan_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/tfplan"
)

const userData = "MARKER-USER-DATA"

// Its input is not marked as sensitive, as a provider's user data often is not.
const machine = `
resource "terraform_data" "vm" {
  input = "` + userData + `"

  provisioner "local-exec" {
    command = "echo ${self.input}; eval \"$ON_CREATE\""
  }
}
`

// workspace is a folder for the real OpenTofu, whose apply runs a command from its environment.
func workspace(t *testing.T, source, onCreate string) (w tfplan.Workspace, plans func() []string) {
	t.Helper()

	dir, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600))

	w, err := tfplan.Workspace{
		Program: "tofu", Dir: dir, Env: append(os.Environ(), "ON_CREATE="+onCreate), Scope: tfplan.Scope{Replace: []string{"terraform_data.vm"}},
	}.Resolve()
	require.NoError(t, err)

	return w, func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "replace-node-*"))

		return found
	}
}

func TestAFailedApplyNamesItsPlaceAndShowsNoOutput(t *testing.T) {
	w, plans := workspace(t, machine, "touch ran; exit 3")

	saved, err := w.Plan(t.Context())
	require.NoError(t, err)
	require.Len(t, plans(), 1)

	info, err := os.Stat(plans()[0])
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	var said []string

	err = saved.Apply(t.Context(), func(line string) { said = append(said, line) })
	saved.Close()

	assert.Equal(t, tfplan.ProgramFailed, finding.Reason(err))
	assert.ErrorContains(t, err, "local-exec provisioner error in terraform_data.vm (main.tf, line 5)")
	assert.Contains(t, said, "terraform_data.vm: create begun")
	assert.NotContains(t, err.Error()+strings.Join(said, ""), userData)
	assert.FileExists(t, filepath.Join(w.Dir, "ran"), "the environment reaches the program")
	assert.Empty(t, plans())
}

func TestAFailedPlanQuotesNoSourceAndLeavesNoFolder(t *testing.T) {
	w, plans := workspace(t, `locals { a = tonumber("`+userData+`") }`, "")

	_, err := w.Plan(t.Context())
	require.ErrorContains(t, err, "(main.tf, line 1)")
	assert.NotContains(t, err.Error(), userData)
	assert.Empty(t, plans())
}

func TestAnInterruptedApplyGetsToSaveItsState(t *testing.T) {
	w, _ := workspace(t, machine, "exec sleep 600")

	saved, err := w.Plan(t.Context())
	require.NoError(t, err)

	defer saved.Close()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()

	require.ErrorIs(t, saved.Apply(ctx, func(string) { interrupt() }), context.Canceled)
	assert.NoFileExists(t, filepath.Join(w.Dir, ".terraform.tfstate.lock.info"), "a program that is killed leaves its lock behind")
}

func TestOnlyAbandonedPlansAreDeleted(t *testing.T) {
	w, plans := workspace(t, machine, "")

	saved, err := w.Plan(t.Context())
	require.NoError(t, err)

	defer saved.Close()

	inUse := plans()
	require.NoError(t, os.Mkdir(inUse[0]+"-of-a-killed-run", 0o700))

	w.DeleteAbandoned()
	assert.Equal(t, inUse, plans())
}

func TestAMistakeInTheWorkspaceIsNamed(t *testing.T) {
	scope := tfplan.Scope{Replace: []string{"terraform_data.vm"}}

	for option, w := range map[string]tfplan.Workspace{
		"terraform_dir":    {Program: "tofu", Dir: "workspace.go", Scope: scope},
		"terraform_binary": {Program: "./no-such-program", Dir: ".", Scope: scope},
	} {
		_, err := w.Resolve()
		require.ErrorContains(t, err, option)
		assert.Equal(t, finding.InvalidArgument, finding.Reason(err))
	}
}
