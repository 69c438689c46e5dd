//go:build long

package etcd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
)

func TestControlPlaneRemoval(t *testing.T) {
	s := start(t, 3, 1)

	s.step(t, "a wiped node joins as a new member", func(t *testing.T) {
		before := s.members(t)["cp2"].ID

		s.Module(t, "talos_reset", args{"node": "cp2", "wipe": "ephemeral", "reboot": true}).OK(t)
		assert.NotEqual(t, before, s.members(t)["cp2"].ID)
		assert.False(t, s.members(t)["cp2"].Learner)
	})

	s.step(t, "nodes are judged on the etcd that those before them leave", func(t *testing.T) {
		s.Module(t, "talos_remove_node", args{"nodes": "cp1,cp2,cp3"}).Fails(t, "last_member")
		s.requireUntouched(t)
	})

	s.step(t, "the role removes the leader, which is the kubeconfig's endpoint too", func(t *testing.T) { removeLeader(t, s) })

	s.step(t, "a removal that is killed during the reset is finished by the next", func(t *testing.T) {
		options := args{"node": "cp3", "lock_duration": "3s"}

		first := s.StartModule(t, "talos_remove_node", options)
		s.WaitJournalSince(t, s.mark, func(entry journal.Entry) bool { return entry.Action == journal.Reset })
		first.Kill()
		s.WaitJournalSince(t, s.mark, func(entry journal.Entry) bool { return entry.Action == journal.Down })

		s.Module(t, "talos_remove_node", options).OK(t)
		assert.Equal(t, []string{"reset cp3", "node-delete cp3"}, s.did(t, journal.Reset, journal.DeleteNode))
		assert.Len(t, s.members(t), 1)
	})
}

func removeLeader(t *testing.T, s *site) {
	s.Fault(t, "cp1", "take-leadership")

	backups := t.TempDir()
	vars := args{"remove_node_name": "cp1", "remove_node_snapshot_dest": backups}

	assert.NotZero(t, s.Playbook(t, "playbooks/remove_node.yml", vars, "--check").OK(t).Recap.Changed)
	s.requireUntouched(t)
	assert.Empty(t, files(t, backups, "*"))

	s.Playbook(t, "playbooks/remove_node.yml", vars).OK(t)
	assert.Equal(t, []string{"cordon cp1", "etcd-forfeit-leadership cp1", "reset cp1", "node-delete cp1"},
		s.did(t, journal.Cordon, journal.ForfeitLeadership, journal.Reset, journal.RemoveMember, journal.DeleteNode))
	assert.NotContains(t, s.members(t), "cp1")
	assert.Len(t, files(t, backups, "*.snapshot"), 1)
	assert.Zero(t, s.Playbook(t, "playbooks/remove_node.yml", vars).OK(t).Recap.Changed)
}
