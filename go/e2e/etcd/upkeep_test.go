package etcd_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestUpkeep(t *testing.T) {
	s := start(t, 3, 0)

	s.step(t, "info describes a sound etcd, to an operator too", func(t *testing.T) {
		s.Fault(t, "cp2", "take-leadership")

		info := s.Module(t, "talos_etcd_info", labtest.Check(args{"talosconfig": s.TalosconfigFor("operator")})).OK(t)
		assert.Equal(t, []any{"cp2", true, 3.0, 1.0, false}, []any{info.Get("leader"), info.Get("healthy"), info.Get("voters"), info.Get("fault_tolerance"), info.Changed})
		assert.Regexp(t, `^[0-9a-f]{16}$`, info.Get("members.0.id"))
	})

	s.step(t, "the modules that only look change nothing, in check mode or not, however often", func(t *testing.T) {
		for module, options := range map[string]args{"talos_etcd_info": {}, "k8s_node": {"name": "cp1"}} {
			for _, given := range []args{labtest.Check(options), options, labtest.Check(options), options} {
				assert.False(t, s.Module(t, module, given).OK(t).Changed, module)
			}
		}

		assert.Empty(t, s.Changes(t).Since(s.mark).Lines())
	})

	snapshots(t, s)
	defragmenting(t, s)
	membership(t, s)
}

func snapshots(t *testing.T, s *site) {
	folder := t.TempDir()
	dest := filepath.Join(folder, "etcd.snapshot")

	var saved []byte

	requireAsItWas := func(t *testing.T) {
		t.Helper()
		require.Equal(t, sha256.Sum256(saved), sha256.Sum256(read(t, dest)))
		require.Equal(t, []string{dest, dest + ".json"}, files(t, folder, "*"))
	}

	s.step(t, "a snapshot is private, described, and not repeated while young", func(t *testing.T) {
		result := s.cycle(t, "talos_etcd_snapshot", args{"dest": dest, "max_age": "1h"})
		saved = read(t, dest)

		info, err := os.Stat(dest)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(saved)), result.Get("snapshot.sha256"))
		assert.Greater(t, result.Get("snapshot.revision"), 1.0)
		assert.Contains(t, string(read(t, dest+".json")), result.Get("snapshot.cluster.id"))
		assert.Len(t, s.did(t, journal.Snapshot), 1)
	})

	for _, fault := range []string{"truncated-snapshot", "corrupt-snapshot"} {
		s.step(t, "a "+fault+" fails, and leaves the earlier one", func(t *testing.T) {
			s.Fault(t, "cp3", fault)
			defer s.ClearFault(t, "cp3", fault)

			assert.False(t, s.Module(t, "talos_etcd_snapshot", args{"dest": dest, "node": "cp3"}).Fails(t, "snapshot_damaged").Changed)
			requireAsItWas(t)
		})
	}

	s.step(t, "a snapshot renews the lock that it is given, and stops if that is another's", func(t *testing.T) {
		token := s.Module(t, "k8s_maintenance_lock", nil).OK(t).Get("lock_token")
		options := args{"dest": t.TempDir(), "lock_token": token, "lock_duration": "7m"}

		s.Module(t, "talos_etcd_snapshot", options).OK(t)
		assert.Equal(t, "420", s.lockField(t, "leaseDurationSeconds"))

		s.Module(t, "talos_etcd_snapshot", with(options, args{"lock_token": "another-run"})).Fails(t, "lock_lost")
		s.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t)
	})

	s.step(t, "running out of room leaves the earlier one", func(t *testing.T) {
		request := filepath.Join(t.TempDir(), "args.json")
		require.NoError(t, os.WriteFile(request, fmt.Appendf(nil, `{"_ansible_module_name":"talos_etcd_snapshot","talosconfig":%q,"dest":%q}`, s.Talosconfig, dest), 0o600))

		// A limit on file size fails a write as a full disk does, and needs no privilege.
		run := labtest.ModuleRun{Process: labtest.StartProcess(t, nil, "sh", "-c", `ulimit -f 64 && exec "$0" "$1"`, labtest.ModuleBinary(), request)}
		run.Wait(t).Fails(t, "snapshot_not_written")
		requireAsItWas(t)
	})

	s.step(t, "the backup role's credentials are enough", func(t *testing.T) {
		assert.True(t, s.Module(t, "talos_etcd_snapshot", args{"dest": t.TempDir(), "talosconfig": s.TalosconfigFor("backup")}).OK(t).Changed)
	})

	s.step(t, "retention keeps good snapshots, and deletes nothing after a failure", func(t *testing.T) {
		backups := t.TempDir()
		for range 3 {
			s.Module(t, "talos_etcd_snapshot", args{"dest": backups}).OK(t)
		}

		old := files(t, backups, "*.snapshot")
		require.NoError(t, os.Truncate(old[2], 4096))

		s.Fault(t, "cp3", "truncated-snapshot")
		s.Module(t, "talos_etcd_snapshot", args{"dest": backups, "keep": 1, "node": "cp3"}).Fails(t, "snapshot_damaged")
		s.ClearFault(t, "cp3", "truncated-snapshot")
		require.Equal(t, old, files(t, backups, "*.snapshot"))

		s.Playbook(t, "playbooks/etcd_backup.yml", args{"etcd_backup_dest": backups, "etcd_backup_keep": 2}).OK(t)

		left := files(t, backups, "*.snapshot")
		require.Len(t, left, 3)
		assert.Equal(t, old[1:], left[:2], "the damaged one does not count")
		assert.Len(t, files(t, backups, "*.json"), 3)
	})
}

