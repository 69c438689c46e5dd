package ansible_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/ansible"
)

type hostOptions struct {
	Talosconfig string   `option:"talosconfig"`
	Content     string   `option:"talosconfig_content"`
	Context     string   `option:"context" aliases:"talos_context"`
	Endpoints   []string `option:"endpoints"`
	Kubeconfig  string   `option:"kubeconfig"`
	KubeContext string   `option:"kube_context"`
	Nodes       []string `option:"name" aliases:"nodes" required:"true"`
}

// reach lists, in the order of hostOptions, the values that a module gets.
func reach(t *testing.T, module, arguments, host string) string {
	t.Helper()

	modules := ansible.Registry{}
	modules.Add(ansible.Module[hostOptions, result]{Name: module, Run: func(_ context.Context, call *ansible.Call, o *hostOptions, _ *result) error {
		values := fmt.Sprintln(o.Talosconfig, o.Content, o.Context, strings.Join(o.Endpoints, " "), o.Kubeconfig, o.KubeContext, o.Nodes[0])
		call.Summarize("%s, inventory's: %t", strings.Join(strings.Fields(values), " "), call.InventoryTalosconfig)

		return nil
	}}.Definition())

	input := fmt.Sprintf(`{%s "_daytwo_host": {"address": "own", %s}}`, arguments, host)

	return ansible.Runner{Modules: modules, Program: module}.Run(t.Context(), []byte(input))["msg"].(string)
}

func TestAHostsCredentialsFillGapsAndNeverMix(t *testing.T) {
	const (
		variables = `"variables": {"talosconfig": "vt", "talos_context": "vc", "endpoints": ["ve"], "kubeconfig": "/dev/null", "kube_context": "vkc"}`
		plugin    = `"plugin": {"talosconfig": "pt", "endpoints": ["pe"]}`
		all       = "vt vc ve /dev/null vkc own, inventory's: true"
	)

	for name, test := range map[string]struct{ module, arguments, host, want string }{
		"variables fill what is left out":         {"talos_a", ``, variables, all},
		"a role forwards empty values":            {"talos_a", `"talosconfig": "", "talos_context": "", "endpoints": [],`, variables, all},
		"a role forwards the variable":            {"talos_a", `"talosconfig": "vt",`, variables, all},
		"another talosconfig gets nothing":        {"talos_a", `"talosconfig": "t",`, variables, "t own, inventory's: false"},
		"nor does content":                        {"talos_a", `"talosconfig_content": "t",`, variables, "t own, inventory's: false"},
		"another context gets only the file":      {"talos_a", `"context": "c",`, variables, "vt c own, inventory's: true"},
		"another kubeconfig keeps its context":    {"talos_a", `"kubeconfig": "k",`, variables, "vt vc ve k own, inventory's: true"},
		"a k8s module with a kubeconfig is alone": {"k8s_a", `"kubeconfig": "k",`, variables, "k own, inventory's: false"},
		"a context without a file applies":        {"talos_a", `"talosconfig": "t",`, `"variables": {"talos_context": "vc"}`, "t vc own, inventory's: false"},
		"the plugin outranks variables":           {"talos_a", `"endpoints": [],`, plugin + "," + variables, "pt pe own, inventory's: true"},
		"the plugin's file keeps its context":     {"talos_a", ``, plugin + `, "variables": {"talos_context": "vc"}`, "pt pe own, inventory's: true"},
		"the task outranks the plugin":            {"talos_a", `"talosconfig": "t",`, plugin, "t own, inventory's: false"},
		"so does the task's environment":          {"talos_a", ``, variables + `, "environment": ["TALOSCONFIG"]`, "own, inventory's: false"},
		"a kubeconfig yet to be written":          {"talos_a", ``, `"variables": {"talosconfig": "vt", "kubeconfig": "/missing"}`, "vt own, inventory's: true"},
		"a broken variable that is not needed":    {"talos_a", `"talosconfig": "t",`, `"unusable": {"talosconfig": "broken"}`, "t own, inventory's: false"},
		"a broken variable that is needed":        {"talos_a", ``, `"unusable": {"talosconfig": "broken"}`, "talos_a did nothing: broken"},
		"named nodes outrank the host":            {"talos_a", `"nodes": "w2",`, plugin, "pt pe w2, inventory's: true"},
		"an empty list of nodes is not the host":  {"talos_a", `"nodes": "",`, plugin, "talos_a did nothing: option name is required"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.want, reach(t, test.module, test.arguments, test.host)) })
	}
}
