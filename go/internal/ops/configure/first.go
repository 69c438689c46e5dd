package configure

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/crypto/x509"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/validate"
)

// FirstOptions describe the first config of a node in maintenance mode.
type FirstOptions struct {
	Config *document.Config
	// Fingerprints are the certificates to trust, as the node's console shows them. With none, any is trusted.
	Fingerprints []x509.Fingerprint
	Check        bool
	// Verifier, if set, dials the node with the cluster's credentials, to read the config back once it has installed itself.
	Verifier *talos.Client
}

// ApplyFirst gives a node in maintenance mode its config, upon which it installs itself.
func ApplyFirst(ctx context.Context, tracker *progress.Tracker, address string, opts FirstOptions) (Outcome, error) {
	outcome := Outcome{Name: address, Mode: Reboot, Changes: document.Diff(document.New(), opts.Config)}

	// Talos takes a part of a config, and goes on waiting for the rest.
	if opts.Config.Role() == "" {
		return outcome, tracker.Judge("No config was sent to "+address+".", notWhole(address))
	}

	if len(opts.Fingerprints) == 0 {
		err := tracker.Judge("No config was sent to "+address+".", finding.Finding{
			Code: Unverified, Severity: finding.Warning, Node: address,
			Message: "whatever answers at this address receives the cluster's secrets", Remedy: "Set cert_fingerprints to what the machine's console shows.",
		})
		if err != nil {
			return outcome, err
		}
	}

	if err := sendFirst(ctx, address, opts, true); err != nil {
		return outcome, err
	}

	if opts.Check {
		tracker.MarkChanged()
		outcome.Changed = true

		return outcome, nil
	}

	defer tracker.Step(address, "apply the first config")()

	// The node may close the connection before it has replied.
	if err := sendFirst(ctx, address, opts, false); err != nil && !talos.Transient(err) {
		return outcome, err
	}

	tracker.MarkChanged()
	outcome.Changed = true

	return outcome, awaitFirst(ctx, address, opts)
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
	case talos.Transient(err):
		return finding.Failf(finding.Unreachable, "%s does not answer: %s", address, message)
	case strings.Contains(message, "not authorized"):
		return finding.Failf(finding.Credentials, "%s has left maintenance mode, and refuses a config without credentials", address)
	default:
		return finding.Failf(validate.Invalid, "%s rejects the config: %s", address, message)
	}
}

func awaitFirst(ctx context.Context, address string, opts FirstOptions) error {
	waitingFor := "it is still in maintenance mode"

	for wait.Pause(ctx, time.Second) {
		if talos.InMaintenance(ctx, address) {
			continue
		}

		if opts.Verifier == nil && ctx.Err() == nil {
			return nil
		}

		if opts.Verifier == nil {
			break
		}

		current, err := machineconfig.Read(ctx, opts.Verifier.Node(""))

		switch {
		case err == nil && document.Equal(current.Active, opts.Config):
			return nil
		case err == nil:
			return finding.Failf(machineconfig.NotApplied, "%s came up with another config than the one that it was sent", address)
		case ctx.Err() == nil:
			waitingFor = "it has not answered to the talosconfig: " + err.Error()
		}
	}

	return fmt.Errorf("%s was sent its config, but %s: %w", address, waitingFor, ctx.Err())
}
