package install_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"daytwo.talos/internal/labtest"
)

// project is a user's repository, and another folder from which Ansible is started.
type project struct {
	user

	dir, current string
}

func newProject(t *testing.T, c core, files map[string]string) project {
	t.Helper()

	p := project{user: inCheckout(c), dir: t.TempDir(), current: t.TempDir()}
	for name, content := range files {
		write(t, p.path(name), content)
	}

	return p
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

// encrypt returns the flags that open the files again.
func (p project) encrypt(t *testing.T, names ...string) []string {
	t.Helper()

	flags := []string{"--vault-password-file", writeTemp(t, "password", "open sesame")}
	for i, name := range names {
		names[i] = p.path(name)
	}

	p.mustRun(t, "ansible-vault", slices.Concat([]string{"encrypt"}, flags, names)...)

	return flags
}

func (p project) play(t *testing.T, args ...string) labtest.Output {
	t.Helper()

	command := []string{"-c", `cd "$0" && exec "$@"`, p.current, filepath.Join(p.core.bin, "ansible-playbook"), p.path("site.yml")}

	return labtest.StartProcess(t, p.environment(t), "/bin/sh", append(command, args...)...).Wait(t)
}

func (p project) mustPlay(t *testing.T, args ...string) labtest.Output {
	t.Helper()

	out := p.play(t, args...)
	require.Zero(t, out.Code, out.String())

	return out
}

func labelPatch(name, value string) string {
	return fmt.Sprintf("machine:\n  nodeLabels:\n    %s: %s\n", name, value)
}

func TestFilesAreFoundAsAnsibleFindsThem(t *testing.T) {
	lab := shared.Get(t)

	onEachCore(t, func(t *testing.T, c core) {
		p := newProject(t, c, map[string]string{
			"files/talosconfig":              read(t, lab.Talosconfig),
			"beside.yaml":                    labelPatch("a", "beside"),
			"files/both.yaml":                labelPatch("b", "hidden"),
			"roles/tune/files/role.yaml":     labelPatch("c", "role"),
			"roles/tune/templates/t.yaml.j2": fromWindows("{% include 'part.j2' %}\n"),
			"templates/part.j2":              labelPatch("d", "{{ site }}-{{ inventory_hostname }}"),
			"templates/broken.j2":            labelPatch("e", "{{ forgotten }}"),
			"roles/tune/tasks/main.yml": `
- daytwo.talos.talos_config: {nodes: w1, patches: [beside.yaml, both.yaml, "@role.yaml", t.yaml.j2]}
  register: found
- {daytwo.talos.talos_config: {nodes: w1, patches: gone.yaml}, register: gone, ignore_errors: true}
- {daytwo.talos.talos_config: {nodes: w1, patches: broken.j2}, register: broken, ignore_errors: true}
- assert:
    that:
      - found.nodes[0].changes | map(attribute='after') | join(' ') is search('beside.*current.*role.*paris-localhost')
      - role_path ~ '/files/gone.yaml' in gone.msg and playbook_dir ~ '/gone.yaml' in gone.msg
      - broken.reason == 'invalid_argument' and "'forgotten' is undefined" in broken.msg
`,
			"site.yml": "- {hosts: localhost, gather_facts: false, vars: {talosconfig: talosconfig, site: paris}, roles: [tune]}",
		})
		write(t, filepath.Join(p.current, "both.yaml"), labelPatch("b", "current"))

		p.mustPlay(t, "--check")
	})
}

func TestVaultWorksForEveryFileAndLeavesNoPlainText(t *testing.T) {
	lab := shared.Get(t)
	key := talosconfigOf(t, lab).Key

	onEachCore(t, func(t *testing.T, c core) {
		p := newProject(t, c, map[string]string{
			"secrets/talosconfig": read(t, lab.Talosconfig),
			"secrets/kubeconfig":  read(t, lab.Kubeconfig),
			"files/patch.yaml":    labelPatch("a", "swordfish"),
			"lab.talos.yml":       "plugin: daytwo.talos.talos\ntalosconfig: secrets/talosconfig\nkubeconfig: secrets/kubeconfig",
			"site.yml": `
- hosts: talos_worker
  gather_facts: false
  tasks:
    - {daytwo.talos.talos_config: {patches: patch.yaml}, check_mode: true, register: patched}
    - assert: {that: patched is changed and patched.nodes | length == 1}
- hosts: localhost
  gather_facts: false
  environment: {TALOSCONFIG: "{{ playbook_dir }}/secrets/talosconfig", KUBECONFIG: "{{ playbook_dir }}/secrets/kubeconfig"}
  tasks:
    - daytwo.talos.talos_info:
    - {daytwo.talos.talos_info: {}, async: 300, poll: 1, register: background, ignore_errors: true}
    - assert: {that: "'under async' in background.msg"}
`,
		})
		flags := append(p.encrypt(t, "secrets/talosconfig", "secrets/kubeconfig", "files/patch.yaml"), "-i", p.path("lab.talos.yml"))
		write(t, p.path("files/patch.yaml"), "\ufeff"+strings.ReplaceAll(read(t, p.path("files/patch.yaml")), "\n", "\r\n"))

		temp := t.TempDir()
		p.user = p.with("ANSIBLE_KEEP_REMOTE_FILES=1", "ANSIBLE_REMOTE_TEMP="+temp, "ANSIBLE_ASYNC_DIR="+temp, "TMPDIR="+temp)
		written := p.mustPlay(t, append(flags, "-vvv", "--diff")...).String()

		require.NoError(t, filepath.WalkDir(temp, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				written += read(t, path)
			}

			return err
		}))

		for _, secret := range []string{"swordfish", key, base64.StdEncoding.EncodeToString([]byte(read(t, lab.Talosconfig)))[:200]} {
			assert.False(t, strings.Contains(written, secret), "%.10s was written", secret)
		}

		if c == newest {
			assert.Contains(t, strings.Join(strings.Fields(p.play(t, flags[2:]...).String()), " "), "no password opens it")
			assert.Contains(t, runModule(t, nil, "talos_info", labtest.Args{"talosconfig": p.path("secrets/talosconfig")}).Fails(t, "credentials").Msg, "action plugin")
		}
	})
}

