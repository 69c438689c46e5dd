package tfplan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"daytwo.talos/internal/base/finding"
)

// stopTimeout is how long an interrupted program gets to save its state. A module is abandoned soon after.
const stopTimeout = 35 * time.Second

// run runs one command. Its stdout goes to stdout if that is given; all other output is only searched for safe facts.
func (w Workspace) run(ctx context.Context, arguments []string, stdout io.Writer, say func(string)) error {
	output := &outputFilter{say: say}

	command := exec.CommandContext(ctx, w.Program, append([]string{"-chdir=" + w.Dir}, arguments...)...) //nolint:gosec // The operator names the program.
	command.Env, command.Stdout, command.Stderr = w.Env, output, output
	command.SysProcAttr, command.WaitDelay = detached(), stopTimeout
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }

	if stdout != nil {
		command.Stdout = stdout
	}

	// Linux sends the signal for a parent's death when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err := command.Run()
	output.flush()

	switch name := w.Program + " " + arguments[0]; {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // The program succeeded, and left a process behind that holds its output.
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s was stopped: %w", name, ctx.Err())
	default:
		return finding.Failf(ProgramFailed, "%s failed (%s).%s\nIts output can hold secrets, so it is not shown. To see why, run it by hand in %s",
			name, err.Error(), output.causes(), w.Dir)
	}
}
