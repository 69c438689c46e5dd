//go:build long

package install_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/labtest"
)

func TestCtrlCInAHookSaysToRunAgainAndThatWorks(t *testing.T) {
	lab := second.Get(t)
	p := newProject(t, newest, map[string]string{
		"tasks/wait.yml": `- {shell: 'echo >"{{ marker }}"; while [ -e "{{ marker }}" ]; do sleep 0.1; done', when: marker is defined}`,
		"site.yml":       "- import_playbook: daytwo.talos.rolling_reboot",
	})
	marker := filepath.Join(t.TempDir(), "waiting")
	args := []string{p.path("site.yml"), "-e", toJSON(t, labtest.Args{
		"talosconfig": lab.Talosconfig, "rolling_reboot_lock_duration": "5 sec", "rolling_reboot_hooks": labtest.Args{"before_run": "wait.yml"},
	})}

	first := p.start(t, "ansible-playbook", append(args, "-e", "marker="+marker)...)
	labtest.Eventually(t, "the hook", func() bool { _, err := os.Stat(marker); return err == nil || !first.Running() })
	first.Signal(t, syscall.SIGINT)

	out := first.Wait(t)
	assert.Equal(t, 1, count(out, "Run the same command again to go on"), out.String())

	assert.NotContains(t, p.mustRun(t, "ansible-playbook", args...).String(), "Interrupted")
}
