package rolesettings_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules"
	"daytwo.talos/internal/ansible/modules/rolesettings"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/hosts"
)

func parse(t *testing.T, text string) (raw map[string]any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &raw))

	return raw
}

func role(name string) ansible.Role {
	roles := modules.Collection().Roles

	return roles[slices.IndexFunc(roles, func(r ansible.Role) bool { return r.Name == name })]
}

func decode(t *testing.T, name, text string) ansible.Settings {
	t.Helper()

	settings, err := role(name).Decode(parse(t, text))
	require.NoError(t, err)

	return settings
}

func members() ([]cluster.Member, error) {
	return []cluster.Member{{Name: "cp1", ControlPlane: true}, {Name: "w1"}, {Name: "w2", Address: "192.0.2.22"}, {Name: "w3"}}, nil
}

func TestTheNodesOfARun(t *testing.T) {
	for name, c := range map[string]struct {
		role string
		// hosts are pairs of a name and that host's settings.
		hosts []string
		want  string
	}{
		"localhost changes nothing":            {"rolling_reboot", []string{"localhost", "selection: {nodes: w1}"}, `{"skip":null}`},
		"hosts select their nodes":             {"rolling_reboot", []string{"w1", "", "w3", ""}, `{"nodes":["w1","w3"],"skip":null}`},
		"a list of nodes narrows them":         {"rolling_reboot", []string{"w1", "selection: {nodes: [cp1, 192.0.2.22]}", "w2", ""}, `{"nodes":["w2"],"skip":null}`},
		"a host skips itself, or another":      {"rolling_reboot", []string{"w1", "selection: {skip: true}", "w2", "selection: {skip: w3}", "w3", ""}, `{"nodes":["w2"],"skip":["w1","w3"]}`},
		"a batch with all skipped is idle":     {"rolling_reboot", []string{"w1", "selection: {skip: yes}"}, "idle"},
		"a Kubernetes upgrade skips the rest":  {"upgrade_kubernetes", []string{"cp1", "", "w1", ""}, `{"skip":["w2","w3"]}`},
		"a backup has no nodes to choose":      {"etcd_backup", []string{"w1", "", "w2", ""}, "null"},
		"a host that is no node is a blocker":  {"rolling_reboot", []string{"w1", "", "w9", ""}, "host_not_a_node w9"},
		"unless it is skipped":                 {"rolling_reboot", []string{"w1", "selection: {skip: w9}", "w9", ""}, `{"nodes":["w1"],"skip":[]}`},
		"two versions in one run are refused":  {"rolling_upgrade", []string{"w1", "request: {version: v1.9.5}", "w2", "request: {version: v1.9.6}"}, "hosts_differ rolling_upgrade_version"},
		"two images are not":                   {"rolling_upgrade", []string{"w1", "installer: {image: a/b}", "w2", ""}, `{"nodes":["w1","w2"],"skip":null}`},
		"two hosts of a cluster have to agree": {"rolling_reboot", []string{"red", "selection: {nodes: w1}", "blue", "selection: {nodes: w2}"}, "hosts_differ rolling_reboot_nodes"},
		"the skips of a role's parts add up": {
			"upgrade_cluster",
			[]string{"localhost", "{selection: {skip: [w2]}, parts: {rolling_upgrade: {selection: {skip: w1}}, upgrade_kubernetes: {selection: {skip: 'w1,w3'}}}}"},
			`{"skip":["w2","w1","w3"]}`,
		},
	} {
		var batch []hosts.Host

		for pair := range slices.Chunk(c.hosts, 2) {
			kind := map[string]hosts.Kind{"localhost": hosts.Controller}[pair[0]]
			batch = append(batch, hosts.Host{Name: pair[0], Kind: kind, Place: hosts.Batch, Settings: parse(t, pair[1])})
		}

		choice, err := rolesettings.Choose(decode(t, c.role, c.hosts[1]), batch, members)
		require.NoError(t, err, name)

		got, err := json.Marshal(choice.Selection)
		require.NoError(t, err)

		switch {
		case len(choice.Findings) > 0:
			got = fmt.Append(nil, choice.Findings[0].Code, " ", choice.Findings[0].Object)
		case choice.Idle:
			got = []byte("idle")
		}

		assert.Equal(t, c.want, string(got), name)
	}
}

