package labtest

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// runLimit stops a program that hangs, so that its output is seen before the test binary's own timeout.
const runLimit = 10 * time.Minute

// Output is what a program left behind.
type Output struct {
	Stdout string
	Stderr string
	// Code is the exit code, or -1 after a signal.
	Code int
}

// String gives both streams.
func (o Output) String() string { return o.Stdout + o.Stderr }

// Process is a running program, in a process group of its own that ends with the test.
type Process struct {
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	done           chan struct{}
}

// StartProcess starts a program with an empty home, and without the caller's credentials. env holds NAME=value.
func StartProcess(t testing.TB, env []string, name string, args ...string) *Process {
	t.Helper()
	home := t.TempDir()
	p := &Process{cmd: exec.Command(name, args...), done: make(chan struct{})}
	p.cmd.Dir = home
	p.cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), isCredential), []string{"HOME=" + home}, env)
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.WaitDelay = 10 * time.Second
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait reports the exit code
		close(p.done)
	}()
	t.Cleanup(p.Kill)
	return p
}

func isCredential(variable string) bool {
	return slices.ContainsFunc([]string{"TALOSCONFIG=", "TALOS_HOME=", "KUBECONFIG=", "KUBERNETES_SERVICE_", "K8S_AUTH_", "OMNI_", "SIDERO"},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// Signal sends a signal to the program alone.
func (p *Process) Signal(t testing.TB, signal os.Signal) {
	t.Helper()
	require.NoError(t, p.cmd.Process.Signal(signal), p.Output())
}

// Kill sends SIGKILL to the whole process group, and waits for the program to end.
func (p *Process) Kill() {
	if p.Running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // it may have ended meanwhile
	}
	<-p.done
}

// Running says whether the program has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Output returns both streams so far.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// WaitOutput waits until the program has printed text, and fails the test if it ends first.
func (p *Process) WaitOutput(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "the output "+text, func() bool { return !p.Running() || strings.Contains(p.Output(), text) })
	require.Contains(t, p.Output(), text)
}

// Wait waits for the program to end.
func (p *Process) Wait(t testing.TB) Output {
	t.Helper()
	select {
	case <-p.done:
	case <-time.After(runLimit):
		require.FailNow(t, p.cmd.Path+" did not end", p.Output())
	}
	return Output{Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: p.cmd.ProcessState.ExitCode()}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
