package configure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/crypto/x509"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/maintenance"
)

// FirstOptions describe the first config of a node in maintenance mode.
type FirstOptions struct {
	Change

	// Fingerprints are the certificates to trust, as the node's console shows them. With none, any is trusted.
	Fingerprints []x509.Fingerprint
	Check        bool
	// Verifier, if set, dials the node with the cluster's credentials, to see it install itself.
	Verifier *talos.Client
	// Confirm, if set, proves before each send that the caller still holds the lock.
	Confirm func(ctx context.Context) error
}

// ApplyFirst gives a node in maintenance mode its config, upon which it installs itself.
func ApplyFirst(ctx context.Context, tracker *progress.Tracker, address string, opts FirstOptions) (Outcome, error) {
	outcome := Outcome{Name: address, Status: maintenance.Pending, Mode: Reboot, Changes: document.Diff(document.New(), opts.Config)}

	// Talos takes a part of a config, and goes on waiting for the rest.
	if opts.Config.Role() == "" {
		return outcome, tracker.Judge("No config was sent to "+address+".", notWhole(address))
	}

	if err := tracker.Judge("No config was sent to "+address+".", opts.findings(address)...); err != nil {
		return outcome, err
	}

	if err := opts.checkVerifier(); err != nil {
		return outcome, err
	}

	if err := sendFirst(ctx, address, opts, true); err != nil {
		return outcome, err
	}

	if opts.Check {
		tracker.MarkChanged()
		outcome.Changed = true

		return outcome, nil
	}

	defer tracker.Milestone(address, "apply the first config")()

	err := talos.GuardedWrite{
		Guard: func(ctx context.Context) error {
			if !talos.InMaintenance(ctx, address) {
				return finding.Failf(machineconfig.Superseded, "%s is no longer in maintenance mode, so it was sent no config. Run again", address)
			}

			return nil
		},
		Confirm: opts.Confirm,
		Send:    func(ctx context.Context) error { return sendFirst(ctx, address, opts, false) },
		Observe: func(ctx context.Context, reply talos.Reply) error {
			tracker.MarkChanged()
			outcome.Changed = true

			return awaitLeavingMaintenance(ctx, address, reply)
		},
	}.Run(ctx)

	switch {
	case errors.Is(err, talos.ErrNoEffect):
		err = finding.Failf(machineconfig.NotApplied, "%s was sent its config, but is still in maintenance mode", address)
	case err == nil && opts.Verifier != nil:
		err = awaitFirstBoot(ctx, address, opts)
	}

	if err != nil {
		outcome.Status = maintenance.Failed

		return outcome, err
	}

	outcome.Status = maintenance.Done

	return outcome, nil
}

func (o FirstOptions) findings(address string) []finding.Finding {
	findings := slices.Concat(o.Findings, validate.Usability(o.Config, version.Version{}))

	if len(o.Fingerprints) == 0 {
		findings = append(findings, finding.Finding{
			Code: Unverified, Severity: finding.Warning, Node: address,
			Message: "whatever answers at this address receives the cluster's secrets", Remedy: "Set cert_fingerprints to what the machine's console shows.",
		})
	}

	if o.Verifier == nil {
		findings = append(findings, finding.Finding{
			Code: InstallUnverified, Severity: finding.Warning, Node: address,
			Message: "the task ends when the machine leaves maintenance mode, which is before its install", Remedy: "To wait for the install, give a talosconfig and keep safety_net on.",
		})
	}

	return findings
}

// checkVerifier refuses credentials that could never read the installed node, which no wait would mend.
func (o FirstOptions) checkVerifier() error {
	if o.Verifier == nil {
		return nil
	}

	if !o.Verifier.Trusts(identity.PEM(identity.TalosCA.Certificate.Get(o.Config))) {
		return finding.Failf(finding.Credentials, "the talosconfig is for another CA than the config, so no config was sent. Give the talosconfig of the config's cluster")
	}

	return o.Verifier.RequireAdmin("Reading a first config back")
}

func sendFirst(ctx context.Context, address string, opts FirstOptions, dryRun bool) error {
	data, err := opts.Config.Bytes()
	if err != nil {
		return err
	}

	err = talos.ApplyFirstConfig(ctx, address, opts.Fingerprints, data, dryRun)
	message := document.Scrub(status.Convert(err).Message(), opts.Config)

	switch {
	case err == nil:
		return nil
	case errors.Is(err, talos.ErrFingerprint):
		return finding.Failf(WrongIdentity, "the certificate of %s has none of the fingerprints in cert_fingerprints, so no config was sent", address)
	case talos.Transient(err) && !dryRun:
		// The machine may close the connection before it has replied.
		return talos.ErrReplyLost
	case talos.Transient(err):
		return finding.Failf(finding.Unreachable, "%s does not answer: %s", address, message)
	case strings.Contains(message, "not authorized"):
		return finding.Failf(finding.Credentials, "%s has left maintenance mode, and refuses a config without credentials", address)
	default:
		return finding.Failf(validate.Invalid, "%s rejects the config: %s", address, message)
	}
}

func awaitLeavingMaintenance(ctx context.Context, address string, reply talos.Reply) error {
	const afterLostReply = 15 * time.Second

	var timeout time.Duration
	if reply != talos.Accepted {
		timeout = afterLostReply
	}

	err := wait.Until(ctx, time.Second, timeout, func(ctx context.Context) (bool, string, error) {
		return !talos.InMaintenance(ctx, address) && ctx.Err() == nil, "it is still in maintenance mode", nil
	})

	switch {
	case err == nil:
		return nil
	case ctx.Err() == nil:
		return talos.ErrNoEffect
	default:
		return fmt.Errorf("%s was sent its config: %w", address, err)
	}
}

func awaitFirstBoot(ctx context.Context, address string, opts FirstOptions) error {
	node := opts.Verifier.Node("")

	if err := AwaitInstall(ctx, node, address); err != nil {
		return err
	}

	current, err := machineconfig.Read(ctx, node)
	if err == nil && !document.Equal(current.Active, opts.Config) {
		return finding.Failf(machineconfig.NotApplied, "%s came up with another config than the one that it was sent", address)
	}

	return err
}
