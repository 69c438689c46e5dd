//go:build long

package folder_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestCreationOnEachForm(t *testing.T) {
	for talos, keys := range map[string]string{
		"v1.8.3": "kubernetes: v1.31.0\ncontract: v1.8", "v1.13.9": "kubernetes: v1.34.3", "v1.14.0": "kubernetes: v1.34.3\ncontract: v1.14",
	} {
		t.Run(talos, func(t *testing.T) {
			s := describeBlank(t, labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: talos, Blank: true}), talos)
			s.edit(t, "kubernetes: v1.32.0", keys)
			s.step(t, nil)
			assert.Equal(t, fmt.Sprintf("cp1 Talos (%s);w1 Talos (%[1]s);", talos), s.nodes(t))
			s.RequireCleanAudit(t)
		})
	}
}

func TestMachinesFromStaleImages(t *testing.T) {
	s := describeBlank(t, labtest.Start(t, labtest.Options{Talos: "v1.12.6", Blank: true}), "v1.12.6")
	s.run(t, "converge", nil).OK(t)

	s.addNode(t, "w1", s.Add(t, "w1", "--talos", "v1.11.5"), "extensions: [zfs]")
	s.addNode(t, "w2", s.Add(t, "w2", "--talos", "v1.11.5", "--with", "{diskImage: true}"), "extensions: [zfs]")
	s.step(t, nil)

	assert.Equal(t, "cp1 Talos (v1.12.6);w1 Talos (v1.12.6);w2 Talos (v1.12.6);", s.nodes(t))

	for _, node := range []string{"w1", "w2"} {
		assert.Equal(t, "zfs", labtest.Module(t, "talos_info", args{"cluster_dir": s.dir, "nodes": node}).OK(t).Get("nodes.0.extensions.0.name"), node)
	}

	s.RequireCleanAudit(t)
}

func TestAddNodeDoesNothingElse(t *testing.T) {
	s := adopted(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.12.6", Kubernetes: "v1.32.0"})
	s.edit(t, "kubernetes: v1.32.0", "kubernetes: v1.33.0")
	s.write(t, "patches/all/pending.yaml", "machine: {sysctls: {vm.swappiness: '1'}}")

	for _, name := range []string{"cp2", "cp3"} {
		s.addNode(t, name, s.Add(t, name), "role: controlplane")
	}

	s.addNode(t, "w2", s.Add(t, "w2"), "")
	s.Fault(t, "cp2", "late-promotion", "3s")

	names, mark := args{"add_node_name": []string{"cp2", "cp3"}}, s.Mark(t)
	s.run(t, "add_node", names).OK(t)

	assert.Equal(t, []string{"apply-config cp2", "etcd-promote cp2", "apply-config cp3", "etcd-promote cp3"},
		s.Journal(t).Since(mark).Of(journal.ApplyConfig, journal.Promote).Lines())
	assert.Equal(t, "v1.32.0", s.kubectl(t, "get", "node", "cp3", "-o", "jsonpath={.status.nodeInfo.kubeletVersion}"), "it joins the Kubernetes that runs")
	assert.Zero(t, s.run(t, "add_node", names).OK(t).Recap.Changed)

	s.run(t, "converge", nil).OK(t)
	assert.Equal(t, "v1.33.0", s.kubectl(t, "get", "node", "w2", "-o", "jsonpath={.status.nodeInfo.kubeletVersion}"))

	s.edit(t, "role: controlplane}", "role: controlplane, state: absent}")
	assert.Contains(t, s.run(t, "converge", nil).OK(t).String(), "even_voters")
	s.RequireCleanAudit(t)
}

const networkPlugin = `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cni, namespace: kube-system}
spec:
  selector: {matchLabels: {app: cni}}
  template:
    metadata: {labels: {app: cni}}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers: [{name: agent, image: registry.example/cni}]
      volumes: [{name: config, hostPath: {path: /etc/cni/net.d}}]
`

func TestAClusterWithoutCNI(t *testing.T) {
	s := describeBlank(t, labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.12.6", Blank: true}), "v1.12.6")
	s.write(t, "patches/all/cni.yaml", "cluster: {network: {cni: {name: none}}}")
	s.step(t, nil)

	s.addNode(t, "w2", s.Add(t, "w2"), "")
	s.step(t, nil)

	ready := func() string {
		return s.kubectl(t, "get", "nodes", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`)
	}
	require.Equal(t, "False False False", ready())

	hooks := site{dir: t.TempDir()}
	hooks.write(t, "cni.yaml", networkPlugin)
	hooks.write(t, "install.yml", "- ansible.builtin.command: kubectl --kubeconfig {{ converge_cni_kubeconfig }} apply -f "+filepath.Join(hooks.dir, "cni.yaml"))

	hook := args{"converge_install_cni": filepath.Join(hooks.dir, "install.yml")}
	s.run(t, "converge", hook).OK(t)
	assert.Equal(t, "True True True", ready())
	assert.Zero(t, s.run(t, "converge", hook).OK(t).Recap.Changed)
}

func TestConvergeAlongARoute(t *testing.T) {
	s := adopted(t, labtest.Options{ControlPlanes: 1, Workers: 2, Talos: "v1.10.9", Kubernetes: "v1.32.0"})
	s.edit(t, "talos: v1.10.9", "talos: v1.12.6\nfactory: "+s.Factory(t))
	s.edit(t, "kubernetes: v1.32.0", "kubernetes: v1.34.3")
	s.edit(t, "defaults:", "defaults:\n  extensions: [iscsi-tools]")
	s.write(t, "patches/all/env.yaml", "machine: {env: {EXAMPLE: changed}}\n")

	assert.ElementsMatch(t, []string{"boot cp1", "boot w1", "boot w2", "boot cp1", "boot w1", "boot w2"}, s.step(t, nil).Of(journal.Boot).Lines())
	assert.Equal(t, "v1.34.3", s.kubectl(t, "get", "node", "w2", "-o", "jsonpath={.status.nodeInfo.kubeletVersion}"))
	s.RequireCleanAudit(t)
}
