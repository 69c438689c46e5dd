// Package labtest runs tests against talos-lab. It drives the binaries that `make build` makes and links neither.
//
// Every method takes the test that calls it, so that subtests can share a lab.
package labtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/layout"
)

// Options describe a lab. The zero value is one control plane node and no worker.
type Options struct {
	// ControlPlanes and Workers override the scenario's numbers when either is set.
	ControlPlanes int
	Workers       int
	Talos         string
	Kubernetes    string
	// RebootTime is half a second unless it is set here or a scenario is given.
	RebootTime time.Duration
	// Scenario is the name of a file in tests/scenarios, or the YAML itself.
	Scenario string
	// Blank starts the machines in maintenance mode. The lab then has no talosconfig, kubeconfig or inventory.
	Blank bool
}

// Lab is a running lab.
type Lab struct {
	Dir         string
	Talosconfig string
	Kubeconfig  string
	Inventory   string

	files layout.Dir
}

// Start brings a lab up, and takes it down when the test ends.
func Start(t testing.TB, opts Options) *Lab {
	t.Helper()
	lab, err := Up(opts)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(lab.postMortem())
		}
		require.NoError(t, lab.Down())
	})
	return lab
}

// Up brings a lab up outside any test. The lab ends with Down, or with this process.
func Up(opts Options) (*Lab, error) {
	dir, err := os.MkdirTemp("", "talos-lab-")
	if err != nil {
		return nil, err
	}
	files := layout.Dir(dir)
	lab := &Lab{Dir: dir, Talosconfig: files.Talosconfig(), Kubeconfig: files.Kubeconfig(), Inventory: files.Inventory(), files: files}
	flags, err := opts.flags(files)
	if err == nil {
		_, err = lab.command("up", flags...)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return lab, nil
}

// Down stops the lab and removes its directory.
func (l *Lab) Down() error {
	if _, err := l.command("down"); err != nil {
		return err
	}
	return os.RemoveAll(l.Dir)
}

func (o Options) flags(files layout.Dir) ([]string, error) {
	flags := []string{"--owner-pid", strconv.Itoa(os.Getpid())}
	if o.Scenario == "" || o.ControlPlanes+o.Workers > 0 {
		flags = append(flags, "--control-planes", strconv.Itoa(max(o.ControlPlanes, 1)), "--workers", strconv.Itoa(o.Workers))
	}
	if o.Scenario == "" || o.RebootTime > 0 {
		flags = append(flags, "--reboot-time", cmp.Or(o.RebootTime, 500*time.Millisecond).String())
	}
	if o.Blank {
		flags = append(flags, "--blank")
	}
	if o.Talos != "" {
		flags = append(flags, "--talos", o.Talos)
	}
	if o.Kubernetes != "" {
		flags = append(flags, "--kubernetes", o.Kubernetes)
	}
	switch {
	case strings.Contains(o.Scenario, ":"):
		path := files.Path("given-scenario.yaml")
		return append(flags, "--scenario", path), layout.Write(path, []byte(o.Scenario))
	case o.Scenario != "":
		flags = append(flags, "--scenario", Path("tests", "scenarios", o.Scenario))
	}
	return flags, nil
}

// Shared is one lab for a whole package. It starts on first use; call Down from TestMain, after m.Run.
type Shared struct {
	Options Options

	once sync.Once
	lab  *Lab
	err  error
}

// Get returns the lab.
func (s *Shared) Get(t testing.TB) *Lab {
	t.Helper()
	s.once.Do(func() { s.lab, s.err = Up(s.Options) })
	require.NoError(t, s.err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.lab.postMortem())
		}
	})
	return s.lab
}

// Down stops the lab, if a test started it.
func (s *Shared) Down() {
	if s.lab == nil {
		return
	}
	if err := s.lab.Down(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// Nodes lists the nodes, control plane first.
func (l *Lab) Nodes(t testing.TB) []layout.Node {
	t.Helper()
	nodes, err := l.files.Nodes()
	require.NoError(t, err)
	return nodes
}

// Node returns a node's address.
func (l *Lab) Node(t testing.TB, name string) string {
	t.Helper()
	for _, node := range l.Nodes(t) {
		if node.Name == name {
			return node.IP
		}
	}
	require.FailNow(t, "the lab has no node "+name)
	return ""
}

// VIP returns the shared address of a lab whose scenario has one.
func (l *Lab) VIP(t testing.TB) string {
	t.Helper()
	address, err := os.ReadFile(l.files.VIP())
	require.NoError(t, err, "the scenario needs vip: true")
	return strings.TrimSpace(string(address))
}

// Factory is the URL of the lab's Image Factory.
func (l *Lab) Factory(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(l.files.Factory())
	require.NoError(t, err)
	return strings.TrimSpace(string(text))
}

// TalosconfigFor returns a talosconfig that is reader, operator, backup, expired or foreign (of another cluster).
func (l *Lab) TalosconfigFor(kind string) string { return l.files.TalosconfigFor(kind) }

// MachineConfig returns the path of the config that a node was made from.
func (l *Lab) MachineConfig(node string) string { return l.files.MachineConfig(node) }

// Fault injects a fault. Further arguments are its value and the flags of `talos-lab fault`, such as "--for", "5s".
func (l *Lab) Fault(t testing.TB, node, kind string, args ...string) {
	t.Helper()
	l.mustCommand(t, "fault", append([]string{node, kind}, args...)...)
}

// ClearFault ends a fault, or disarms one that has not struck yet.
func (l *Lab) ClearFault(t testing.TB, node, kind string) {
	t.Helper()
	l.Fault(t, node, kind, "--clear")
}

// Replace makes a machine anew. With "--maintenance" it comes up without a config.
func (l *Lab) Replace(t testing.TB, node string, flags ...string) {
	t.Helper()
	l.mustCommand(t, "replace", append([]string{node}, flags...)...)
}

// Add switches on a blank machine and returns its address. flags are those of `talos-lab add`, such as "--with".
func (l *Lab) Add(t testing.TB, name string, flags ...string) string {
	t.Helper()
	return strings.TrimSpace(l.mustCommand(t, "add", append([]string{name}, flags...)...))
}

// Wipe erases a machine's system disk, and returns when it is back in maintenance mode.
func (l *Lab) Wipe(t testing.TB, node string) {
	t.Helper()
	l.mustCommand(t, "wipe", node)
}

// Destroy takes a machine away for good.
func (l *Lab) Destroy(t testing.TB, node string) {
	t.Helper()
	l.mustCommand(t, "destroy", node)
}

// WaitReady waits until every node that has power is running and ready.
func (l *Lab) WaitReady(t testing.TB) {
	t.Helper()
	l.mustCommand(t, "wait")
}

func (l *Lab) mustCommand(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := l.command(name, args...)
	require.NoError(t, err)
	return out
}

func (l *Lab) command(name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(LabBinary(), append([]string{name, "--dir", l.Dir}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("talos-lab %s (made by `make build`): %w\n%s%s", name, err, out, &stderr)
	}
	return string(out), nil
}

// LabBinary is the path of talos-lab.
func LabBinary() string { return Path("build", "talos-lab") }

// Path joins names to the root of the repository. An absolute path is returned as it is.
func Path(names ...string) string {
	path := filepath.Join(names...)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// root is found before any test can change the working directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go", "go.mod")); err == nil {
			break
		}
	}
	return dir
}()
