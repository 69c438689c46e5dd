package etcd_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func (s *site) readBack(t *testing.T, name string) labtest.Output {
	t.Helper()

	return s.Run(t, "kubectl", "get", "configmap", name, "-o", "jsonpath={.data.word}")
}

// foreignSnapshot is talosctl's snapshot of another cluster, whose name is the same.
func foreignSnapshot(t *testing.T, path string) {
	t.Run("another cluster is backed up", func(t *testing.T) {
		other := start(t, 1, 0)
		other.Talosctl(t, "-n", other.Node(t, "cp1"), "etcd", "snapshot", path)
	})
}

func TestRecovery(t *testing.T) {
	folder := t.TempDir()
	src, foreign := filepath.Join(folder, "good.snapshot"), filepath.Join(folder, "foreign.snapshot")
	foreignSnapshot(t, foreign)

	s := start(t, 3, 1)
	s.Kubectl(t, "create", "configmap", "before", "--from-literal=word=kept")
	name := s.Module(t, "talos_etcd_snapshot", args{"dest": src}).OK(t).Get("snapshot.cluster.name")
	s.Kubectl(t, "create", "configmap", "after", "--from-literal=word=lost")

	lost := []string{"node_state_unknown:cp2", "node_state_unknown:cp3"}
	options := args{"src": src, "confirm": name, "accept": lost}

	s.step(t, "it refuses while there is a quorum", func(t *testing.T) {
		s.Module(t, "talos_etcd_recover", with(options, args{"accept": "quorum_exists"})).Fails(t, "quorum_exists")
		s.requireUntouched(t)
	})

	s.Fault(t, "cp2", "power-off")
	s.Fault(t, "cp3", "power-off")

	s.step(t, "without quorum info still answers, and no member is removed", func(t *testing.T) {
		removing := s.StartModule(t, "talos_etcd_member", args{"state": "absent", "id": "0000000000000001"})
		replacing := s.StartModule(t, "talos_replace_node", args{"node": "cp3"})

		info := s.Module(t, "talos_etcd_info", nil).OK(t)
		assert.Equal(t, []any{false, true, false}, []any{info.Get("quorum"), info.Get("members.0.alive"), info.Get("members.1.alive")})
		assert.Contains(t, removing.Wait(t).Fails(t, "quorum_lost").Msg, "etcd_recover")
		replacing.Wait(t).Fails(t, "quorum_lost")
		s.requireUntouched(t)
	})

	s.step(t, "a bad snapshot, a wrong name or an unknown node is refused before anything is wiped", func(t *testing.T) {
		whole := read(t, src)
		flipped := slices.Clone(whole)
		flipped[len(flipped)/2] ^= 1

		for _, damaged := range [][]byte{whole[:len(whole)/2048*1024], flipped} {
			path := filepath.Join(t.TempDir(), "damaged.snapshot")
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			s.Module(t, "talos_etcd_recover", with(options, args{"src": path})).Fails(t, "snapshot_damaged")
		}

		refusals := map[string]labtest.ModuleRun{
			"snapshot_foreign":   s.StartModule(t, "talos_etcd_recover", with(options, args{"src": foreign})),
			"not_confirmed":      s.StartModule(t, "talos_etcd_recover", with(options, args{"confirm": "another"})),
			"node_state_unknown": s.StartModule(t, "talos_etcd_recover", with(options, args{"accept": lost[:1]})),
		}
		checking := s.StartModule(t, "talos_etcd_recover", labtest.Check(options))

		for reason, run := range refusals {
			run.Wait(t).Fails(t, reason)
		}

		assert.True(t, checking.Wait(t).OK(t).Changed)
		s.requireUntouched(t)
		assert.Empty(t, files(t, folder, "salvaged-*"))
	})

	s.step(t, "the role saves the survivor's data, restores, and the object is read back", func(t *testing.T) {
		s.Replace(t, "cp2")
		s.WaitJournalSince(t, s.mark, labtest.Is(journal.Boot, "cp2"))

		s.Playbook(t, "playbooks/etcd_recover.yml", args{"etcd_recover_src": src, "etcd_recover_confirm": name, "etcd_recover_accept": lost[1:]}).OK(t)

		assert.Equal(t, []string{"etcd-snapshot cp1", "reset cp1", "etcd-recover cp1", "bootstrap cp1", "etcd-promote cp2"},
			s.did(t, journal.Snapshot, journal.Reset, journal.UploadSnapshot, journal.Bootstrap, journal.Promote))
		assert.Equal(t, "kept", s.readBack(t, "before").Stdout)
		assert.Contains(t, s.readBack(t, "after").Stderr, "NotFound")
		assert.Len(t, files(t, folder, "salvaged-*cp1*.snapshot"), 1)
	})

	s.step(t, "a rerun changes nothing", func(t *testing.T) {
		assert.False(t, s.Module(t, "talos_etcd_recover", labtest.Check(options)).OK(t).Changed)
		assert.False(t, s.Module(t, "talos_etcd_recover", options).OK(t).Changed)
		s.requireUntouched(t)
	})
}
