//go:build long

package etcd_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestRecoveryFromWhatWasSalvaged(t *testing.T) {
	s, folder := start(t, 3, 0), t.TempDir()
	src := filepath.Join(folder, "talosctl.snapshot")

	s.Talosctl(t, "-n", s.Node(t, "cp1"), "etcd", "snapshot", src)
	s.Kubectl(t, "create", "configmap", "after", "--from-literal=word=salvaged")

	options := args{"src": src, "confirm": s.Module(t, "talos_etcd_snapshot", labtest.Check(args{"dest": src})).OK(t).Get("snapshot.cluster.name")}

	s.step(t, "nodes whose Talos API is down may hold the quorum", func(t *testing.T) {
		s.Fault(t, "cp1", "etcd-down")
		s.Fault(t, "cp2", "talos-refused")
		s.Fault(t, "cp3", "talos-refused")

		s.Module(t, "talos_etcd_recover", with(options, args{"accept": "node_state_unknown"})).Fails(t, "quorum_exists")
		s.requireUntouched(t)

		s.ClearFault(t, "cp2", "talos-refused")
		s.ClearFault(t, "cp3", "talos-refused")
	})

	s.step(t, "the files of stopped members are saved, and can stop the run for being newer", func(t *testing.T) {
		s.Fault(t, "cp2", "etcd-down")
		s.Fault(t, "cp3", "etcd-down")

		s.Module(t, "talos_etcd_recover", options).Fails(t, "node_state_unknown")

		options["accept"] = "node_state_unknown:etcd"

		s.Module(t, "talos_etcd_recover", with(options, args{"refuse": "snapshot_outdated"})).Fails(t, "snapshot_outdated")
		s.requireUntouched(t)
		require.Len(t, files(t, folder, "salvaged-*.snapshot"), 3)
	})

	s.step(t, "a run that is killed after its first wipe is finished by the next", func(t *testing.T) {
		options["src"], options["recover_on"] = files(t, folder, "salvaged-*cp2*.snapshot")[0], "cp2"

		first := s.StartModule(t, "talos_etcd_recover", options)
		wiped := s.WaitJournalSince(t, s.mark, labtest.Is(journal.Reset, ""))
		first.Kill()
		s.WaitJournalSince(t, s.mark, labtest.Is(journal.Boot, wiped.Node))

		assert.Len(t, s.Module(t, "talos_etcd_recover", options).OK(t).Get("members"), 3)
		assert.ElementsMatch(t, []string{"reset cp1", "reset cp2", "reset cp3", "bootstrap cp2"}, s.did(t, journal.Reset, journal.Bootstrap))
		assert.Equal(t, "salvaged", s.readBack(t, "after").Stdout)
	})
}

func TestRecoveryWhoseNodeRebootedBeforeTheRerun(t *testing.T) {
	s, folder := start(t, 1, 0), t.TempDir()
	src, later := filepath.Join(folder, "good.snapshot"), filepath.Join(folder, "later.snapshot")

	s.Module(t, "k8s_maintenance_lock", args{"operation": "rolling_reboot", "notes": args{"half": "done"}}).OK(t)
	options := args{"src": src, "confirm": s.Module(t, "talos_etcd_snapshot", args{"dest": src}).OK(t).Get("snapshot.cluster.name")}

	// Without Kubernetes the run cannot get to its marker, wherever after the restore the kill lands.
	s.Fault(t, "cp1", "etcd-down")
	s.Fault(t, "cp1", "kubernetes-refused")

	first := s.StartModule(t, "talos_etcd_recover", with(options, args{"accept": "node_state_unknown:etcd"}))
	restore := s.WaitJournal(t, labtest.Is(journal.Bootstrap, "cp1"))
	first.Kill()
	s.WaitJournalSince(t, restore.Seq, labtest.Is(journal.Ready, "cp1"))

	mark := s.Mark(t)
	s.ClearFault(t, "cp1", "kubernetes-refused")
	s.Fault(t, "cp1", "power-cycle")
	s.WaitJournalSince(t, mark, labtest.Is(journal.Ready, "cp1"))

	record := func() string {
		return s.Kubectl(t, "get", "configmap", "daytwo-talos-operation", "-n", "kube-system", "--ignore-not-found", "-o", "name")
	}

	s.step(t, "the rerun says what it found, and finishes once told that this was the snapshot", func(t *testing.T) {
		assert.Contains(t, s.Module(t, "talos_etcd_recover", options).Fails(t, "restore_unverified").Msg, "accept: [restore_unverified]")
		require.NotEmpty(t, record())

		assert.True(t, s.Module(t, "talos_etcd_recover", with(options, args{"accept": "restore_unverified"})).OK(t).Changed)
		assert.Empty(t, record())
		assert.False(t, s.Module(t, "talos_etcd_recover", options).OK(t).Changed)
		assert.Empty(t, s.did(t, journal.Reset, journal.Bootstrap))
	})

	s.step(t, "after that, any other snapshot meets a plain quorum", func(t *testing.T) {
		s.Talosctl(t, "-n", s.Node(t, "cp1"), "etcd", "snapshot", later)
		s.Module(t, "talos_etcd_recover", with(options, args{"src": later, "accept": "restore_unverified"})).Fails(t, "quorum_exists")
	})
}
