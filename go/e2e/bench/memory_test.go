//go:build bench

package bench_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
	"daytwo.talos/internal/maintenance"
)

type args = labtest.Args

const targetMegabytes = 100

// gauge runs modules on one lab, and keeps the highest peak and the last result of each.
type gauge struct {
	*labtest.Lab

	t       *testing.T
	peaks   map[string]float64
	results map[string]labtest.Result
}

// memory measures every module at its real work. Each stage leaves less of the lab than it found.
func memory(t *testing.T, lab *labtest.Lab) string {
	t.Helper()

	g := &gauge{Lab: lab, t: t, peaks: map[string]float64{}, results: map[string]labtest.Result{}}

	var all []string
	for _, node := range lab.Nodes(t) {
		all = append(all, node.Name)
	}

	g.reading(all)
	g.describing()
	g.changing(all)
	g.reporting()
	g.checkingAPlan(all)
	g.supporting()
	g.replacing("w20")
	g.removing("w21", "w22", "w23")
	g.recovering()

	listed := strings.Fields(labtest.StartProcess(t, nil, labtest.ModuleBinary(), "--list").Wait(t).Stdout)
	require.ElementsMatch(t, listed, slices.Collect(maps.Keys(g.peaks)), "every module needs a case")

	table := fmt.Sprintf("| Module | Peak memory | Under %d MB |\n|---|---|---|\n", targetMegabytes)
	for _, module := range listed {
		table += fmt.Sprintf("| %s | %.0f MB | %t |\n", module, g.peaks[module], g.peaks[module] < targetMegabytes)
	}

	return table
}

func (g *gauge) reading(all []string) {
	g.run("talos_info", args{})
	g.run("talos_health", args{})
	g.run("talos_etcd_info", args{})
	g.run("talos_logs", args{"nodes": all, "services": "kubelet", "kernel": true, "diagnose": true})
	g.run("talos_config_info", args{"nodes": all})
	g.run("talos_config_validate", args{"src": g.MachineConfig("cp1"), "platform": "cloud"})
	g.run("k8s_drain_forecast", args{})
	g.run("talos_status", args{})
	g.run("talos_run_start", args{"settings": args{"role": "rolling_reboot"}})
	g.run("talos_config_plan", args{"patches": []string{"machine: {nodeLabels: {bench: measured}}"}})
	g.run("talos_k8s_upgrade_plan", args{"version": "v1.31.0"})
	g.run("talos_upgrade_cluster_plan", args{"talos_version": "v1.11.6", "kubernetes_version": "v1.33.1"})
	g.run("talos_remove_node_plan", args{"nodes": "w22"})
	g.run("talos_replace_node_plan", args{"node": "w20", "tasks": labtest.Path("tests", "benchmarks", "k8s_drain.yml")})

	var plan maintenance.Plan

	require.NoError(g.t, json.Unmarshal([]byte(g.run("talos_reboot_plan", args{"batch_size": "auto"}).Stdout), &plan))
	g.run("talos_wave_plan", args{"waves": slices.DeleteFunc(plan.Passes[0].Waves, func(w maintenance.Wave) bool { return !w.Replan })})
	g.run("talos_upgrade_plan", args{"version": "v1.11.6"})
	g.run("talos_upgrade_route", args{"talos_version": "v1.11.6", "kubernetes_version": "v1.33.1"})
	g.run("maintenance_window", args{"start": "22:00", "end": "04:00", "timezone": "Europe/Berlin"})
	g.change("talos_kubeconfig", args{"dest": g.t.TempDir()})
}

