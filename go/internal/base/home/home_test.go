package home_test

import (
	"os/user"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/home"
)

func TestExpand(t *testing.T) {
	root, err := user.Lookup("root")
	require.NoError(t, err)

	t.Setenv("HOME", "/home/ops")

	for path, want := range map[string]string{
		"~": "/home/ops", "~/reports/": "/home/ops/reports/", "~root/config": root.HomeDir + "/config", "a/~/b": "a/~/b", "": "",
	} {
		expanded, err := home.Expand(path)
		require.NoError(t, err)
		assert.Equal(t, want, expanded)
	}

	_, err = home.Expand("~nobody-at-all/config")
	require.ErrorContains(t, err, "begins with ~nobody-at-all, but that home folder is not known")

	t.Setenv("HOME", "")

	_, err = home.Expand("~/config")
	assert.ErrorContains(t, err, "$HOME is not defined")
}
