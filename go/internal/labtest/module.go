package labtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Args are a module's options or a playbook's variables. A nil value removes what the harness would fill in.
type Args = map[string]any

// Check returns args with check mode switched on.
func Check(args Args) Args { return merge(args, Args{"_ansible_check_mode": true}) }

// Diff returns args with --diff switched on.
func Diff(args Args) Args { return merge(args, Args{"_ansible_diff": true}) }

func merge(base, over Args) Args {
	merged := Args{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

// writeArgs writes args over defaults into a JSON file.
func writeArgs(t testing.TB, defaults, args Args) string {
	t.Helper()
	merged := merge(defaults, args)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	data, err := json.Marshal(merged)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "args.json")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// Finding is an entry of a result's findings.
type Finding struct {
	Code, Severity, Node, Object, Message, Remedy string
}

// Result is a module's answer.
type Result struct {
	Changed  bool
	Failed   bool
	Reason   string
	Msg      string
	Findings []Finding
	// Output holds the JSON in Stdout and the progress lines in Stderr.
	Output `json:"-"`
}

// OK fails the test if the module failed.
func (r Result) OK(t testing.TB) Result {
	t.Helper()
	require.False(t, r.Failed, r.String())
	return r
}

// Fails fails the test unless the module failed for that reason.
func (r Result) Fails(t testing.TB, reason string) Result {
	t.Helper()
	require.True(t, r.Failed, r.String())
	require.Equal(t, reason, r.Reason, r.String())
	return r
}

// Codes lists the findings' codes.
func (r Result) Codes() []string {
	codes := make([]string, len(r.Findings))
	for i, finding := range r.Findings {
		codes[i] = finding.Code
	}
	return codes
}

// Finding returns the first finding with that code, and fails the test if there is none.
func (r Result) Finding(t testing.TB, code string) Finding {
	t.Helper()
	for _, finding := range r.Findings {
		if finding.Code == code {
			return finding
		}
	}
	require.FailNow(t, "no finding "+code, r.String())
	return Finding{}
}

// Decode reads the whole result into a value of the caller's.
func (r Result) Decode(t testing.TB, into any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(r.Stdout), into), r.String())
}

// Get returns the value at a path such as "nodes.0.version", or nil.
func (r Result) Get(path string) any {
	var value any
	if json.Unmarshal([]byte(r.Stdout), &value) != nil {
		return nil
	}
	for key := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[key]
		case []any:
			index, err := strconv.Atoi(key)
			if err != nil || index < 0 || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

// ModuleRun is a module that is still running.
type ModuleRun struct{ *Process }

// Wait waits for the module's result.
func (m ModuleRun) Wait(t testing.TB) Result {
	t.Helper()
	result := Result{Output: m.Process.Wait(t)}
	result.Decode(t, &result)
	return result
}

// ModuleBinary is the path of this platform's module binary. Like the collection, it prefers DAYTWO_TALOS_BINARY.
func ModuleBinary() string {
	return cmp.Or(os.Getenv("DAYTWO_TALOS_BINARY"), Path("plugins", "bin", "daytwo-talos-"+runtime.GOOS+"-"+runtime.GOARCH))
}

// Module runs a module that needs no lab.
func Module(t testing.TB, name string, args Args) Result {
	t.Helper()
	return startModule(t, name, nil, args).Wait(t)
}

// Module runs a module without Ansible. It fills in kubeconfig for k8s_* modules, and talosconfig for the others,
// which then fetch their kubeconfig from Talos unless args name one.
func (l *Lab) Module(t testing.TB, name string, args Args) Result {
	t.Helper()
	return l.StartModule(t, name, args).Wait(t)
}

// StartModule is Module without the wait.
func (l *Lab) StartModule(t testing.TB, name string, args Args) ModuleRun {
	t.Helper()
	option, path := "talosconfig", l.Talosconfig
	if strings.HasPrefix(name, "k8s_") {
		option, path = "kubeconfig", l.Kubeconfig
	}
	if _, given := args[option+"_content"]; given {
		return startModule(t, name, nil, args)
	}
	return startModule(t, name, Args{option: path}, args)
}

func startModule(t testing.TB, name string, credentials, args Args) ModuleRun {
	t.Helper()
	defaults := merge(credentials, Args{"_ansible_module_name": name, "_ansible_check_mode": false, "_ansible_diff": false})
	return ModuleRun{StartProcess(t, nil, ModuleBinary(), writeArgs(t, defaults, args))}
}
