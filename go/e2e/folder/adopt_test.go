package folder_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const registryPassword = "correct-horse-battery"

const patched = `
format: 1
controlPlanes: 1
workers: 2
talos: %s
defaults:
  extensions: [siderolabs/iscsi-tools]
  patches:
    - machine: {sysctls: {vm.swappiness: "10"}}
    - machine: {registries: {config: {registry.example: {auth: {username: robot, password: ` + registryPassword + `}}}}}
nodes:
  cp1:
    patches: [{machine: {sysctls: {fs.inotify.max_user_watches: "65536"}}}]
  w1:
    patches: [{machine: {sysctls: {vm.nr_hugepages: "64"}}}, {machine: {env: {RACK: one}}}]
  w2:
    patches: [{machine: {sysctls: {vm.nr_hugepages: "64"}}}]
`

func TestAdoption(t *testing.T) {
	for talos, contract := range map[string]string{"v1.8.3": "v1.8", "v1.12.6": "v1.12", "v1.14.0": "v1.14"} {
		t.Run(talos, func(t *testing.T) {
			s := site{labtest.Start(t, labtest.Options{Scenario: fmt.Sprintf(patched, talos)}), filepath.Join(t.TempDir(), "prod")}
			mark := s.Mark(t)

			play := s.Playbook(t, "daytwo.talos.adopt", args{"talos_cluster_dir": s.dir}, "-vvvv").OK(t)
			files := s.files(t)

			for path, text := range files {
				assert.Equal(t, strings.Contains(text, registryPassword), path == "patches/all/secrets.yaml", path)
			}

			s.requireNoSecret(t, play.String())
			assert.Len(t, files, 7, "the description, the bundle and five patches")
			assert.Contains(t, files["cluster.yaml"], "contract: "+contract+"\n")
			assert.Equal(t, 1, strings.Count(files["cluster.yaml"], "iscsi-tools"))

			for text, level := range map[string]string{"vm.swappiness": "all", "max_user_watches": "control-plane", "nr_hugepages": "worker", "RACK": "node/w1"} {
				assert.Equal(t, []string{"patches/" + level}, foldersWith(files, text), text)
			}

			assert.InDelta(t, 0, s.plan(t, nil).OK(t).Get("wave_count"), 0)
			assert.False(t, s.Module(t, "talos_adopt", args{"cluster_dir": s.dir}).OK(t).Changed)
			assert.Empty(t, s.written(t, mark).Lines())

			dest := t.TempDir()
			labtest.Module(t, "talos_config_render", args{"cluster_dir": s.dir, "dest": dest}).OK(t)

			// The toolbox's talosctl is of 1.12.
			for _, node := range []string{"cp1", "w1", "w2"} {
				if contract != "v1.14" {
					assert.Contains(t, s.Talosctl(t, "validate", "--mode", "metal", "--config", filepath.Join(dest, node+".yaml")), "is valid")
				}
			}
		})
	}
}

func foldersWith(files map[string]string, text string) (folders []string) {
	for path, content := range files {
		if strings.Contains(content, text) {
			folders = append(folders, filepath.Dir(path))
		}
	}

	return folders
}

var secretValue = regexp.MustCompile(`(?m)^\s*(?:key|secret|token|bootstraptoken|secretboxencryptionsecret): (\S{16,})$`)

// requireNoSecret looks for the values of a plain bundle, and for the registry's password.
func (s site) requireNoSecret(t *testing.T, output string) {
	t.Helper()

	values := secretValue.FindAllStringSubmatch(s.read(t, "secrets.yaml"), -1)
	require.Len(t, values, 9)

	for _, value := range append(values, []string{"", registryPassword}) {
		require.NotContains(t, output, value[1])
	}
}

func TestThePlanOfAnAdoptedCluster(t *testing.T) {
	s := adopted(t, labtest.Options{Scenario: fmt.Sprintf(patched, "v1.11.6")})
	s.edit(t, "\nnodes:", "\nfactory: "+s.Factory(t)+"\nnodes:")

	mark, original := s.Mark(t), s.read(t, "cluster.yaml")
	edited := func(name string, test func(t *testing.T)) {
		t.Run(name, test)
		s.write(t, "cluster.yaml", original)
	}

	edited("a newer Talos changes no config", func(t *testing.T) {
		s.edit(t, "talos: v1.11.6", "talos: v1.12.6")

		plan := s.plan(t, nil).OK(t)
		assert.Empty(t, plan.Get("configs"))
		assert.InDelta(t, 3, plan.Get("wave_count"), 0)
	})

	edited("config, Talos, Kubernetes, extensions and membership are one plan", func(t *testing.T) {
		s.edit(t, "talos: v1.11.6", "talos: v1.12.6")
		s.edit(t, "kubernetes: v1.30.0", "kubernetes: v1.31.1")
		s.edit(t, "siderolabs/iscsi-tools", "siderolabs/iscsi-tools, siderolabs/zfs")

		report := t.TempDir()
		play := s.run(t, "converge", args{"converge_report": report, "talos_cluster_data": args{
			"nodes": args{"w2": args{"state": "absent"}, "w1": args{"patches": []any{
				args{"machine": args{"registries": args{"config": args{"registry.example": args{"auth": args{"password": registryPassword + "-new"}}}}}},
			}}},
		}}, "--check", "--diff").OK(t)

		for _, part := range []string{"configure and upgrade", "Kubernetes 1.31.1", "siderolabs/zfs", "WIPES", "auth.password"} {
			assert.Contains(t, play.String(), part)
		}

		s.requireNoSecret(t, play.String()+fmt.Sprint(site{dir: report}.files(t)))
	})

	edited("a node that is left out stays", func(t *testing.T) {
		s.write(t, "cluster.yaml", regexp.MustCompile(`(?m)^  w2:.*\n(    .*\n)*`).ReplaceAllString(original, ""))

		plan := s.plan(t, nil).OK(t)
		assert.Equal(t, "w2", plan.Finding(t, "node_not_described").Node)
		assert.InDelta(t, 0, plan.Get("wave_count"), 0)
	})

	edited("another endpoint is an identity change", func(t *testing.T) {
		s.edit(t, ":6443", ":6444")
		s.plan(t, nil).Fails(t, "identity_change")
	})

	edited("so is another cluster's bundle", func(t *testing.T) {
		s.Talosctl(t, "gen", "secrets", "--talos-version", "v1.6", "--force", "-o", filepath.Join(s.dir, "secrets.yaml"))
		s.plan(t, nil).Fails(t, "identity_change")
		s.plan(t, args{"talosconfig": s.Talosconfig}).Fails(t, "identity_change")
	})

	assert.Empty(t, s.written(t, mark).Lines())
}
