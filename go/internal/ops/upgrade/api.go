package upgrade

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/maintenance"
)

// Codes for the choice between MachineService's Upgrade call and LifecycleService.
var (
	KernelArgsLost       = finding.Define("kernel_args_lost", "LifecycleService would install the node without its machine.install.extraKernelArgs.")
	LifecycleUnavailable = finding.Define("lifecycle_unavailable", "The node's Talos has no LifecycleService, so the old Upgrade call is used.")
)

// The Talos minors that add LifecycleService, and that are to drop the old call.
const (
	lifecycleSince = 13
	oldCallGoneIn  = 18
)

// UsesLifecycle says whether a node that runs a version is upgraded through LifecycleService.
func UsesLifecycle(running version.Version, wanted bool) bool {
	return running.Major > 1 || running.Minor >= oldCallGoneIn || wanted && running.Minor >= lifecycleSince
}

// kernelArgsAtRisk lists the kernel arguments of a GRUB node that only the old call gives to the installer.
func kernelArgsAtRisk(config *document.Config) []string {
	var install struct {
		ExtraKernelArgs   []string `yaml:"extraKernelArgs"`
		GrubUseUKICmdline bool     `yaml:"grubUseUKICmdline"`
	}

	if config.Decode(document.V1Alpha1, "machine.install", &install) != nil || install.GrubUseUKICmdline {
		return nil
	}

	return install.ExtraKernelArgs
}

// readKernelArgsAtRisk finds none on a node that boots a UKI, which has its arguments built in.
func readKernelArgsAtRisk(ctx context.Context, node talos.Node, config *document.Config) ([]string, error) {
	args := kernelArgsAtRisk(config)
	if len(args) == 0 {
		return nil, nil
	}

	state, found, err := talos.Get[*runtime.SecurityState](ctx, node, runtime.SecurityStateID)
	if err != nil || found && (state.TypedSpec().SecureBoot || state.TypedSpec().BootedWithUKI) {
		return nil, err
	}

	cmdline, found, err := talos.Get[*runtime.KernelCmdline](ctx, node, runtime.KernelCmdlineID)
	if err != nil || !found {
		return args, err
	}

	return DroppedKernelArgs(args, cmdline.TypedSpec().Cmdline), nil
}

// carriedKernelArgs are the keys whose first value LifecycleService copies from the running kernel's command line.
var carriedKernelArgs = []string{
	"em.events_url", "module.sig_enforce", "net.ifnames", "siderolink.api",
	"talos.auditd.disabled", "talos.dashboard.disabled", "talos.events.sink", "talos.logging.kernel",
}

// DroppedKernelArgs lists the arguments that LifecycleService leaves out on a node that booted with a command line.
func DroppedKernelArgs(args []string, cmdline string) []string {
	running := strings.Fields(cmdline)

	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		// The installer itself keeps this one, on bare metal.
		if arg == "console=ttyS0" {
			return slices.Contains(running, arg) && slices.Contains(running, "talos.platform=metal")
		}

		key, _, _ := strings.Cut(arg, "=")
		first := slices.IndexFunc(running, func(own string) bool { return strings.HasPrefix(own, key+"=") })

		return slices.Contains(carriedKernelArgs, key) && first >= 0 && running[first] == arg
	})
}

// usesLifecycle holds for a node with a pending install too, which the old call would install again.
func (s *planState) usesLifecycle(c candidate) bool {
	return UsesLifecycle(c.machine.Version, s.Lifecycle || c.pendingInstall && c.machine.Version == c.node.Version)
}

func (s *planState) checkAPI(c candidate) (findings []finding.Finding) {
	name := c.machine.Name

	if !s.usesLifecycle(c) {
		if s.Lifecycle {
			findings = append(findings, finding.Finding{
				Code: LifecycleUnavailable, Severity: finding.Info, Node: name,
				Message: "Talos has LifecycleService from 1.13, so its upgrade from " + c.machine.Version.String() + " takes the old call.",
			})
		}

		return findings
	}

	if s.Stage != nil && *s.Stage {
		findings = append(findings, finding.Finding{
			Code: hazard.StageUnsupported, Severity: finding.Blocker, Final: true, Node: name,
			Message: "LifecycleService cannot stage an upgrade.", Remedy: "Leave stage out. It installs while the node runs, so open files do not matter.",
		})
	}

	if len(c.kernelArgs) > 0 {
		// A value can be a secret, as in talos.config.inline.
		var keys []string

		for _, arg := range c.kernelArgs {
			key, _, _ := strings.Cut(arg, "=")
			keys = append(keys, key)
		}

		findings = append(findings, finding.Finding{
			Code: KernelArgsLost, Severity: finding.Blocker, Node: name,
			Message: "it boots by GRUB, and LifecycleService would install it without its extra kernel arguments: " + finding.Names(keys) + ".",
			Remedy:  "Move them to the schematic and set machine.install.grubUseUKICmdline. Before Talos 1.18, api: auto keeps them.",
		})
	}

	return findings
}

// throughLifecycle turns an upgrade into an install and a reboot.
func (s *planState) throughLifecycle(task maintenance.Task, c candidate) maintenance.Task {
	api, arm := s.Cluster.Talos.Node(c.node.Address), task.Arm

	task.Arm = func(ctx context.Context) error {
		// Talos deletes an unused image after an hour, and this call does not pull.
		if err := s.Tracker.Judge("Nothing was installed.", image.Pull(ctx, s.Tracker, api, c.machine.Name, image.System, []string{task.Installer}, false)...); err != nil {
			return err
		}

		return arm(ctx)
	}
	task.Install = func(ctx context.Context) error {
		err := api.Install(ctx, task.Installer)
		if failure, failed := errors.AsType[*talos.InstallError](err); failed {
			failure.Output = document.Scrub(failure.Output, c.config)
		}

		return err
	}
	task.Send = func(ctx context.Context) error { return api.Reboot(ctx, s.PowerCycle) }

	return task
}
