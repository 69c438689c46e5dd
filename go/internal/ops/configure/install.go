package configure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

// InstallState is what a machine that has its first config shows of its install.
type InstallState struct {
	Stage string
	// Services are the names of those that Talos has loaded.
	Services []string
	// Phase and Fault are those of an unattended install. They are empty for any other.
	Phase, Fault string
}

// Installed reports whether the machine runs from its disk, and otherwise says what it does. From Talos 1.13 the API answers
// before the install, in the stage booting. That is also the stage of an installed node until the cluster is bootstrapped.
// They differ in the kubelet and etcd, which only a boot from the disk loads.
func (s InstallState) Installed() (done bool, doing string) {
	switch {
	case s.Phase != "" && s.Phase != "installed":
		return false, "its install is in the phase " + s.Phase
	case s.Stage == "running", s.Stage == "booting" && (slices.Contains(s.Services, "kubelet") || slices.Contains(s.Services, "etcd")):
		return true, ""
	default:
		return false, "its stage is " + s.Stage + ", and it does not run from its disk yet"
	}
}

func readInstall(ctx context.Context, node talos.Node) (state InstallState, err error) {
	status, err := cluster.ReadStatus(ctx, node)
	if err != nil {
		return state, err
	}

	services, err := cluster.Services(ctx, node)
	if err != nil {
		return state, err
	}

	state.Stage = status.Stage
	for _, service := range services {
		state.Services = append(state.Services, service.Name)
	}

	state.Phase, state.Fault, err = node.UnattendedInstall(ctx)

	return state, err
}

// AwaitInstall waits until a machine that has taken its first config runs from its disk.
func AwaitInstall(ctx context.Context, node talos.Node, address string) error {
	const remedy = "Look at its console, and check the install disk and image in the config"

	err := wait.Until(ctx, time.Second, 0, func(ctx context.Context) (bool, string, error) {
		// A failed install ends in a reboot, which loses the config.
		if talos.InMaintenance(ctx, address) {
			return false, "", finding.Failf(maintenance.InstallFailed, "%s took its config, but is in maintenance mode again: its install failed, or it booted from its ISO again. %s", address, remedy)
		}

		// While the machine changes its certificate, any error may pass.
		state, err := readInstall(ctx, node)
		if err != nil {
			return false, "it has not answered to the talosconfig: " + err.Error(), nil //nolint:nilerr // It is what the wait is for.
		}

		if state.Phase == "failed" {
			return false, "", finding.Failf(maintenance.InstallFailed, "%s could not install Talos, and keeps trying: %s. %s", address, finding.Shorten(state.Fault, 300), remedy)
		}

		done, doing := state.Installed()

		return done, doing, nil
	})
	if _, timedOut := errors.AsType[*wait.Error](err); timedOut {
		return fmt.Errorf("%s was sent its config, but was not seen to run from its disk: %w", address, err)
	}

	return err
}
