package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// prober has the collection's Python with the modules of ./probe.
func prober(t *testing.T, c core) user {
	t.Helper()

	return user{core: c, collections: once(t, "probe", func(dir string) {
		u := user{collections: dir}
		binary := u.collection("plugins", "bin", "daytwo-talos-"+platform)

		for _, folder := range []string{"plugin_utils", "modules"} {
			require.NoError(t, os.CopyFS(u.collection("plugins", folder), os.DirFS(labtest.Path("plugins", folder))))
		}

		write(t, u.collection("galaxy.yml"), read(t, labtest.Path("galaxy.yml")))
		tool(t, "go", "build", "-C", "go", "-ldflags", "-s -w -X main.version="+version(t), "-o", binary, "./e2e/install/probe")
		tool(t, binary, "--generate", u.collection())
	})}
}

func TestActionPluginPassesTasksOnFaithfully(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		u := prober(t, c)
		out := u.mustRun(t, "ansible-playbook", append(u.vaulted(t, "vaulted", "swordfish"), "-vvv", "-i", "no-ssh-here,", playbook("probe/arguments.yml"))...)

		assert.Contains(t, out.Stdout, "[no-ssh-here] probe has begun ********")
		assert.Equal(t, 1, strings.Count(out.Stdout, "probe has begun ********"), "no_log silences progress")

		for _, unwanted := range []string{"swordfish", "library noise", "WARNING"} {
			assert.NotContains(t, out.String(), unwanted)
		}
	})
}

// waiting is a playbook whose module waits, and has said so.
type waiting struct {
	*labtest.Process

	file   string
	module int
}

func startWaiting(t *testing.T, u user, args ...string) waiting {
	t.Helper()

	w := waiting{file: filepath.Join(t.TempDir(), "waiting")}
	w.Process = u.start(t, "ansible-playbook", append(args, "-e", "wait_file="+w.file, playbook("probe/wait.yml"))...)

	labtest.Eventually(t, "the module to start", func() bool {
		text, _ := os.ReadFile(w.file)
		w.module, _ = strconv.Atoi(string(text))

		return w.module != 0 || !w.Running()
	})
	require.NotZero(t, w.module, w.Output())
	t.Cleanup(func() { os.Remove(w.file) })

	return w
}

func (w waiting) requireCleanStop(t *testing.T) {
	t.Helper()
	labtest.Eventually(t, "the module to end", func() bool { return !alive(w.module) })
	require.FileExists(t, w.file+".cleaned", "the module had no time to clean up")
}

func processField(pid int, field string) string {
	out, _ := exec.Command("ps", "-o", field+"=", "-p", strconv.Itoa(pid)).Output() // ps fails for a process that is gone

	return strings.TrimSpace(string(out))
}

func alive(pid int) bool {
	state := processField(pid, "stat")

	return state != "" && state[0] != 'Z'
}

func parent(t *testing.T, pid int) int {
	t.Helper()

	parent, err := strconv.Atoi(processField(pid, "ppid"))
	require.NoError(t, err)
	require.Greater(t, parent, 1)

	return parent
}

func TestProgressShowsWhileTheModuleRuns(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		w := startWaiting(t, prober(t, c))
		w.WaitOutput(t, "probe has begun")
		require.True(t, alive(w.module))

		require.NoError(t, os.Remove(w.file))
		assert.Zero(t, w.Wait(t).Code, w.Output())
	})
}

func TestNoOrphanIsLeft(t *testing.T) {
	type family struct{ playbook, worker int }

	onEachCore(t, func(t *testing.T, c core) {
		for name, disturb := range map[string]func(family) error{
			"after Ctrl-C":                      func(f family) error { return syscall.Kill(-f.playbook, syscall.SIGINT) },
			"after SIGTERM to ansible-playbook": func(f family) error { return syscall.Kill(f.playbook, syscall.SIGTERM) },
			"after SIGKILL to ansible-playbook": func(f family) error { return syscall.Kill(f.playbook, syscall.SIGKILL) },
			"after SIGKILL to the worker":       func(f family) error { return syscall.Kill(f.worker, syscall.SIGKILL) },
		} {
			t.Run(name, func(t *testing.T) {
				w := startWaiting(t, prober(t, c))
				worker := parent(t, w.module)

				require.NoError(t, disturb(family{playbook: parent(t, worker), worker: worker}))
				w.requireCleanStop(t)
				labtest.Eventually(t, "the worker to end", func() bool { return !alive(worker) })
			})
		}

		t.Run("after the task's timeout", func(t *testing.T) {
			w := startWaiting(t, prober(t, c).with("ANSIBLE_TASK_TIMEOUT=5"))

			assert.NotZero(t, w.Wait(t).Code)
			assert.False(t, alive(w.module), "Ansible did not wait for the module")
			w.requireCleanStop(t)
		})
	})
}

func TestCtrlCSaysWhatIsLeftAndToRunAgain(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		w := startWaiting(t, prober(t, c))
		w.WaitOutput(t, "probe has begun")
		require.NoError(t, syscall.Kill(-parent(t, parent(t, w.module)), syscall.SIGINT))

		out := w.Wait(t)
		assert.Equal(t, 1, count(out, `Interrupted at "probe has begun". A node finishes`), out.String())
		assert.Equal(t, 1, count(out, "Run the same command again"))
	})
}

func TestSignalGivesOneCleanResult(t *testing.T) {
	binary := prober(t, newest).collection("plugins", "bin", "daytwo-talos-"+platform)

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			arguments := writeTemp(t, "args", `{"wait": %q, "_daytwo_progress": true}`, filepath.Join(t.TempDir(), "waiting"))
			module := labtest.ModuleRun{Process: labtest.StartProcess(t, nil, binary, "talos_probe", arguments)}
			module.WaitOutput(t, "probe has begun")
			module.Signal(t, signal)

			result := module.Wait(t).Fails(t, "interrupted")
			assert.Equal(t, "progress: probe has begun \n", result.Stderr)
		})
	}
}