func defragmenting(t *testing.T, s *site) {
	s.step(t, "members are defragmented singly, the leader last", func(t *testing.T) {
		s.Fault(t, "cp1", "etcd-bloat", "6")
		s.Fault(t, "cp1", "take-leadership")

		assert.False(t, s.Module(t, "talos_etcd_defrag", nil).OK(t).Changed, "that is below the default threshold")

		result := s.cycle(t, "talos_etcd_defrag", args{"min_free_mb": 4})
		assert.Equal(t, []string{"etcd-defragment cp2", "etcd-defragment cp3", "etcd-defragment cp1"}, s.did(t, journal.Defragment))
		assert.Less(t, result.Get("members.0.size_after"), result.Get("members.0.size_before"))
	})

	s.step(t, "a full etcd is backed up, defragmented and disarmed", func(t *testing.T) {
		s.Fault(t, "cp1", "etcd-bloat", "3")
		s.Fault(t, "cp2", "etcd-alarm")

		info := s.Module(t, "talos_etcd_info", nil).OK(t)
		assert.Equal(t, "NOSPACE", info.Get("alarms.0.alarm"))
		assert.Regexp(t, "^[0-9a-f]{16}$", info.Get("alarms.0.member_id"))
		assert.Equal(t, info.Get("alarms.0.member_id"), info.Get("alarms.0.member"))
		s.Module(t, "talos_etcd_snapshot", args{"dest": t.TempDir()}).OK(t)
		s.cycle(t, "talos_etcd_defrag", args{})

		did := s.did(t, journal.Defragment, journal.DisarmAlarms)
		require.Len(t, did, 4)
		assert.Contains(t, did[3], journal.DisarmAlarms)
	})
}

