package removal

import (
	"context"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/wipe"
)

const leaveInterval = time.Second

// MachineState is what is seen of a machine since it was told to reset.
type MachineState int

// The states.
const (
	// NotBack is a machine that is silent, or still in the boot that was told to reset.
	NotBack MachineState = iota
	// BackIntact is a new boot of the same installation.
	BackIntact
	// BackWiped is maintenance mode, or a new installation.
	BackWiped
)

// JudgeLeave says whether a graceful reset is past its etcd leave, or has failed at it.
// Talos tries to leave for minutes, and then restarts with nothing wiped: only that restart proves a failure.
func JudgeLeave(state etcd.State, memberID string, machine MachineState) (over, failed bool) {
	_, listed := state.ByID(memberID)

	if machine == BackWiped || state.HasQuorum() && !listed {
		return true, false
	}

	return machine == BackIntact, machine == BackIntact
}

// awaitLeave fails with wipe.Failed only if the node is seen to have kept its data.
func (r *run) awaitLeave(ctx context.Context, plan NodePlan, installation string) error {
	var failed bool

	err := wait.Until(ctx, leaveInterval, 0, func(ctx context.Context) (over bool, _ string, _ error) {
		state, err := etcd.ObserveSettled(ctx, r.cluster.Talos, r.state.Known)
		if err != nil {
			return false, "", err
		}

		// Asking a machine that is down is slow, and mostly etcd has the answer.
		if over, _ = JudgeLeave(state, plan.Etcd().ID, NotBack); !over {
			over, failed = JudgeLeave(state, plan.Etcd().ID, r.observeMachine(ctx, plan, installation))
		}

		return over, "etcd lists its member", nil
	})

	switch {
	case err != nil:
		return fmt.Errorf("%s was told to reset, and was not seen to leave etcd: %w", plan.Name, err)
	case failed:
		return finding.Failf(wipe.Failed, "%s restarted without leaving etcd, so its reset failed. Read why with talos_logs", plan.Name)
	default:
		return nil
	}
}

func (r *run) observeMachine(ctx context.Context, plan NodePlan, installation string) MachineState {
	now := r.cluster.Inspect(ctx, plan.Member)

	if now.Err != nil && talos.InMaintenance(ctx, plan.Address) {
		return BackWiped
	}

	if now.Err != nil || now.BootID == plan.BootID {
		return NotBack
	}

	switch found, _ := wipe.Installation(ctx, r.cluster.Talos.Node(plan.Address)); found {
	case "":
		return NotBack
	case installation:
		return BackIntact
	default:
		return BackWiped
	}
}