func TestTheInventoryOutranksTheShellAndNamesItsCluster(t *testing.T) {
	lab, other := shared.Get(t), second.Get(t)
	mark := lab.Mark(t)

	onEachCore(t, func(t *testing.T, c core) {
		p := newProject(t, c, map[string]string{
			"hosts.ini": fmt.Sprintf("worker ansible_host=%s talosconfig=%s talos_cluster_name=lab", lab.Node(t, "w1"), lab.Talosconfig),
			"site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {daytwo.talos.talos_info: {}, register: whole}
    - {daytwo.talos.k8s_safe_drain: {state: cordon}, check_mode: true, register: cordon}
    - {daytwo.talos.talos_reboot: {cluster_name: production}, register: reboot, ignore_errors: true}
    - {daytwo.talos.k8s_safe_drain: {cluster_name: production}, register: drain, ignore_errors: true}
    - assert:
        that:
          - whole.nodes | map(attribute='name') | list == ['cp1', 'w1'] and cordon.cordoned == ['w1']
          - reboot.reason == 'wrong_cluster' and drain.reason == 'wrong_cluster' and '"lab"' in reboot.msg
`,
		})
		p.user = p.with("TALOSCONFIG="+other.Talosconfig, "KUBECONFIG="+other.Kubeconfig)

		p.mustPlay(t, "-i", p.path("hosts.ini"))

		if c == newest {
			assert.Contains(t, p.play(t, "-i", p.path("hosts.ini"), "-e", "talos_cluster_name=staging").String(), `\"staging\" was expected`)
		}
	})

	assert.Empty(t, lab.Changes(t).Since(mark))
}

func TestAVariableThatAnsibleCutAtASpaceIsRefused(t *testing.T) {
	p := newProject(t, newest, map[string]string{"site.yml": "- import_playbook: daytwo.talos.rolling_reboot"})

	for _, cut := range []string{"rolling_reboot_skip=w1, w2", "rolling_reboot_skip=w1 w2", "rolling_reboot_soak=5 min"} {
		out := p.play(t, "-e", cut)

		assert.NotZero(t, out.Code)
		assert.Contains(t, out.String(), strings.Split(cut, "=")[0]+" in -e has a space")
	}
}

func TestCredentialsInThePlaceOfAPathAreNeverQuoted(t *testing.T) {
	lab := shared.Get(t)
	talosconfig, kubeconfig := read(t, lab.Talosconfig), read(t, lab.Kubeconfig)
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	oneLine := func(text string) string { return strings.ReplaceAll(text, "\n", " ") }

	for variable, content := range map[string]string{
		"TALOSCONFIG": talosconfig, "KUBECONFIG": kubeconfig, "K8S_AUTH_KUBECONFIG": kubeconfig, "K8S_AUTH_KEY_FILE": talosconfigOf(t, lab).Key,
	} {
		for _, value := range []string{content, encode(content), oneLine(content)} {
			env := []string{variable + "=" + value}
			if variable == "K8S_AUTH_KEY_FILE" {
				env = append(env, "KUBECONFIG="+lab.Kubeconfig)
			}

			message := runModule(t, env, "k8s_drain_forecast", labtest.Args{}).Fails(t, "credentials").Msg
			assert.Contains(t, message, "looks like a file's content", variable)
			assert.Less(t, len(message), 200, variable)
		}
	}
}

func TestAHugeFileIsRefusedWithItsLimit(t *testing.T) {
	huge := writeTemp(t, "huge", "")
	require.NoError(t, os.Truncate(huge, 3<<30))

	for module, args := range map[string]labtest.Args{
		"talos_info":            {"talosconfig": huge},
		"k8s_drain_forecast":    {"kubeconfig": huge},
		"talos_config_validate": {"src": huge},
		"talos_kubeconfig":      {"dest": huge},
		"terraform_plan_check":  {"plan_json": huge, "replace": "a.b"},
	} {
		assert.Contains(t, runModule(t, nil, module, args).Msg, huge+" is larger than the limit of", module)
	}
}

func TestTheLockNamesTheAWXJobAndAnIdleSkipSelectorIsPointedOut(t *testing.T) {
	p := newProject(t, newest, map[string]string{"site.yml": `
- hosts: localhost
  gather_facts: false
  tasks:
    - daytwo.talos.talos_reboot_plan: {skip_selector: tier=databse}
    - {daytwo.talos.k8s_maintenance_lock: {}, register: held}
    - {daytwo.talos.k8s_maintenance_lock: {lock_wait: 0}, register: refused, ignore_errors: true}
    - daytwo.talos.k8s_maintenance_lock: {state: absent, lock_token: "{{ held.lock_token }}"}
`})

	out := p.mustPlay(t, "-e", "talosconfig="+shared.Get(t).Talosconfig, "-e", "awx_job_id=4711 awx_user_name=grace")

	assert.Regexp(t, `run by grace on \S+ \(job 4711\)`, out.String())
	assert.Contains(t, out.Stderr, `skip_selector "tier=databse" matches no node`)
}

func TestARoleOnThePluginsHostsUsesItsVaultedCredentialsAndChecksTheName(t *testing.T) {
	lab := shared.Get(t)
	p := newProject(t, newest, map[string]string{
		"talosconfig":   read(t, lab.Talosconfig),
		"lab.talos.yml": "plugin: daytwo.talos.talos\ntalosconfig: talosconfig",
		"site.yml":      "- {hosts: talos_nodes, gather_facts: false, roles: [daytwo.talos.rolling_reboot]}",
	})
	flags := append(p.encrypt(t, "talosconfig"), "-i", p.path("lab.talos.yml"), "--check")
	p.user = p.with("KUBECONFIG=" + second.Get(t).Kubeconfig)

	assert.Contains(t, p.mustPlay(t, append(flags, "-e", "talos_cluster_name=lab")...).Stdout, p.path("talosconfig"))

	refused := p.play(t, append(flags, "-e", "rolling_reboot_cluster_name=production")...)
	assert.NotZero(t, refused.Code)
	assert.Contains(t, refused.String(), "wrong_cluster")
}

func TestFilesSavedByPowerShellAreRead(t *testing.T) {
	lab := shared.Get(t)
	saved := func(path, text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)

		return write(t, path, encoded)
	}
	dir := t.TempDir()

	runModule(t, nil, "talos_info", labtest.Args{
		"talosconfig": saved(filepath.Join(dir, "t"), read(t, lab.Talosconfig)), "kubeconfig": saved(filepath.Join(dir, "k"), read(t, lab.Kubeconfig)),
	}).OK(t)

	plan := `{"format_version": "1.2", "resource_changes": [{"address": "vm.a", "change": {"actions": ["delete", "create"]}}]}`
	runModule(t, nil, "terraform_plan_check", labtest.Args{"plan_json": saved(filepath.Join(dir, "plan"), plan), "replace": "vm.a"}).OK(t)

	// The second snapshot can delete the first only if it reads its manifest.
	backups := t.TempDir()
	lab.Module(t, "talos_etcd_snapshot", labtest.Args{"dest": backups, "keep_for": "7d"}).OK(t)

	manifests, err := filepath.Glob(filepath.Join(backups, "*.json"))
	require.NoError(t, err)
	require.Len(t, manifests, 1)
	saved(manifests[0], read(t, manifests[0]))

	lab.Module(t, "talos_etcd_snapshot", labtest.Args{"dest": backups, "keep": 1}).OK(t)
	assert.NoFileExists(t, manifests[0])
}

