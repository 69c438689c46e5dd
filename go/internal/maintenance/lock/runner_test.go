package lock

import (
	"os/user"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheHolderIsNamedByAccountOrByJob(t *testing.T) {
	account, err := user.Current()
	require.NoError(t, err)

	for _, name := range []string{"AWX_USER_NAME", "SUDO_USER", "USER", "LOGNAME", "JOB_ID"} {
		t.Setenv(name, "")
	}

	assert.Regexp(t, "^"+account.Username+` on \S+$`, runBy())

	t.Setenv("USER", "root")
	t.Setenv("SUDO_USER", "ada")
	assert.Regexp(t, `^ada on \S+$`, runBy())

	t.Setenv("AWX_USER_NAME", "grace")
	t.Setenv("JOB_ID", "42")
	assert.Regexp(t, `^grace on \S+ \(job 42\)$`, runBy())
}
