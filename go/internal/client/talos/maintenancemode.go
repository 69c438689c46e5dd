package talos

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cosi-project/runtime/pkg/controller/generic"
	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/protobuf"
	"github.com/cosi-project/runtime/pkg/safe"
	"github.com/cosi-project/runtime/pkg/state"
	"github.com/siderolabs/crypto/x509"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/address"
)

// ErrFingerprint says that a machine's certificate is none of those to trust, so nothing was sent to it.
var ErrFingerprint = errors.New("the certificate has none of the trusted fingerprints")

// InMaintenance reports whether the machine at an address waits for its first config. It sends no credentials.
func InMaintenance(ctx context.Context, host string) bool {
	const timeout = 10 * time.Second

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	api, err := dialUnconfigured(ctx, host, nil)
	if err != nil {
		return false
	}
	defer api.Close()

	machineStatus, err := safe.StateGetByID[*runtime.MachineStatus](ctx, api.COSI, runtime.MachineStatusID)

	return err == nil && machineStatus.TypedSpec().Stage == runtime.MachineStageMaintenance
}

// Unconfigured is a connection to a machine in maintenance mode.
type Unconfigured struct{ api *client.Client }

// ReadUnconfigured lets read use one connection to a machine in maintenance mode, and returns the fingerprint of its certificate.
func ReadUnconfigured(ctx context.Context, host string, read func(Unconfigured) error) (x509.Fingerprint, error) {
	var seen atomic.Pointer[x509.Fingerprint]

	api, err := dialUnconfigured(ctx, host, func(connection tls.ConnectionState) error {
		seen.Store(new(x509.SPKIFingerprint(connection.PeerCertificates[0])))

		return nil
	})
	if err != nil {
		return nil, err
	}

	defer api.Close()

	if err := read(Unconfigured{api}); err != nil || seen.Load() == nil {
		return nil, plain(err)
	}

	return *seen.Load(), nil
}

// ListUnconfigured is List for a machine in maintenance mode.
func ListUnconfigured[T generic.ResourceWithRD](ctx context.Context, machine Unconfigured) ([]T, error) {
	list, err := safe.StateListAll[T](ctx, machine.api.COSI)
	if absent(err) {
		return nil, nil
	}

	return slices.Collect(list.All()), err
}

// ApplyFirstConfig sends a config to a machine in maintenance mode, once. With no fingerprints, any certificate is trusted.
// An error is in the machine's own words, and may quote secrets.
func ApplyFirstConfig(ctx context.Context, host string, trusted []x509.Fingerprint, data []byte, dryRun bool) error {
	ctx, cancel := context.WithTimeout(ctx, applyTimeout)
	defer cancel()

	var mismatch atomic.Bool

	api, err := dialUnconfigured(ctx, host, func(connection tls.ConnectionState) error {
		if len(trusted) == 0 {
			return nil
		}

		err := x509.MatchSPKIFingerprints(trusted...)(connection)
		mismatch.Store(err != nil)

		return err
	})
	if err != nil {
		return err
	}
	defer api.Close()

	_, err = api.MachineClient.ApplyConfiguration(ctx, &machine.ApplyConfigurationRequest{Data: data, Mode: machine.ApplyConfigurationRequest_AUTO, DryRun: dryRun})
	if err != nil && mismatch.Load() {
		return ErrFingerprint
	}

	return plain(err)
}

func dialUnconfigured(ctx context.Context, host string, verify func(tls.ConnectionState) error) (*client.Client, error) {
	endpoint, err := address.ParseEndpoint(host)
	if err != nil {
		return nil, err
	}

	//nolint:gosec // A machine without a config has only a certificate that it signed itself.
	return client.New(ctx, client.WithEndpoints(endpoint), client.WithTLSConfig(&tls.Config{InsecureSkipVerify: true, VerifyConnection: verify}))
}

// UnattendedInstall reads the phase and the error of the install that Talos 1.14 makes from UnattendedInstallConfig. Both are empty without one.
func (n Node) UnattendedInstall(ctx context.Context) (phase, fault string, err error) {
	var status struct{ Phase, Error string }

	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		// The type is newer than machinery.
		pointer := resource.NewMetadata(runtime.NamespaceName, "UnattendedInstallStatuses.runtime.talos.dev", "unattended-install", resource.VersionUndefined)

		got, err := api.COSI.Get(ctx, pointer, state.WithGetUnmarshalOptions(state.WithSkipProtobufUnmarshal()))
		if absent(err) {
			return nil
		}

		if err != nil {
			return err
		}

		raw, isRaw := got.(*protobuf.Resource)
		if !isRaw {
			return fmt.Errorf("the install's status came as a %T", got)
		}

		wire, err := raw.Marshal()
		if err != nil {
			return err
		}

		// The first phase is left out, as a zero value.
		status.Phase = "pending"

		return yaml.Unmarshal([]byte(wire.GetSpec().GetYamlSpec()), &status)
	})

	return status.Phase, status.Error, err
}
