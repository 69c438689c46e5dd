package roles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const schematic = "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515"

func TestHostsSelectNodes(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 3, Talos: "v1.9.5"})
	plugin := []string{"-i", s.path("prod.talos.yml")}

	handWritten := func(t *testing.T, extra string) []string {
		t.Helper()

		// w2 has an alias, and w3 is known by its name alone.
		return []string{"-i", s.write(t, "hosts.ini", fmt.Sprintf("[pool]\nw1 ansible_host=%s\nsecond ansible_host=%s\nw3\n%s\n[pool:vars]\ntalosconfig=%s",
			s.Node(t, "w1"), s.Node(t, "w2"), extra, s.Talosconfig))}
	}

	s.step(t, "a role on a group with a limit reboots those nodes once, under one lock", func(t *testing.T) {
		play := s.play(t, "- {hosts: talos_worker, gather_facts: false, roles: [daytwo.talos.rolling_reboot]}", nil, append(plugin, "--limit", "w1,w2")...).OK(t)

		assert.Equal(t, []string{"w1", "w2"}, s.booted(t))
		assert.Equal(t, 1, strings.Count(play.Stdout, "Take the lock"))
		assert.Regexp(t, `Cluster \w+ at 127\..*talosconfig`, play.Stdout)
	})

	s.step(t, "a shipped playbook follows the inventory, and each host has its own image, schematic and skip", func(t *testing.T) {
		s.write(t, "own/host_vars/w1.yml", "installer_image: registry.example/own/installer")
		s.write(t, "own/host_vars/w2.yml", "rolling_upgrade_schematic: "+schematic)
		s.write(t, "own/host_vars/w3.yml", "rolling_upgrade_skip: true")
		inventory := s.write(t, "own/prod.talos.yml", s.read(t, "prod.talos.yml"))

		s.play(t, "daytwo.talos.rolling_upgrade", args{"talos_version": "v1.9.6"}, "-i", inventory, "--limit", "talos_worker").OK(t)

		upgrades := s.Journal(t).Since(s.mark).Of(journal.Upgrade)
		if assert.Equal(t, []string{"w1", "w2"}, s.booted(t)) {
			assert.Equal(t, "registry.example/own/installer:v1.9.6", upgrades[0].Object)
			assert.Contains(t, upgrades[1].Object, schematic+":v1.9.6")
		}
	})

	s.step(t, "serial makes batches of a hand-written inventory, and a failure stops every host and later batch", func(t *testing.T) {
		s.write(t, "tasks/refuse.yml", "- {fail: {msg: not today}, when: \"'w2' in roll_wave.nodes\"}")

		play := s.play(t, `
- hosts: pool
  serial: 2
  gather_facts: false
  vars: {rolling_reboot_hooks: {before_wave: refuse.yml}}
  roles: [daytwo.talos.rolling_reboot]
  tasks: [{debug: {msg: "went {{ 'on' }}"}}]
`, nil, handWritten(t, "")...).Fails(t, "not today")

		assert.Equal(t, []string{"w1"}, s.booted(t))
		assert.NotContains(t, play.Stdout, "went on")
	})

	s.step(t, "mistakes in the hosts are refused with nothing touched", func(t *testing.T) {
		const playbook = "- {hosts: pool, gather_facts: false, roles: [daytwo.talos.rolling_reboot]}"

		s.play(t, playbook, nil, append(handWritten(t, "w9"), "--limit", "w9")...).Fails(t, "host_not_a_node")
		s.play(t, playbook, nil, handWritten(t, "cp1 rolling_reboot_drain=false")...).Fails(t, "rolling_reboot_drain: it differs")

		s.write(t, "clusters/group_vars/clusters.yml", "talos_clusters: clusters")
		s.play(t, "daytwo.talos.rolling_reboot", nil, "-i", s.write(t, "clusters/hosts", "[clusters]\nprod")).Fails(t, "-e talos_clusters=GROUP")

		s.requireUntouched(t)
		s.requireNeverLocked(t)
	})
}
