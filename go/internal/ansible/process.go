package ansible

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// Main is the whole life of a module's process, and returns its exit code.
// The command line is [module] [arguments-file]; without a file, stdin is read.
func Main(modules Registry, version string, argv []string) int {
	runner := Runner{Modules: modules, Version: version, Program: argv[0]}

	args := argv[1:]
	if len(args) > 0 && modules[args[0]].Name != "" {
		runner.Program, args = args[0], args[1:]
	}

	input, err := readInput(args)
	if err != nil {
		return emit(os.Stdout, failedResult(finding.Failf(finding.InvalidArgument, "cannot read the arguments: %w", err)))
	}

	stdout, stderr, err := claimStreams()
	if err != nil {
		return emit(os.Stdout, failedResult(err))
	}

	// Later signals are caught as well: one Ctrl-C arrives twice, from the terminal and from the action plugin.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	runner.Progress = stderr

	return emit(stdout, runner.Run(ctx, input))
}

func readInput(args []string) ([]byte, error) {
	switch len(args) {
	case 0:
		data, err := text.Read(os.Stdin, text.Arguments)
		if err != nil {
			return nil, fmt.Errorf("stdin %w", err)
		}

		return data, nil
	case 1:
		file, err := text.ReadFile(args[0], text.Arguments)

		return file.Text, err
	default:
		return nil, errors.New("give one file of JSON, or JSON on stdin")
	}
}

func emit(stdout io.Writer, result map[string]any) int {
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)

	if err := encoder.Encode(result); err != nil || result["failed"] == true {
		return 1
	}

	return 0
}

// claimStreams moves stdout and stderr to private descriptors and points the usual ones at
// /dev/null, so that no library or child process can corrupt the result or log a secret.
// It also spares us SIGPIPE, which kills a Go program only on descriptors 1 and 2.
func claimStreams() (stdout, stderr *os.File, err error) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	defer null.Close()

	if stderr, err = claim(os.Stderr, null); err != nil {
		return nil, nil, err
	}

	if err = debug.SetCrashOutput(stderr, debug.CrashOptions{}); err != nil {
		return nil, nil, err
	}

	stdout, err = claim(os.Stdout, null)

	return stdout, stderr, err
}

func claim(stream, null *os.File) (*os.File, error) {
	private, err := unix.FcntlInt(stream.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.Dup2(int(null.Fd()), int(stream.Fd()))
	}

	if err != nil {
		return nil, fmt.Errorf("cannot take over %s: %w", stream.Name(), err)
	}

	return os.NewFile(uintptr(private), stream.Name()), nil
}

var errOrphaned = errors.New("the Ansible process is gone")

// cancelWhenOrphaned stops the work if the action plugin was killed before it could pass a signal on.
func cancelWhenOrphaned(ctx context.Context, cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()

	for parent := os.Getppid(); parent == os.Getppid(); {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}

	cancel(errOrphaned)
}
