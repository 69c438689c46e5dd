package maintenance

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
	"daytwo.talos/internal/maintenance/operation"
)

// Codes for an install that is apart from its reboot.
var (
	InstallFailed  = finding.Define("install_failed", "Talos was not installed, in an upgrade through LifecycleService or after a first config.")
	InstallPending = finding.Define("install_pending", "The node has an image installed that it has not booted. Any reboot will boot it.")
)

const installPollInterval = time.Second

// install runs a task's installer under the guards of its reboot. After an error the disruption has been dealt with.
func (s *Session) install(task Task, disruption operation.Disruption, members []cluster.Member) error {
	record, err := s.record()
	if err != nil {
		return s.abortDisruption(disruption, err)
	}

	earlier := record.PendingInstall(disruption.Node, disruption.BootID)
	if earlier != nil && earlier.Done && earlier.Installer == task.Installer {
		return nil
	}

	if err := s.installOnce(task, disruption, members); err != nil {
		return s.endInstall(task, disruption, earlier, err)
	}

	return nil
}

// installOnce leaves an installed image alone: a second install would overwrite the running system, which is the one
// to fall back to. An error that is no *talos.NotStartedError leaves open what the next boot runs.
func (s *Session) installOnce(task Task, disruption operation.Disruption, members []cluster.Member) error {
	defer s.tracker.Step(disruption.Node, "install "+task.Installer)()

	state, err := s.awaitInstaller(s.ctx, disruption)
	if err != nil {
		return err
	}

	if !state.Installed(task.Installer) {
		if err := s.runInstaller(task, disruption, members); err != nil {
			return err
		}
	}

	return s.recordInstall(task, disruption, true)
}

func (s *Session) runInstaller(task Task, disruption operation.Disruption, members []cluster.Member) error {
	return talos.GuardedWrite{
		Guard: func(context.Context) error { return s.guardQuorum(task, members) },
		Confirm: func(context.Context) error {
			if err := s.confirmDisruption(task, disruption); err != nil {
				return err
			}

			return s.recordInstall(task, disruption, false)
		},
		Send: task.Install,
		Observe: func(ctx context.Context, reply talos.Reply) error {
			s.tracker.MarkChanged()

			if reply == talos.Accepted {
				return nil
			}

			s.tracker.Sayf("%s: the installer's result was lost, so reading it from the node's log", disruption.Node)

			switch state, err := s.awaitInstaller(ctx, disruption); {
			case err != nil || state.Installed(task.Installer):
				return err
			case state.Ended && state.Image == talos.StoredName(task.Installer):
				return &talos.NotStartedError{Cause: &talos.InstallError{ExitCode: state.ExitCode}}
			default:
				return talos.ErrNoEffect
			}
		},
	}.Run(s.ctx)
}

// awaitInstaller waits until no installer runs on the node. One outlives the client that started it.
func (s *Session) awaitInstaller(ctx context.Context, disruption operation.Disruption) (state talos.InstallState, err error) {
	err = wait.Until(ctx, installPollInterval, talos.InstallTimeout, func(ctx context.Context) (done bool, _ string, err error) {
		state, err = s.cluster.Talos.Node(disruption.Address).LastInstall(ctx)

		return !state.Running, "an installer is running", err
	})

	return state, err
}

func (s *Session) recordInstall(task Task, disruption operation.Disruption, done bool) error {
	return s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.NoteInstall(disruption.Node, operation.Install{BootID: disruption.BootID, Installer: task.Installer, Want: task.Want, Done: done})

		return nil
	})
}

// endInstall undoes what it can after an install that did not succeed. before is an earlier install that is still pending.
func (s *Session) endInstall(task Task, disruption operation.Disruption, before *operation.Install, err error) error {
	notStarted, known := errors.AsType[*talos.NotStartedError](err)
	if !known {
		return s.leaveInstalled(task, "may have", err)
	}

	cause := whyNotStarted(disruption, notStarted)

	failure, failed := errors.AsType[*talos.InstallError](notStarted)
	if failed {
		s.tracker.MarkChanged()

		cause = finding.Failf(InstallFailed, "%s was not rebooted, since %w. Its whole output is in machined's log, for talos_logs.\n%s", disruption.Node, failure, failure.Output)
	}

	ctx, cancel := s.cleanUpContext()
	defer cancel()

	// If this fails, the next run believes too much to be pending, which is safe.
	_ = s.updateRecord(ctx, func(record *operation.Record) error {
		delete(record.Installs, disruption.Node)

		// The same image was only tried again because the node did not show the earlier attempt as a success.
		if before != nil && (!failed || before.Installer != task.Installer) {
			record.NoteInstall(disruption.Node, *before)
		}

		return nil
	})

	return s.abortDisruption(disruption, cause)
}

// leaveInstalled keeps the cordon and the record, so that a reboot by anyone finds the node drained and is verified.
func (s *Session) leaveInstalled(task Task, has string, cause error) error {
	return fmt.Errorf("%w\n%s %s %s installed, which any reboot will boot. %s Run again to finish its upgrade",
		cause, task.Node.Name, has, task.Installer, s.cordonState(task.Node.Name))
}

func pendingFinding(node string, install operation.Install, severity finding.Severity) finding.Finding {
	has := "may have"
	if install.Done {
		has = "has"
	}

	return finding.Finding{
		Code: InstallPending, Severity: severity, Node: node,
		Message: fmt.Sprintf("an earlier run stopped before its reboot, so it %s %s installed, which any reboot will boot.", has, install.Installer),
		Remedy:  "Run that upgrade again to finish it.",
	}
}

// checkPendingInstall judges a task for a node that has an image installed and not booted.
// Only a task that installs, or rolls back, decides for itself what the next boot runs.
func checkPendingInstall(task Task, install operation.Install) []finding.Finding {
	switch {
	case task.StaysUp, task.Installer == install.Installer, task.Action == Rollback && install.Done:
		return nil
	case task.Installer != "":
		found := pendingFinding(task.Node.Name, install, finding.Warning)
		found.Remedy = "This upgrade overwrites the running system, so a rollback will boot that image."

		return []finding.Finding{found}
	default:
		return []finding.Finding{pendingFinding(task.Node.Name, install, finding.Blocker)}
	}
}

// guardPendingInstalls refuses to reboot a node into an image by accident. If that is accepted, the image is expected.
func (s *Session) guardPendingInstalls(tasks []Task) error {
	record, err := s.record()
	if err != nil {
		return err
	}

	var findings []finding.Finding

	for i, task := range tasks {
		install := record.PendingInstall(task.Node.Name, task.Node.BootID)
		if install == nil {
			continue
		}

		found := checkPendingInstall(task, *install)
		if findings = append(findings, found...); len(found) > 0 && task.Installer == "" && install.Done {
			tasks[i].Want = install.Want
		}
	}

	return s.tracker.Judge("Nothing was installed or rebooted.", findings...)
}

// checkPendingInstalls judges a plan, and warns of the pending installs that it leaves as they are.
func checkPendingInstalls(subjects []Subject, tasks []Task) (findings []finding.Finding) {
	for _, subject := range subjects {
		switch at := slices.Index(names(tasks), subject.Name); {
		case subject.PendingInstall == nil:
		case at < 0:
			findings = append(findings, pendingFinding(subject.Name, *subject.PendingInstall, finding.Warning))
		default:
			findings = append(findings, checkPendingInstall(tasks[at], *subject.PendingInstall)...)
		}
	}

	return findings
}
