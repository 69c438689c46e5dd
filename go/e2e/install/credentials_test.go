package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/labtest"
)

type talosContext struct {
	Endpoints []string `json:"endpoints"`
	CA        string   `json:"ca"`
	Crt       string   `json:"crt"`
	Key       string   `json:"key"`
}

func talosconfigOf(t *testing.T, lab *labtest.Lab) talosContext {
	t.Helper()

	var config struct {
		Context  string
		Contexts map[string]talosContext
	}

	require.NoError(t, yaml.Unmarshal([]byte(read(t, lab.Talosconfig)), &config))

	return config.Contexts[config.Context]
}

func toJSON(t *testing.T, value any) string {
	t.Helper()

	text, err := json.Marshal(value)
	require.NoError(t, err)

	return string(text)
}

// fromWindows is a file after a visit to Notepad.
func fromWindows(text string) string {
	return "\ufeff" + strings.ReplaceAll("# Production. Handle with care.\n"+text+"\n# end\n", "\n", "\r\n")
}

// kubeconfigFile writes the lab's kubeconfig after an edit. Its cluster, user and context are all named lab.
func kubeconfigFile(t *testing.T, lab *labtest.Lab, edit func(*api.Config)) string {
	t.Helper()

	original, err := clientcmd.LoadFromFile(lab.Kubeconfig)
	require.NoError(t, err)

	current := original.Contexts[original.CurrentContext]
	config := api.Config{
		CurrentContext: "lab",
		Contexts:       map[string]*api.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
		Clusters:       map[string]*api.Cluster{"lab": original.Clusters[current.Cluster]},
		AuthInfos:      map[string]*api.AuthInfo{"lab": original.AuthInfos[current.AuthInfo]},
	}
	edit(&config)

	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(config, path))

	return path
}

func withExecPlugin(t *testing.T, lab *labtest.Lab, before string) string {
	t.Helper()

	return kubeconfigFile(t, lab, func(config *api.Config) {
		const apiVersion = "client.authentication.k8s.io/v1"

		user := config.AuthInfos["lab"]
		answer := writeTemp(t, "answer", "%s", toJSON(t, map[string]any{
			"apiVersion": apiVersion, "kind": "ExecCredential",
			"status": map[string]string{"clientCertificateData": string(user.ClientCertificateData), "clientKeyData": string(user.ClientKeyData)},
		}))
		config.AuthInfos["lab"] = &api.AuthInfo{Exec: &api.ExecConfig{
			APIVersion: apiVersion, InteractiveMode: api.IfAvailableExecInteractiveMode,
			Command: writeScript(t, filepath.Join(t.TempDir(), "login"), before+`; cat "$1"`), Args: []string{answer},
		}}
	})
}

func runModule(t *testing.T, env []string, name string, args labtest.Args) labtest.Result {
	t.Helper()

	process := labtest.StartProcess(t, env, labtest.ModuleBinary(), name, writeTemp(t, "args", "%s", toJSON(t, args)))

	return labtest.ModuleRun{Process: process}.Wait(t)
}