func (g *gauge) changing(all []string) {
	images := args{}
	for _, node := range all {
		images[node] = []string{"ghcr.io/siderolabs/installer:v1.9.1"}
	}

	g.run("talos_image_pull", args{"images": images})

	var previous struct{ Nodes json.RawMessage }

	require.NoError(g.t, json.Unmarshal([]byte(g.run("talos_config_info", args{"nodes": all[3:5], "show_secrets": true}).Stdout), &previous))
	g.change("talos_config", args{"nodes": all, "patches": []string{"machine: {nodeLabels: {bench: measured}}"}, "settle_time": 0})
	g.run("talos_config_restore", args{"previous": previous.Nodes})
	g.change("talos_k8s_upgrade", args{"version": "v1.31.0", "batch_size": "50%"})
	g.change("talos_upgrade", args{"version": "v1.9.1", "nodes": all})
	g.change("talos_rollback", args{"from_version": "v1.9.1", "nodes": all[3:5]})
	g.change("talos_reboot", args{"nodes": []string{"cp2", "w19"}})
	g.change("k8s_safe_drain", args{"name": "w47", "delete_options": args{"ignore_daemonsets": true}})
	g.change("k8s_safe_drain", args{"name": "w47", "state": "uncordon"})

	g.Fault(g.t, "cp1", "etcd-bloat", "20")
	g.change("talos_etcd_defrag", args{})
}

func (g *gauge) supporting() {
	t := g.t

	g.run("talos_resource_info", args{"kind": "members"})
	g.change("talos_support_bundle", args{"dest": t.TempDir()})
	g.change("talos_credentials", args{"dest": t.TempDir(), "kubeconfig_dest": t.TempDir()})

	off := args{"nodes": "w30", "record_dir": t.TempDir()}
	g.change("talos_shutdown", maps.Clone(off))
	g.Fault(t, "w30", "power-on")
	g.change("talos_start", off)

	// A new CA would end the credentials with which the other modules are measured.
	dir := t.TempDir()
	g.run("talos_rotate_plan", args{"cluster_dir": dir})
	g.change("talos_rotate", args{"cluster_dir": dir, "step": "swap", "begin": "bootstrap_token"})

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{http.MethodGet: "[]", http.MethodPost: "{}"}[r.Method])
	}))
	defer server.Close()

	g.run("roll_notify", args{"url": server.URL, "event": "start", "operation": "bench"})
	g.change("alertmanager_silence", args{"url": server.URL, "cluster": "lab", "nodes": "w1"})
}

func TestSupportBundle(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 3})
	for _, node := range lab.Nodes(t) {
		lab.Fault(t, node.Name, "big-log", "256")
	}

	g := &gauge{Lab: lab, t: t, peaks: map[string]float64{}, results: map[string]labtest.Result{}}

	bundle, err := zip.OpenReader(g.change("talos_support_bundle", args{"dest": t.TempDir()}).Get("dest").(string))
	require.NoError(t, err)

	defer bundle.Close()

	var size uint64
	for _, file := range bundle.File {
		size += file.UncompressedSize64
	}

	require.Greater(t, size, uint64(1<<30))
	require.Less(t, g.peaks["talos_support_bundle"], 150.0)
}

func (g *gauge) reporting() {
	earlier := func(module string) json.RawMessage { return json.RawMessage(g.results[module].Stdout) }

	g.run("maintenance_report", args{
		"forecast": earlier("k8s_drain_forecast"), "info": earlier("talos_info"), "health": earlier("talos_health"), "dest": filepath.Join(g.t.TempDir(), "check"),
	})
	g.run("roll_report", args{
		"operation": "rolling_upgrade", "started": time.Now().Format(time.RFC3339), "plan": earlier("talos_upgrade_plan"),
		"task_results": []any{earlier("talos_upgrade"), earlier("talos_health")}, "dest": filepath.Join(g.t.TempDir(), "roll"),
	})
}

