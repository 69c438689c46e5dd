// Package install_test tries the collection as a user would: installed, and from outside the checkout.
package install_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const platform = runtime.GOOS + "-" + runtime.GOARCH

var (
	shared = labtest.Shared{Options: labtest.Options{Workers: 1, Talos: "v1.9.0", Kubernetes: "v1.31.0"}}
	second = labtest.Shared{Options: labtest.Options{Talos: "v1.9.0", Kubernetes: "v1.31.0"}}

	// scratch holds what is made once for the whole package.
	scratch string

	toolbox = cmp.Or(os.Getenv("TOOLBOX"), labtest.Path(".toolbox"))
	extras  = toolbox + "-extras"

	oldest = core{"ansible-core 2.15", filepath.Join(extras, "bin")}
	newest = core{"ansible-core 2.20", filepath.Join(toolbox, "bin")}
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "daytwo-install-"); err != nil {
		panic(err)
	}

	defer os.RemoveAll(scratch)
	defer shared.Down()
	defer second.Down()

	m.Run()
}

// core is an installed ansible-core.
type core struct{ name, bin string }

func onEachCore(t *testing.T, test func(*testing.T, core)) {
	t.Helper()

	for _, c := range []core{oldest, newest} {
		t.Run(c.name, func(t *testing.T) { test(t, c) })
	}
}

// user is someone with an ansible-core and a folder of collections, and only the system's own programs on PATH.
type user struct {
	core        core
	collections string
	env         []string
}

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)

	return u
}

func (u user) collection(names ...string) string {
	return filepath.Join(append([]string{u.collections, "ansible_collections", "daytwo", "talos"}, names...)...)
}

func (u user) environment(t *testing.T) []string {
	t.Helper()

	return slices.Concat(labtest.AnsibleEnv(t), []string{
		"PATH=" + systemPath(t), "ANSIBLE_COLLECTIONS_PATH=" + u.collections, "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true",
		"ANSIBLE_LOCALHOST_WARNING=false", "ANSIBLE_INVENTORY_UNPARSED_WARNING=false",
		"ANSIBLE_ASYNC_DIR=" + t.TempDir(), "DAYTWO_TALOS_BINARY=", "DAYTWO_TALOS_CACHE=", "XDG_CACHE_HOME=",
	}, u.env)
}

func (u user) start(t *testing.T, program string, args ...string) *labtest.Process {
	t.Helper()

	return labtest.StartProcess(t, u.environment(t), filepath.Join(u.core.bin, program), args...)
}

func (u user) run(t *testing.T, program string, args ...string) labtest.Output {
	t.Helper()

	return u.start(t, program, args...).Wait(t)
}

func (u user) mustRun(t *testing.T, program string, args ...string) labtest.Output {
	t.Helper()

	out := u.run(t, program, args...)
	require.Zero(t, out.Code, out.String())

	return out
}

// systemPath has what Ansible itself needs, and provably no talosctl, kubectl or go.
func systemPath(t *testing.T) string {
	t.Helper()

	return once(t, "path", func(dir string) {
		for _, name := range strings.Fields("sh bash env cat chmod mkdir mv rm sleep uname git tar ssh sftp scp") {
			path, err := exec.LookPath(name)
			if err != nil {
				path = filepath.Join(extras, "bin", name)
			}

			require.NoError(t, os.Symlink(path, filepath.Join(dir, name)))
		}
	})
}

var made sync.Map

// once fills a folder the first time that its name is asked for.
func once(t *testing.T, name string, fill func(dir string)) string {
	t.Helper()

	if dir, ok := made.Load(name); ok {
		return dir.(string)
	}

	dir, err := os.MkdirTemp(scratch, name+"-")
	require.NoError(t, err)
	fill(dir)
	made.Store(name, dir)

	return dir
}

// tool runs a development tool in the checkout, with the caller's own environment and so its Go cache.
func tool(t *testing.T, name string, args ...string) string {
	t.Helper()

	cmd := exec.Command(name, args...)
	cmd.Dir = labtest.Path()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s %v\n%s", name, args, out)

	return strings.TrimSpace(string(out))
}

func version(t *testing.T) string {
	t.Helper()

	return tool(t, labtest.ModuleBinary(), "--version")
}

func read(t *testing.T, path string) string {
	t.Helper()

	text, err := os.ReadFile(path)
	require.NoError(t, err)

	return string(text)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))

	return path
}

func writeTemp(t *testing.T, name, format string, args ...any) string {
	t.Helper()

	return write(t, filepath.Join(t.TempDir(), name), fmt.Sprintf(format, args...))
}

func playbook(name string) string {
	return labtest.Path("tests", "integration", "install", name)
}

// vaulted returns the flags that give a playbook an encrypted variable.
func (u user) vaulted(t *testing.T, name, value string) []string {
	t.Helper()

	password := writeTemp(t, "password", "open sesame")
	out := u.mustRun(t, "ansible-vault", "encrypt_string", "--vault-password-file", password, "--name", name, value)

	return []string{"--vault-password-file", password, "-e", "@" + writeTemp(t, "vault.yml", "%s", out.Stdout)}
}

func count(out labtest.Output, text string) int {
	return strings.Count(out.String(), text)
}

func writeScript(t *testing.T, path, script string) string {
	t.Helper()
	require.NoError(t, os.Chmod(write(t, path, "#!/bin/sh\n"+script+"\n"), 0o700))

	return path
}

// inCheckout uses the collection where it lies.
func inCheckout(c core) user {
	return user{core: c, collections: labtest.Path("playbooks", "collections")}
}
