package labtest

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Recap holds the counts of a PLAY RECAP, summed over hosts.
type Recap struct {
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Play is the outcome of ansible-playbook.
type Play struct {
	Output
	Recap Recap
}

// OK fails the test if the playbook failed.
func (p Play) OK(t testing.TB) Play {
	t.Helper()
	require.Zero(t, p.Code, p.String())
	return p
}

// Fails fails the test unless the playbook failed and printed text.
func (p Play) Fails(t testing.TB, text string) Play {
	t.Helper()
	require.NotZero(t, p.Code, p.String())
	require.Contains(t, p.String(), text)
	return p
}

// PlaybookRun is an ansible-playbook that is still running.
type PlaybookRun struct{ *Process }

var recapLine = regexp.MustCompile(`(?m): ok=(\d+) +changed=(\d+) +unreachable=(\d+) +failed=(\d+) +skipped=(\d+) +rescued=(\d+) +ignored=(\d+)`)

// Wait waits for the playbook to end.
func (p PlaybookRun) Wait(t testing.TB) Play {
	t.Helper()
	play := Play{Output: p.Process.Wait(t)}
	r := &play.Recap
	for _, match := range recapLine.FindAllStringSubmatch(play.Stdout, -1) {
		for i, total := range []*int{&r.OK, &r.Changed, &r.Unreachable, &r.Failed, &r.Skipped, &r.Rescued, &r.Ignored} {
			count, _ := strconv.Atoi(match[i+1]) // the pattern admits only digits
			*total += count
		}
	}
	return play
}

// Playbook runs the real ansible-playbook with the lab's inventory, which sets talosconfig and kubeconfig for
// localhost. path is relative to the repository, or a playbook's FQCN; vars become extra variables.
func (l *Lab) Playbook(t testing.TB, path string, vars Args, flags ...string) Play {
	t.Helper()
	return l.StartPlaybook(t, path, vars, flags...).Wait(t)
}

// StartPlaybook is Playbook without the wait.
func (l *Lab) StartPlaybook(t testing.TB, path string, vars Args, flags ...string) PlaybookRun {
	t.Helper()
	if _, err := os.Stat(l.Inventory); err == nil {
		flags = append([]string{"-i", l.Inventory}, flags...)
	}
	return StartPlaybook(t, path, vars, flags...)
}

// StartPlaybook starts a playbook without a lab's inventory.
func StartPlaybook(t testing.TB, path string, vars Args, flags ...string) PlaybookRun {
	t.Helper()
	if strings.Contains(path, "/") || strings.HasSuffix(path, ".yml") {
		path = Path(path)
	}
	args := append([]string{path, "-e", "@" + writeArgs(t, nil, vars)}, flags...)
	return PlaybookRun{StartProcess(t, AnsibleEnv(t), "ansible-playbook", args...)}
}

// Ansible runs the ad hoc command with the lab's inventory.
func (l *Lab) Ansible(t testing.TB, args ...string) Output {
	t.Helper()
	return StartProcess(t, AnsibleEnv(t), "ansible", append([]string{"-i", l.Inventory}, args...)...).Wait(t)
}

// AnsibleEnv makes Ansible find the checkout's collection, and keep its files to itself.
func AnsibleEnv(t testing.TB) []string {
	t.Helper()
	temp := t.TempDir()
	return []string{
		"ANSIBLE_COLLECTIONS_PATH=" + Path("playbooks", "collections"),
		"ANSIBLE_HOME=" + temp,
		"ANSIBLE_LOCAL_TEMP=" + temp,
		"ANSIBLE_REMOTE_TEMP=" + temp,
		"ANSIBLE_NOCOLOR=1",
		"ANSIBLE_PYTHON_INTERPRETER=auto_silent",
		"LC_ALL=C.UTF-8",
		"PYTHONUNBUFFERED=1",
	}
}