func TestTheSettingsOfPartsAddUp(t *testing.T) {
	merged := rolesettings.Merge(decode(t, "upgrade_cluster", `
policy: {accept: downtime}
gates: {gates: [flux], timeout: 10m}
hooks: {hooks: {before_wave: shared.yml}}
parts:
  rolling_upgrade:
    policy: {accept: [downtime, unmanaged_pod]}
    gates: {gates: [flux, longhorn], soak: 5m, timeout: 1h}
    hooks: {hooks: {before_wave: [shared.yml, ceph.yml], after_run: done.yml}}
    schedule: {window: {start: "22:00", end: "04:00"}, report: out}
`))
	whole, talos, kubernetes := merged.Schedules["upgrade_cluster"], merged.Schedules["rolling_upgrade"], merged.Schedules["upgrade_kubernetes"]

	assert.Equal(t, []string{"downtime", "unmanaged_pod"}, merged.Policy["accept"])
	assert.Equal(t, []any{"flux", "longhorn"}, merged.Gates)
	assert.True(t, merged.Attended)
	assert.Equal(t, "[shared.yml ceph.yml] [shared.yml] [done.yml]", fmt.Sprint(talos.Hooks.BeforeWave, kubernetes.Hooks.BeforeWave, whole.Hooks.AfterRun))
	assert.Equal(t, []string{"5m0s", "1h0m0s", "0s", "10m0s", "out"}, []string{talos.Soak, talos.Timeout, kubernetes.Soak, kubernetes.Timeout, whole.Report})
	assert.NotEmpty(t, talos.Window)
	assert.Empty(t, kubernetes.Window)
	assert.Empty(t, whole.Window)

	assert.False(t, rolesettings.Merge(decode(t, "rolling_reboot", "{hooks: {hooks: {}}, schedule: {window: {}, report: out}}")).Attended)
}

func TestMistakesAreNamedByTheirVariable(t *testing.T) {
	for text, want := range map[string]string{
		"gates: {soak: soon}":                                  "rolling_upgrade_soak must be",
		"gates: {timeout: soon}":                               "rolling_upgrade_health_timeout must be",
		"hooks: {hooks: {before_wav: a.yml}}":                  "Did you mean before_wave?",
		"policy: {accept: downtme}":                            "rolling_upgrade_accept names",
		"request: {version: 1.10}":                             "rolling_upgrade_version must be text",
		"gates: {gates: longhron}":                             "rolling_upgrade_gates: longhron",
		"schedule: {window: {start: '22:00'}}":                 "rolling_upgrade_window.end is required",
		"schedule: {window: {start: '22:00', end: midnight}}":  "rolling_upgrade_window: end:",
		"schedule: {report: /dev/null/report}":                 "rolling_upgrade_report: cannot write",
		"schedule: {snapshot_dest: /dev/null/backups}":         "rolling_upgrade_snapshot_dest: cannot write",
		"drain: {delete_options: {delete_emptydir_data: huh}}": "rolling_upgrade_delete_options.delete_emptydir_data must be",
	} {
		settings, err := role("rolling_upgrade").Decode(parse(t, text))
		if err == nil {
			err = rolesettings.Check(settings, false)
		}

		assert.ErrorContains(t, err, want, text)
	}
}

func TestAnUnknownVariableGetsTheNearestKnownOne(t *testing.T) {
	var said []string
	for _, found := range role("upgrade_cluster").Unknown([]string{"upgrade_cluster_skip", "rolling_upgrade_batchsize", "upgrade_cluster_x", "other"}) {
		said = append(said, found.String())
	}

	assert.Equal(t, []string{
		"upgrade_cluster_x: the role has no such variable, so it has no effect.",
		"rolling_upgrade_batchsize: the role has no such variable, so it has no effect. Did you mean rolling_upgrade_batch_size?",
	}, said)
	assert.Empty(t, role("etcd_backup").Unknown([]string{"etcd_backup_result"}))
}
