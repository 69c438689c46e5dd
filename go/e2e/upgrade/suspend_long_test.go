//go:build long

package upgrade_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAControllerThatSleepsPastItsDeadlinesFindsTheNodeBack(t *testing.T) {
	const deadline = 20 * time.Second

	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 2, RebootTime: 3 * time.Second})

	run := s.StartModule(t, "talos_reboot", args{"nodes": "w1", "timeout": deadline.String(), "reboot_timeout": deadline.String(), "lock_duration": 5})
	s.await(t, journal.Reboot, "w1")

	run.Signal(t, syscall.SIGSTOP)
	time.Sleep(deadline + 2*time.Second)
	run.Signal(t, syscall.SIGCONT)

	run.Wait(t).OK(t)
	assert.Equal(t, []string{"reboot w1"}, s.did(t, journal.Reboot))
	s.requireNothingLeft(t)
}
