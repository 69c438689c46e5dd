package upgrade_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const lockLease = "lease/daytwo-talos-maintenance"

func checkKeepRenewed(t *testing.T, s *site) {
	t.Helper()

	renewed := func() string {
		return s.Kubectl(t, "get", "-n", "kube-system", lockLease, "-o", "jsonpath={.spec.renewTime}")
	}

	release := filepath.Join(t.TempDir(), "release")
	run := s.StartPlaybook(t, "tests/integration/upgrade/keep_renewed.yml", args{"hook_release": release})
	run.WaitOutput(t, "holding the lock")

	first := renewed()

	labtest.Eventually(t, "a renewal", func() bool { return renewed() != first })
	require.NoError(t, os.WriteFile(release, nil, 0o600))
	run.Wait(t).OK(t)

	taken := s.Module(t, "k8s_maintenance_lock", args{"lock_wait": "1m"}).OK(t)
	s.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": taken.Get("lock_token")}).OK(t)
	s.requireNothingLeft(t)
}

func checkLock(t *testing.T, s *site) {
	t.Helper()

	s.step(t, "a held lock names its holder and since when, and is no change", func(t *testing.T) {
		held := s.Module(t, "k8s_maintenance_lock", args{"operation": "firmware"}).OK(t)
		assert.False(t, held.Changed)

		refused := s.Module(t, "talos_reboot", args{"nodes": "w1", "lock_wait": 1}).Fails(t, "locked")
		assert.Regexp(t, `locked by firmware, run by .* since \d{4}-`, refused.Msg)

		s.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": held.Get("lock_token")}).OK(t)
		s.requireUntouched(t)
		s.requireNothingLeft(t)
	})

	// inHook starts a reboot of w1 whose hook waits for the test.
	inHook := func(t *testing.T) (finish func() labtest.Play) {
		t.Helper()

		release := filepath.Join(t.TempDir(), "release")
		run := s.StartPlaybook(t, rebootPlaybook, args{
			"talos_nodes": "w1", "rolling_reboot_lock_duration": 3, "hook_release": release,
			"rolling_reboot_hooks": args{"before_wave": labtest.Path("tests/integration/upgrade/hold.yml")},
		})
		run.WaitOutput(t, "holding w1")

		return func() labtest.Play {
			require.NoError(t, os.WriteFile(release, nil, 0o600))

			return run.Wait(t)
		}
	}

	s.step(t, "a run goes on after its Lease was lost to nobody during a hook", func(t *testing.T) {
		finish := inHook(t)
		s.Kubectl(t, "delete", "-n", "kube-system", lockLease)

		finish().OK(t)
		assert.Equal(t, []string{"reboot w1"}, s.did(t, journal.Reboot))
		s.requireNothingLeft(t)
	})

	s.step(t, "a lock is kept renewed between tasks, and lapses once the playbook has ended", func(t *testing.T) { checkKeepRenewed(t, s) })

	s.step(t, "a run whose lock was taken over stops before its next change", func(t *testing.T) {
		const token = "another-run"

		finish := inHook(t)
		s.Kubectl(t, "patch", "-n", "kube-system", lockLease, "-p",
			`{"metadata":{"annotations":{"talos.daytwo.dev/holder":"firmware"}},"spec":{"holderIdentity":"`+token+`","leaseDurationSeconds":600}}`)

		finish().Fails(t, "lock_lost")
		s.requireUntouched(t)
		assert.Contains(t, s.Module(t, "k8s_maintenance_lock", labtest.Check(nil)).Get("holder.name"), "firmware")

		s.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t)
		s.requireNothingLeft(t)
	})

	s.step(t, "outside its window a roll starts no wave, and reports what remains", func(t *testing.T) {
		later := time.Now().UTC().Add(3 * time.Hour)
		window := args{"start": later.Format("15:04"), "end": later.Add(time.Hour).Format("15:04")}

		play := s.Playbook(t, rebootPlaybook, args{"rolling_reboot_window": window}).OK(t)
		assert.Regexp(t, `rolling_reboot paused .* Remaining: cp1, w1, w2, w3\.`, play.Stdout)
		s.requireUntouched(t)
	})

	s.step(t, "a prompt without a terminal is no yes", func(t *testing.T) {
		s.Playbook(t, rebootPlaybook, args{"rolling_reboot_confirm": true}).Fails(t, "was not confirmed")
		s.requireUntouched(t)
	})
}
