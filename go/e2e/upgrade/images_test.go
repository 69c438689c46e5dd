package upgrade_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

var (
	storage = strings.Repeat("a", 64)
	gpu     = strings.Repeat("b", 64)
)

const emptySchematic = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"

func TestEachNodeKeepsItsImage(t *testing.T) {
	s := start(t, labtest.Options{Scenario: `
format: 1
controlPlanes: 1
workers: 6
talos: v1.9.0
rebootTime: 300ms
missingImages: [v1.9.999]
schematics: {` + storage + `: [iscsi-tools, util-linux-tools], ` + gpu + `: [nvidia]}
nodes:
  w1: {schematic: ` + storage + `, installImage: "ghcr.io/siderolabs/installer:v1.8.0"}
  w2: {schematic: ` + gpu + `, installImage: "factory.talos.dev/metal-installer/` + storage + `:v1.8.0"}
  w3: {schematic: ` + gpu + `, installImage: ""}
  w4: {secureBoot: true}
  w5: {platform: aws}
  w6: {schematic: ` + storage + `, factory: "registry.example:5000"}
`})

	s.step(t, "the generic installer is refused before any cordon, with the extensions at stake", func(t *testing.T) {
		result := s.Module(t, "talos_upgrade", args{"nodes": "w1,w2", "image": "ghcr.io/siderolabs/installer:v1.9.6"}).Fails(t, "extensions_lost")

		assert.Contains(t, result.Msg, "iscsi-tools, util-linux-tools")
		assert.Contains(t, result.Msg, "nvidia")
		assert.False(t, result.Changed)
		s.requireUntouched(t)
	})

	s.step(t, "a missing image, a skipped minor, a downgrade and an unsupported Kubernetes are refused before any cordon", func(t *testing.T) {
		for version, reason := range map[string]string{"v1.9.999": "image_unavailable", "v1.11.6": "unsupported_path", "v1.8.4": "downgrade"} {
			s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": version}).Fails(t, reason)
		}

		plan := s.Module(t, "talos_upgrade_plan", args{"version": "v1.13.9"}).Fails(t, "kubernetes_incompatible")
		assert.Contains(t, plan.Msg, "Upgrade Kubernetes to 1.31")
		assert.Empty(t, s.did(t, journal.Cordon, journal.Upgrade))
	})

	s.step(t, "given a version, only the tag changes, whatever the config's install image says", func(t *testing.T) {
		request := args{"nodes": "w1,w2,w3,w4,w5,w6", "version": "1.9.6"}

		assert.True(t, s.Module(t, "talos_upgrade", labtest.Check(request)).OK(t).Changed)
		s.requireUntouched(t)
		assert.True(t, s.Module(t, "talos_upgrade", request).OK(t).Changed)

		for node, image := range map[string]string{
			"w1": "factory.talos.dev/metal-installer/" + storage,
			"w2": "factory.talos.dev/metal-installer/" + gpu,
			"w3": "factory.talos.dev/metal-installer/" + gpu,
			"w4": "factory.talos.dev/installer-secureboot/" + emptySchematic,
			"w5": "factory.talos.dev/aws-installer/" + emptySchematic,
			"w6": "registry.example:5000/installer/" + storage,
		} {
			assert.Equal(t, image+":v1.9.6", s.installed(t, node))
		}

		s.requireRunning(t, "v1.9.6", "w1", "w6")
		s.requireNothingLeft(t)
	})

	s.step(t, "the same version, with or without its v, changes nothing and takes no lock", func(t *testing.T) {
		assert.False(t, s.Module(t, "talos_upgrade", args{"nodes": "w1,w4", "version": "v1.9.6"}).OK(t).Changed)
		assert.Empty(t, s.did(t, journal.Write))
		s.requireUntouched(t)
	})

	s.step(t, "a new schematic at the same version is a change, and its rerun is not", func(t *testing.T) {
		request := args{"nodes": "w2", "version": "v1.9.6", "schematic": storage}

		first := s.Module(t, "talos_upgrade", request).OK(t)
		assert.True(t, first.Changed)
		assert.Contains(t, first.Finding(t, "schematic_changed").Message, "nvidia")
		assert.False(t, s.Module(t, "talos_upgrade", request).OK(t).Changed)
		assert.Equal(t, []string{"boot w2"}, s.did(t, journal.Boot))
	})

	s.step(t, "rolling that back twice boots once, though the version cannot tell", func(t *testing.T) {
		request := args{"nodes": "w2", "from_version": "v1.9.6"}

		assert.Equal(t, gpu, s.Module(t, "talos_rollback", request).OK(t).Get("nodes.0.schematic"))
		assert.False(t, s.Module(t, "talos_rollback", request).OK(t).Changed)

		boots := args{"w2": s.Module(t, "talos_info", args{"nodes": "w2"}).OK(t).Get("nodes.0.boot_id")}
		assert.True(t, s.Module(t, "talos_reboot", args{"nodes": "w2", "boot_ids": boots}).OK(t).Changed)
		assert.False(t, s.Module(t, "talos_reboot", args{"nodes": "w2", "boot_ids": boots}).OK(t).Changed)
		assert.Equal(t, []string{"rollback w2", "reboot w2"}, s.did(t, journal.Rollback, journal.Reboot))
	})

	s.step(t, "a stale Node whose address has passed to another machine gets that one no reboot", func(t *testing.T) {
		s.Apply(t, `{apiVersion: v1, kind: Node, metadata: {name: gone}, status: {addresses: [{type: InternalIP, address: `+s.Node(t, "w4")+`}]}}`)

		assert.Contains(t, s.Module(t, "talos_reboot", args{"nodes": "gone"}).Fails(t, "unreachable").Msg, "w4 answers at")
		assert.Empty(t, s.did(t, journal.Cordon, journal.Reboot))
		s.Kubectl(t, "delete", "node", "gone")
	})

	s.step(t, "a node that lost its extensions stays cordoned until a rerun has restored them", func(t *testing.T) {
		request := args{"nodes": "w1", "version": s.next()}

		s.Fault(t, "w1", "loses-extensions")
		assert.Contains(t, s.Module(t, "talos_upgrade", request).Fails(t, "extensions_lost").Msg, "iscsi-tools")
		require.Equal(t, []string{"w1"}, s.cordoned(t))

		s.Module(t, "talos_upgrade", request).OK(t)
		assert.Equal(t, storage, s.Module(t, "talos_info", args{"nodes": "w1"}).OK(t).Get("nodes.0.schematic"))
		s.requireNothingLeft(t)
	})

	s.step(t, "a staged upgrade and a power cycle reach the node as such", func(t *testing.T) {
		version := s.next()

		s.Module(t, "talos_upgrade", args{"nodes": "w3", "version": version, "stage": true, "reboot_mode": "powercycle"}).OK(t)
		s.requireRunning(t, version, "w3")

		details := s.Journal(t).Since(s.mark).Of(journal.Upgrade)[0].Details
		assert.Equal(t, "true", details["stage"])
		assert.Equal(t, "powercycle", strings.ToLower(details["reboot_mode"]))
	})
}

