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

	// inHook starts a reboot of w1 whose hook waits for the test, with a lock that lapses meanwhile.
	inHook := func(t *testing.T) (finish func() labtest.Play) {
		t.Helper()

		release := filepath.Join(t.TempDir(), "release")
		run := s.StartPlaybook(t, rebootPlaybook, args{
			"talos_nodes": "w1", "rolling_reboot_lock_duration": 3, "hook_release": release,
			"rolling_reboot_hooks": args{"before_wave": labtest.Path("tests/integration/upgrade/hold.yml")},
		})
		run.WaitOutput(t, "holding w1")

		labtest.Eventually(t, "the lock to lapse", func() bool {
			time.Sleep(time.Second)

			return s.Module(t, "k8s_maintenance_lock", labtest.Check(nil)).OK(t).Get("holder") == nil
		})

		return func() labtest.Play {
			require.NoError(t, os.WriteFile(release, nil, 0o600))

			return run.Wait(t)
		}
	}

	s.step(t, "a run whose hook merely outlasts the Lease goes on", func(t *testing.T) {
		inHook(t)().OK(t)
		assert.Equal(t, []string{"reboot w1"}, s.did(t, journal.Reboot))
		s.requireNothingLeft(t)
	})

	s.step(t, "a run whose lock was taken over stops before its next change", func(t *testing.T) {
		finish := inHook(t)
		token := s.Module(t, "k8s_maintenance_lock", args{"operation": "firmware"}).OK(t).Get("lock_token")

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