func TestCredentialsAsPeopleKeepThemGiveTheSameResult(t *testing.T) {
	lab, home := shared.Get(t), t.TempDir()
	talosconfig, kubeconfig := read(t, lab.Talosconfig), read(t, lab.Kubeconfig)

	write(t, filepath.Join(home, "my clusters", "talos config"), fromWindows(talosconfig))
	write(t, filepath.Join(home, "my clusters", "kube config"), fromWindows(kubeconfig))
	write(t, filepath.Join(home, ".talos", "config"), talosconfig)

	severalTalos := writeTemp(t, "several", "%s", toJSON(t, map[string]any{
		"context": "old", "contexts": map[string]any{"old": talosContext{Endpoints: []string{"127.0.0.1:1"}}, "unfinished": nil, "lab": talosconfigOf(t, lab)},
	}))
	severalKube := kubeconfigFile(t, lab, func(config *api.Config) {
		config.CurrentContext = "old"
		config.Contexts["old"] = &api.Context{Cluster: "old", AuthInfo: "lab"}
		config.Clusters["old"] = &api.Cluster{Server: "https://127.0.0.1:1"}
	})
	list := strings.Join([]string{
		kubeconfigFile(t, lab, func(config *api.Config) { config.AuthInfos = nil }), "/missing", "",
		kubeconfigFile(t, lab, func(config *api.Config) { config.Clusters = nil }),
	}, string(os.PathListSeparator))
	relative := kubeconfigFile(t, lab, func(config *api.Config) {
		write(t, filepath.Join(home, "pki", "ca.crt"), string(config.Clusters["lab"].CertificateAuthorityData))
		config.Clusters["lab"].CertificateAuthorityData, config.Clusters["lab"].CertificateAuthority = nil, "pki/ca.crt"
	})

	// One module of each family, which between them read both APIs.
	observe := func(t *testing.T, env []string, args labtest.Args) []any {
		t.Helper()

		env = append(env, "HOME="+home)
		info := runModule(t, env, "talos_info", args).OK(t)
		assert.Empty(t, info.Findings)

		args["name"], args["state"] = "w1", "cordon"
		cordon := runModule(t, env, "k8s_safe_drain", labtest.Check(args)).OK(t)

		return []any{info.Get("nodes.0.boot_id"), info.Get("nodes.1.boot_id"), info.Get("nodes.1.labels"), cordon.Changed, cordon.Msg}
	}
	want := observe(t, nil, labtest.Args{"talosconfig": lab.Talosconfig, "kubeconfig": lab.Kubeconfig})
	require.NotEmpty(t, want[2])

	for name, test := range map[string]struct {
		env  []string
		args labtest.Args
	}{
		"a BOM, CRLF and comments, at a path with ~ and spaces": {args: labtest.Args{"talosconfig": "~/my clusters/talos config", "kubeconfig": "~/my clusters/kube config"}},
		"the same by environment":                               {env: []string{"TALOSCONFIG=~/my clusters/talos config", "KUBECONFIG=~/my clusters/kube config"}},
		"the same as content":                                   {args: labtest.Args{"talosconfig_content": fromWindows(talosconfig), "kubeconfig_content": fromWindows(kubeconfig)}},
		"several contexts":                                      {args: labtest.Args{"talosconfig": severalTalos, "talos_context": "lab", "kubeconfig": severalKube, "kube_context": "lab"}},
		"a KUBECONFIG list":                                     {env: []string{"KUBECONFIG=" + list}},
		"a certificate beside the kubeconfig":                   {env: []string{"K8S_AUTH_KUBECONFIG=" + write(t, filepath.Join(home, "kubeconfig"), read(t, relative))}},
		"a chatty exec plugin":                                  {args: labtest.Args{"kubeconfig": withExecPlugin(t, lab, "echo Signing in >&2")}},
		"only the default talosconfig":                          {},
		"empty variables, as AWX leaves them":                   {env: []string{"TALOSCONFIG=" + lab.Talosconfig, "KUBECONFIG=", "OMNI_SERVICE_ACCOUNT_KEY="}},
	} {
		t.Run(name, func(t *testing.T) {
			if test.args == nil {
				test.args = labtest.Args{}
			}

			assert.Equal(t, want, observe(t, test.env, test.args))
		})
	}
}

func TestFailingExecPluginIsACredentialsFailure(t *testing.T) {
	lab := shared.Get(t)
	result := lab.Module(t, "k8s_safe_drain", labtest.Args{"name": "w1", "kubeconfig": withExecPlugin(t, lab, "read password; exit 3")})

	assert.Contains(t, result.Fails(t, "credentials").Msg, "login failed with exit code 3")
}

func TestCredentialsOfTwoClustersAreRefused(t *testing.T) {
	lab, other := shared.Get(t), second.Get(t)
	mark, otherMark := lab.Mark(t), other.Mark(t)

	for module, args := range map[string]labtest.Args{
		"talos_upgrade":  {"nodes": "cp1", "version": nextVersion(t, lab)},
		"talos_reboot":   {"nodes": lab.Node(t, "cp1")},
		"k8s_safe_drain": {"name": "cp1"},
	} {
		t.Run(module, func(t *testing.T) {
			args["talosconfig"], args["kubeconfig"] = lab.Talosconfig, other.Kubeconfig
			lab.Module(t, module, args).Fails(t, "cluster_mismatch")
		})
	}

	assert.Empty(t, lab.Changes(t).Since(mark))
	assert.Empty(t, other.Changes(t).Since(otherMark))
}