func membership(t *testing.T, s *site) {
	absent := func(more args) args { return with(args{"state": "absent"}, more) }

	s.step(t, "a nameless member with an ID above 2^63 goes by its ID", func(t *testing.T) {
		// The address is in the lab's own range, and no machine has it.
		direct, address := s.etcd(t, "cp1"), s.Node(t, "cp1")
		peer := "http://" + address[:strings.LastIndex(address, ".")] + ".249"

		var id uint64

		for port := 2380; id < 1<<63; port++ {
			labtest.Eventually(t, "etcd to take a learner", func() bool {
				if id != 0 {
					_, _ = direct.MemberRemove(t.Context(), id)
				}

				added, err := direct.MemberAddAsLearner(t.Context(), []string{fmt.Sprint(peer, ":", port)})
				if err == nil {
					id = added.Member.ID
				}

				return err == nil
			})
		}

		hex := fmt.Sprintf("%016x", id)
		assert.Contains(t, s.Module(t, "talos_etcd_member", absent(args{"name": ""})).Fails(t, "invalid_argument").Msg, hex+" (no name")

		result := s.cycle(t, "talos_etcd_member", absent(args{"id": hex}))
		assert.Len(t, result.Get("members_before"), 4)
		assert.Len(t, result.Get("members_after"), 3)
	})

	s.step(t, "a live leader leaves only when asked to, and hands over first", func(t *testing.T) {
		s.Fault(t, "cp2", "take-leadership")
		s.Module(t, "talos_etcd_member", absent(args{"name": "cp2"})).Fails(t, "member_alive")
		s.requireUntouched(t)

		s.Module(t, "talos_etcd_member", absent(args{"name": "cp2", "accept": "member_alive"})).OK(t)
		assert.Equal(t, []string{"etcd-forfeit-leadership cp2", "etcd-leave cp2"}, s.did(t, journal.ForfeitLeadership, journal.LeaveEtcd))
	})

	s.step(t, "a member that is never promoted is described, and one promoted late is waited for", func(t *testing.T) {
		s.Fault(t, "cp2", "never-promoted")
		s.Fault(t, "cp2", "power-cycle")
		s.WaitJournalSince(t, s.mark, labtest.Is(journal.JoinEtcd, "cp2"))
		labtest.Eventually(t, "the learner to answer", func() bool { return s.members(t)["cp2"].Healthy })

		stuck := s.Module(t, "talos_etcd_member", args{"name": "cp2", "timeout": "6s"}).Fails(t, "timeout")
		assert.Regexp(t, s.members(t)["cp2"].ID+` \(cp2, peer \S+`+s.Node(t, "cp2")+`:2380\) is still a learner, with a lag of \d+`, stuck.Msg)

		waiting := s.StartModule(t, "talos_etcd_member", args{"name": "cp2", "_daytwo_progress": true})
		waiting.WaitOutput(t, "wait for a vote")
		s.ClearFault(t, "cp2", "never-promoted")

		result := waiting.Wait(t).OK(t)
		assert.Equal(t, []any{false, false}, []any{result.Changed, result.Get("member.learner")})
	})

	s.step(t, "a leader whose Talos API is down still leads, and is not removed by name", func(t *testing.T) {
		id := s.members(t)["cp3"].ID
		s.Fault(t, "cp3", "take-leadership")
		s.Fault(t, "cp3", "talos-refused")

		assert.Contains(t, s.Module(t, "talos_etcd_member", absent(args{"name": "cp3"})).Fails(t, "member_unconfirmed").Msg, id)
		s.requireUntouched(t)
		s.ClearFault(t, "cp3", "talos-refused")
		s.Fault(t, "cp1", "take-leadership")
	})

	s.step(t, "a member that cannot be reached goes by its ID only, and keeps a live one from going", func(t *testing.T) {
		id := s.members(t)["cp3"].ID
		s.Fault(t, "cp3", "power-off")

		refused := s.Module(t, "talos_etcd_member", absent(args{"name": "cp3", "accept": "member_alive,member_unconfirmed"})).Fails(t, "member_unconfirmed")
		assert.Contains(t, refused.Msg, id)
		assert.Contains(t, refused.Msg, s.Node(t, "cp3")+":2380")

		risky := s.Module(t, "talos_etcd_member", absent(args{"name": "cp2", "accept": "member_alive,quorum_at_risk"})).Fails(t, "quorum_at_risk")
		assert.Contains(t, risky.Msg, "1 of 2 voters would be healthy, and quorum needs 2")
		s.requireUntouched(t)

		s.cycle(t, "talos_etcd_member", absent(args{"id": id}))
		assert.NotContains(t, s.members(t), "cp3")
	})
}
