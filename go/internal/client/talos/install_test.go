package talos

import (
	"io"
	"strings"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// installerStream sends text as output and numbers as exit codes, and then ends.
type installerStream struct {
	messages []any
	end      error
}

func (s *installerStream) Recv() (*machine.LifecycleServiceUpgradeResponse, error) {
	if len(s.messages) == 0 {
		return nil, s.end
	}

	progress := &machine.LifecycleServiceInstallProgress{}

	switch message := s.messages[0].(type) {
	case string:
		progress.Response = &machine.LifecycleServiceInstallProgress_Message{Message: message}
	case int32:
		progress.Response = &machine.LifecycleServiceInstallProgress_ExitCode{ExitCode: message}
	}

	s.messages = s.messages[1:]

	return &machine.LifecycleServiceUpgradeResponse{Progress: progress}, nil
}

func TestOnlyTheExitCodeTellsHowAnInstallEnded(t *testing.T) {
	require.NoError(t, awaitExit(&installerStream{[]any{"done\n", int32(0)}, io.EOF}))
	require.NoError(t, awaitExit(&installerStream{[]any{int32(0)}, io.ErrUnexpectedEOF}), "the stream broke after the code")
	require.ErrorIs(t, awaitExit(&installerStream{[]any{"done\n"}, io.EOF}), ErrReplyLost)
	require.ErrorIs(t, awaitExit(&installerStream{[]any{"done\n"}, io.ErrUnexpectedEOF}), io.ErrUnexpectedEOF)

	var failure *InstallError

	require.ErrorAs(t, awaitExit(&installerStream{[]any{strings.Repeat("x", 5000), "y\ncopying\nno sp", "ace\n", int32(6)}, io.EOF}), &failure)
	assert.Equal(t, 6, failure.ExitCode)
	assert.Equal(t, "copying\nno space", failure.Output)
}

func TestTheLogTellsOfTheLatestInstall(t *testing.T) {
	const (
		startA    = "2026/01/02 03:04:05.1 starting upgrade: installer_image=registry.example/a:v1, disk=/dev/sda\n"
		startB    = "2026/01/02 03:04:05.1 starting upgrade: installer_image=registry.example/b:v1, disk=/dev/sda\n"
		succeeded = "2026/01/02 03:04:09.1 upgrade completed successfully: exit_code=0\n"
		failed    = "2026/01/02 03:04:09.1 upgrade failed: exit_code=7\n"
	)

	for log, want := range map[string]InstallState{
		"":                          {},
		succeeded:                   {},
		startA:                      {Image: "registry.example/a:v1"},
		startA + succeeded:          {Image: "registry.example/a:v1", Ended: true},
		startA + failed:             {Image: "registry.example/a:v1", Ended: true, ExitCode: 7},
		startA + succeeded + startB: {Image: "registry.example/b:v1"},
	} {
		state := parseInstallLog(log)
		assert.Equal(t, want, state, log)
		assert.Equal(t, log == startA+succeeded, state.Installed("registry.example/a:v1"), log)
	}
}

func TestTheStructuredLogOfTalos114TellsOfTheLatestInstall(t *testing.T) {
	const image = "registry.example:5000/installer:v1.14.1@sha256:ab"

	// This is how machined sets up the logger of LifecycleService.
	config := zap.NewDevelopmentEncoderConfig()
	config.ConsoleSeparator, config.EncodeLevel = " ", zapcore.CapitalColorLevelEncoder

	var log strings.Builder

	logger := zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(config), zapcore.AddSync(&log), zapcore.DebugLevel)).
		With(zap.String("component", "machined"), zap.String("service", "lifecycle"))
	start := func() {
		logger.Info("starting upgrade", zap.String("installer_image", image), zap.String("disk", "/dev/sda"))
	}

	start()
	logger.Info("upgrade progress", zap.String("message", `upgrade completed {"exit_code": 0}`))
	assert.Equal(t, InstallState{Image: image}, parseInstallLog(log.String()))

	logger.Warn("upgrade failed", zap.Int32("exit_code", 7))
	assert.Equal(t, InstallState{Image: image, Ended: true, ExitCode: 7}, parseInstallLog(log.String()))

	start()
	logger.Info("upgrade completed", zap.Int32("exit_code", 0))
	assert.True(t, parseInstallLog(log.String()).Installed(image))
}
