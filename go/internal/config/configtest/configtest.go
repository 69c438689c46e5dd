// Package configtest builds machine configs for tests.
package configtest

import (
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// Load reads a config from text.
func Load(t require.TestingT, text string) *document.Config {
	loaded, err := document.Load(document.Source{Name: "config.yaml", Data: []byte(text)})
	require.NoError(t, err)

	return loaded
}

// Text writes a config.
func Text(t require.TestingT, config *document.Config) string {
	text, err := config.Bytes()
	require.NoError(t, err)

	return string(text)
}

// Patches reads patches from text.
func Patches(t require.TestingT, texts ...string) []patch.Patch {
	patches := make([]patch.Patch, len(texts))

	for i, text := range texts {
		var err error

		patches[i], err = patch.Load(document.Source{Name: "patch.yaml", Data: []byte(text)})
		require.NoError(t, err)
	}

	return patches
}

// Patched applies patches that are given as text.
func Patched(t require.TestingT, config *document.Config, texts ...string) *document.Config {
	result, err := patch.Apply(config, Patches(t, texts...))
	require.NoError(t, err)

	return result.Config
}

// Generated is a control plane config as `talosctl gen config` makes it, with one document.
func Generated(t require.TestingT) string {
	text, err := generated()
	require.NoError(t, err)

	return text
}

var generated = sync.OnceValues(func() (string, error) {
	input, err := generate.NewInput("demo", "https://192.0.2.1:6443", "1.33.0",
		generate.WithVersionContract(config.TalosVersion1_11), generate.WithInstallDisk("/dev/sda"))
	if err != nil {
		return "", err
	}

	made, err := input.Config(machine.TypeControlPlane)
	if err != nil {
		return "", err
	}

	return made.EncodeString(encoder.WithComments(encoder.CommentsDisabled))
})
