//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()

	dir := t.TempDir()

	for path, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600))
	}

	return dir
}

// TestCreation leaves the secrets out of the time, since the search for an RSA key takes anything up to seconds.
func TestCreation(t *testing.T) {
	table := "| Nodes | Creation |\n|---|---|\n"

	for _, workers := range []int{2, 20} {
		var samples []float64

		for round := range rounds() {
			t.Run(fmt.Sprint("3+", workers, ", round ", round), func(t *testing.T) {
				lab := labtest.Start(t, labtest.Options{Scenario: fmt.Sprintf("{format: 1, blank: true, talos: v1.12.6, controlPlanes: 3, workers: %d}", workers)})
				dir := writeFolder(t, map[string]string{"cluster.yaml": lab.Describe(t, "v1.12.6")})
				labtest.Module(t, "talos_secrets", args{"cluster_dir": dir}).OK(t)

				seconds, output := play(t, lab, "playbooks/converge.yml", args{"talos_cluster_dir": dir})
				require.Zero(t, output.Code, output.String())
				require.Len(t, lab.Journal(t).Of(journal.Install), 3+workers)
				lab.RequireCleanAudit(t)

				samples = append(samples, seconds)
			})
		}

		table += fmt.Sprintf("| 3 + %d | %.1f s |\n", workers, median(samples))
	}

	publish(t, "creation.md", table)
}

// TestRender measures the whole module, with a patch of its own for each node.
func TestRender(t *testing.T) {
	const nodes = 1000

	var description strings.Builder

	description.WriteString("name: large\nendpoint: https://127.0.0.1:6443\ntalos: v1.12.6\nkubernetes: v1.34.3\n" +
		"defaults: {disk: /dev/sda, extensions: [iscsi-tools]}\npools: {web: {labels: {pool: web}}}\nnodes:\n")

	files := map[string]string{
		"patches/all/time.yaml":       "machine: {time: {servers: [ntp.example]}, sysctls: {vm.swappiness: '10'}}",
		"patches/worker/kubelet.yaml": "machine: {kubelet: {extraArgs: {v: '2'}}}",
		"patches/pool/web/log.yaml":   "{apiVersion: v1alpha1, kind: KmsgLogConfig, name: remote, url: 'tcp://127.0.0.1:6050/'}",
	}

	for i := range nodes {
		address, keys := fmt.Sprintf("127.1.%d.%d", i/250, 1+i%250), "pool: web"
		if i < 3 {
			keys = "role: controlplane"
		}

		fmt.Fprintf(&description, "  n%d: {address: %s, %s}\n", i, address, keys)
		files[fmt.Sprintf("patches/node/n%d/network.yaml", i)] = "machine: {network: {interfaces: [{interface: eth0, addresses: [" + address + "/16]}]}}"
	}

	files["cluster.yaml"] = description.String()
	dir, request := writeFolder(t, files), filepath.Join(t.TempDir(), "args")

	labtest.Module(t, "talos_secrets", args{"cluster_dir": dir}).OK(t)
	writeJSON(t, request, args{"_ansible_module_name": "talos_config_render", "cluster_dir": dir, "dest": t.TempDir()})

	command := exec.CommandContext(t.Context(), labtest.ModuleBinary(), request)
	output, err := command.Output()
	require.NoError(t, err, string(output))
	require.Contains(t, string(output), "Rendered 1000 configs, of which 1000 changed")

	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	publish(t, "render.md", fmt.Sprintf("| Nodes | CPU | Peak memory |\n|---|---|---|\n| %d | %.1f s | %.0f MB |\n",
		nodes, (command.ProcessState.UserTime()+command.ProcessState.SystemTime()).Seconds(), float64(usage.Maxrss)*1024/1e6))
}

func (g *gauge) describing() {
	dir := g.t.TempDir()

	g.change("talos_adopt", args{"cluster_dir": dir})
	g.change("talos_secrets", args{"dest": g.t.TempDir()})
	g.change("talos_config_render", args{"cluster_dir": dir, "dest": g.t.TempDir()})
	g.change("talos_schematic", args{"extensions": "zfs", "version": "v1.9.0", "factory": g.Factory(g.t)})
	g.run("talos_bootstrap", args{"cluster_dir": dir})

	address := g.Add(g.t, "w48")
	wanted := args{"nodes": args{"w48": address}}

	g.run("talos_machine_info", args{"nodes": address})
	g.run("talos_cluster_plan", args{"cluster_dir": dir, "cluster_data": wanted})
	g.change("talos_converge", args{"cluster_dir": dir, "cluster_data": wanted, "step": "join", "targets": "w48"})
	g.change("talos_remove_node", args{"nodes": "w48"})
}