func TestARoleFindsItsCallersFilesAndRendersThemForEachHost(t *testing.T) {
	lab := shared.Get(t)

	onEachCore(t, func(t *testing.T, c core) {
		p := newProject(t, c, map[string]string{
			"talosconfig":                       read(t, lab.Talosconfig),
			"lab.talos.yml":                     "plugin: daytwo.talos.talos\ntalosconfig: talosconfig",
			"host_vars/cp1.yml":                 "rack: r1",
			"roles/tune/files/secret.yaml":      labelPatch("a", "swordfish"),
			"roles/tune/templates/rack.yaml.j2": labelPatch("rack", "{{ inventory_hostname }}-{{ rack | default('none') }}"),
			"roles/tune/tasks/main.yml":         "- {include_role: {name: daytwo.talos.rolling_config}, vars: {rolling_config_patches: [secret.yaml, rack.yaml.j2]}}",
			"site.yml":                          "- {hosts: talos_nodes, gather_facts: false, roles: [tune]}",
		})
		flags := append(p.encrypt(t, "talosconfig", "roles/tune/files/secret.yaml"), "-i", p.path("lab.talos.yml"), "--check", "--diff")

		out := p.mustPlay(t, append(flags, "-e", "talos_cluster_name=lab")...).String()
		assert.Contains(t, out, "cp1-r1")
		assert.Contains(t, out, "w1-none")
		assert.NotContains(t, out, "swordfish")

		if c == newest {
			assert.Contains(t, p.play(t, append(flags, "-e", "rolling_config_cluster_name=production")...).String(), "wrong_cluster")
		}
	})
}
