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
	"daytwo.talos/internal/maintenance/silence"
)

const playbookPollInterval = 250 * time.Millisecond

type lockRenewerOptions struct {
	maintenanceLockOptions

	PlaybookPID int `option:"playbook_pid" required:"true" doc:"The process on whose behalf the lock is renewed."`
}

type silenceRenewerOptions struct {
	alertmanagerSilenceOptions

	IDs         []string `option:"silence_ids" required:"true" doc:"The silences to renew."`
	PlaybookPID int      `option:"playbook_pid" required:"true" doc:"The process on whose behalf they are renewed."`
}

// Renewers are the processes behind the option keep_renewed. Each takes the arguments of the
// task that started it, so it stands in for that module, in a registry of its own.
func Renewers() ansible.Registry {
	renewer := ansible.Registry{}
	renewer.Add(ansible.Module[lockRenewerOptions, struct{}]{Name: "k8s_maintenance_lock", Run: renewLock}.Definition())
	renewer.Add(ansible.Module[silenceRenewerOptions, struct{}]{Name: "alertmanager_silence", Run: renewSilences}.Definition())

	return renewer
}

func renewLock(ctx context.Context, call *ansible.Call, opts *lockRenewerOptions, _ *struct{}) error {
	if opts.LockToken == "" || opts.PlaybookPID <= 0 {
		return finding.Failf(finding.InvalidArgument, "renewing a lock needs lock_token and playbook_pid")
	}

	ctx, stop := whileRunning(ctx, opts.PlaybookPID)
	defer stop()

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

func renewSilences(ctx context.Context, call *ansible.Call, opts *silenceRenewerOptions, _ *struct{}) error {
	ctx, stop := whileRunning(ctx, opts.PlaybookPID)
	defer stop()

	client, err := opts.open(call)
	if err == nil {
		silence.Keep(ctx, client, opts.Duration, opts.IDs)
	}

	return err
}

// whileRunning ends with a process.
func whileRunning(ctx context.Context, pid int) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)

	parallel.Go(ctx, func() {
		defer stop()

		_ = wait.Until(ctx, playbookPollInterval, 0, func(context.Context) (bool, string, error) { return !isRunning(pid), "", nil })
	})

	return ctx, stop
}

// isRunning does not count a process that has ended and waits for its parent to collect it.
func isRunning(pid int) bool {
	_, err := syscall.Getpgid(pid)

	// Linux gives such a process a group still, and shows its state after its name.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := string(stat[strings.LastIndexByte(string(stat), ')')+1:])

	return err == nil && !strings.HasPrefix(state, " Z")
}