func (g *gauge) checkingAPlan(all []string) {
	t, folder := g.t, g.t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(labtest.Path("tests", "integration", "etcd", "terraform"))))
	writeJSON(t, filepath.Join(folder, "lab.auto.tfvars.json"), args{"lab_binary": labtest.LabBinary(), "lab_dir": g.Dir, "nodes": all, "live": false})

	const machine = `terraform_data.vm["w20"]`

	var shown labtest.Output

	for _, command := range [][]string{{"apply", "-auto-approve"}, {"plan", "-out=plan", "-replace=" + machine}, {"show", "-json", "plan"}} {
		shown = g.Run(t, "tofu", append([]string{"-chdir=" + folder}, command...)...)
		require.Zero(t, shown.Code, shown.String())
	}

	writeJSON(t, filepath.Join(folder, "plan.json"), json.RawMessage(shown.Stdout))
	g.run("terraform_plan_check", args{"plan_json": filepath.Join(folder, "plan.json"), "replace": machine, "allow": "terraform_data.config*"})
}

func (g *gauge) replacing(node string) {
	token := g.run("k8s_maintenance_lock", args{"operation": "replace_node", "target": node}).Get("lock_token")

	for _, step := range []string{"assess", "take_out", "recreate", "boot", "join", "finish"} {
		if step == "boot" {
			g.Replace(g.t, node)
		}

		g.run("talos_replace_node", args{"node": node, "step": step, "lock_token": token, "dest": g.t.TempDir() + "/"})
	}

	g.run("k8s_maintenance_lock", args{"state": "absent", "outcome": "finished", "lock_token": token})
}

func (g *gauge) removing(reset, removed, dead string) {
	g.change("talos_reset", args{"nodes": reset, "wipe": "ephemeral", "reboot": true})
	g.run("k8s_node", args{"name": reset})
	g.change("talos_remove_node", args{"nodes": removed})

	// Kubernetes would take a minute to notice.
	g.Fault(g.t, dead, "power-off")
	_, err := g.Kube(g.t).CoreV1().Nodes().PatchStatus(g.t.Context(), dead, []byte(`{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`))
	require.NoError(g.t, err)
	g.change("k8s_node", args{"name": dead, "state": "absent"})
}

func (g *gauge) recovering() {
	saved := g.change("talos_etcd_snapshot", args{"dest": g.t.TempDir()})

	g.change("talos_etcd_member", args{"state": "absent", "name": "cp3", "accept": "member_alive"})
	g.Fault(g.t, "cp3", "power-off")
	g.Fault(g.t, "cp2", "power-off")
	g.change("talos_etcd_recover", args{"src": saved.Get("dest"), "confirm": saved.Get("snapshot.cluster.name"), "accept": "node_state_unknown"})
}

// change is run for a module that must have found work to do.
func (g *gauge) change(module string, options args) labtest.Result {
	g.t.Helper()

	result := g.run(module, options)
	require.True(g.t, result.Changed, "%s changed nothing: %s", module, result.Msg)

	return result
}

// A child inherits the peak of the process that starts it, so a small one stands between.
const measure = `import resource, subprocess, sys
subprocess.run(sys.argv[2:])
with open(sys.argv[1], "w") as peak:
    peak.write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)))`

func (g *gauge) run(module string, options args) labtest.Result {
	t, folder := g.t, g.t.TempDir()
	t.Helper()

	request, peak := filepath.Join(folder, "args"), filepath.Join(folder, "peak")
	options["_ansible_module_name"] = module
	writeJSON(t, request, options)

	began := time.Now()
	process := labtest.StartProcess(t, []string{"TALOSCONFIG=" + g.Talosconfig, "KUBECONFIG=" + g.Kubeconfig}, "python", "-c", measure, peak, labtest.ModuleBinary(), request)
	result := labtest.ModuleRun{Process: process}.Wait(t).OK(t)

	text, err := os.ReadFile(peak)
	require.NoError(t, err)

	bytes, err := strconv.ParseFloat(string(text), 64)
	require.NoError(t, err)

	t.Logf("%s: %.0f MB in %.1f s", module, bytes/1e6, time.Since(began).Seconds())
	g.peaks[module], g.results[module] = max(g.peaks[module], bytes/1e6), result

	return result
}

func writeJSON(t *testing.T, path string, value any) {
	t.Helper()

	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, text, 0o600))
}
