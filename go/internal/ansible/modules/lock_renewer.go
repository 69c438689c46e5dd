package modules

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/maintenance/lock"
)

const playbookPollInterval = 250 * time.Millisecond

type lockRenewerOptions struct {
	maintenanceLockOptions

	PlaybookPID int `option:"playbook_pid" required:"true" doc:"The process on whose behalf the lock is renewed."`
}

// LockRenewer is the process behind the option keep_renewed. It takes the arguments of the
// task that took the lock, so it stands in for that module, in a registry of its own.
func LockRenewer() ansible.Registry {
	renewer := ansible.Registry{}
	renewer.Add(ansible.Module[lockRenewerOptions, struct{}]{Name: "k8s_maintenance_lock", Run: renewLock}.Definition())

	return renewer
}

func renewLock(ctx context.Context, call *ansible.Call, opts *lockRenewerOptions, _ *struct{}) error {
	if opts.LockToken == "" || opts.PlaybookPID <= 0 {
		return finding.Failf(finding.InvalidArgument, "renewing a lock needs lock_token and playbook_pid")
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()

	parallel.Go(ctx, func() {
		defer stop()

		_ = wait.Until(ctx, playbookPollInterval, 0, func(context.Context) (bool, string, error) { return !isRunning(opts.PlaybookPID), "", nil })
	})

	// An API that is down now is tried again, since the playbook may outlast that.
	return wait.Until(ctx, time.Second, 0, func(ctx context.Context) (bool, string, error) {
		client, err := opts.connect(ctx, call)
		if err != nil {
			return false, "", err
		}

		// A rotation ends the credentials that it started with, and a new connection has the next ones.
		err = lock.Borrow(client, opts.lock("")).KeepUntilReleased(ctx)
		if err != nil && opts.secretsOutrank(call) {
			return false, "", nil
		}

		return true, "", err
	})
}

// isRunning does not count a process that has ended and waits for its parent to collect it.
func isRunning(pid int) bool {
	_, err := syscall.Getpgid(pid)

	// Linux gives such a process a group still, and shows its state after its name.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := string(stat[strings.LastIndexByte(string(stat), ')')+1:])

	return err == nil && !strings.HasPrefix(state, " Z")
}