func TestSeveralMinorsInOneRun(t *testing.T) {
	s := start(t, labtest.Options{Scenario: `
{format: 1, controlPlanes: 1, workers: 2, talos: v1.8.3, rebootTime: 300ms,
 schematics: {` + storage + `: [iscsi-tools], ` + gpu + `: [nvidia]}, nodes: {w1: {schematic: ` + storage + `}, w2: {schematic: ` + gpu + `}}}`})

	s.step(t, "the whole cluster passes through each minor, and each node keeps its schematic", func(t *testing.T) {
		s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.11.6", "rolling_upgrade_via": []string{"v1.9.5"}}).OK(t)

		var want, installed []string

		for _, version := range []string{"v1.9.5", "v1.10.9", "v1.11.6"} {
			want = append(want, "ghcr.io/siderolabs/installer:"+version,
				"factory.talos.dev/installer/"+storage+":"+version, "factory.talos.dev/installer/"+gpu+":"+version)
		}

		for _, entry := range s.Journal(t).Of(journal.Upgrade) {
			installed = append(installed, entry.Object)
		}

		assert.Equal(t, want, installed)
		assert.NotContains(t, s.did(t, journal.ImagePull, journal.Cordon)[9:], "image-pull w2", "every image is pulled before the first cordon")
		s.requireRunning(t, "v1.11.6", "cp1", "w1", "w2")
		s.requireNothingLeft(t)
	})
}
