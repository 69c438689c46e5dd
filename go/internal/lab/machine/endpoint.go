package machine

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/inspect"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/door"
	"daytwo.talos/internal/lab/fault"
)

// dialTimeout is how long an endpoint waits for a node that is silent.
const dialTimeout = 20 * time.Second

// disruptive are the calls whose request or reply is lost by a fault that names none.
var disruptive = []string{"Upgrade", "Rollback", "Reboot", "Shutdown", "Reset", "EtcdLeaveCluster", "EtcdRemoveMemberByID", "Bootstrap"}

// changing are all the calls that change something.
var changing = append([]string{
	"ApplyConfiguration", "ImagePull", "ServiceRestart", "EtcdForfeitLeadership", "EtcdDefragment", "EtcdAlarmDisarm", "EtcdRecover",
	lifecycleUpgrade, "ImageService.Pull", "ImageService.Remove",
}, disruptive...)

// Service implements apid.Node.
func (b *boot) Service(name string) any {
	switch name {
	case machineapi.MachineService_ServiceDesc.ServiceName:
		return b
	case machineapi.LifecycleService_ServiceDesc.ServiceName:
		return lifecycleService{boot: b}
	case machineapi.ImageService_ServiceDesc.ServiceName:
		return imageService{boot: b}
	case inspect.InspectService_ServiceDesc.ServiceName:
		return inspectService{}
	}
	return b.store.Server()
}

// ChecksRoles implements apid.Node.
func (b *boot) ChecksRoles() (checks bool) {
	b.locked(func() { checks = b.config == nil || b.config.ChecksRoles(b.system.Version) })
	return checks
}

// Lifetime implements apid.Node.
func (b *boot) Lifetime() context.Context { return b.ctx }

// Serve implements apid.Node.
func (b *boot) Serve(ctx context.Context, method string, run func() error) error {
	var configured, loseRequest, loseReply bool
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (reachable bool, _ error) {
		b.locked(func() { configured, reachable = b.config != nil, b.cutOffSince.IsZero() })
		return reachable, ctx.Err()
	})
	if err == nil {
		err = apid.CheckServed(method, b.system.Version)
	}
	switch {
	case err != nil:
	case configured:
		err = apid.Authorize(apid.Roles(ctx), method, b.system.Version)
	default:
		err = b.admitInMaintenance(ctx, method)
	}
	if err != nil {
		return err
	}
	name := apid.CallName(method)
	if slices.Contains(changing, name) {
		defer b.world.Gate.Turn()()
	}
	if b.world.Gate.Pass(ctx) != nil {
		return apid.ErrConnectionLost
	}
	b.locked(func() { loseRequest = b.loses(fault.DropRequest, name) })
	if loseRequest {
		return apid.ErrConnectionLost
	}
	// The installer's stream loses its own last message, which would have left by the time that it returns.
	b.locked(func() { loseReply = name != lifecycleUpgrade && b.loses(fault.DropReply, name) })
	if err := run(); !loseReply {
		return err
	}
	return apid.ErrConnectionLost
}

// loses needs the lock.
func (m *Machine) loses(kind fault.Kind, method string) bool {
	named := m.faults[kind]
	return (named == method || named == "" && slices.Contains(disruptive, method)) && m.faults.Take(kind)
}

// Is implements apid.Endpoint.
func (b *boot) Is(target string) (is bool) {
	// The maintenance service ignores the target.
	b.locked(func() { is = b.config == nil || b.is(target) })
	return is
}

// Forwards implements apid.Endpoint.
func (b *boot) Forwards() (forwards bool) {
	b.locked(func() { forwards = b.ControlPlane && b.config != nil })
	return forwards
}

// Dial implements apid.Endpoint. Nothing is really dialled, so no target takes a call outside the lab.
func (b *boot) Dial(ctx context.Context, target string) (apid.Node, error) {
	var node *boot
	var mode door.Mode
	var configured bool
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, dialTimeout, true, func(context.Context) (bool, error) {
		b.locked(func() {
			node, mode = nil, door.Refused
			if i := slices.IndexFunc(b.world.machines, func(m *Machine) bool { return m.is(target) }); i >= 0 {
				node = b.world.machines[i].boot
			}
			if node != nil && node.ctx.Err() == nil {
				mode, _ = node.portModes()
				mode, configured = node.mode(mode, "talos-"), b.verifies(node)
			}
		})
		return mode != door.Silent, nil
	})
	failure := "Error while dialing: dial tcp " + net.JoinHostPort(target, strconv.Itoa(apid.Port))
	switch {
	case ctx.Err() != nil:
		return nil, status.FromContextError(ctx.Err()).Err()
	case err != nil:
		failure += ": i/o timeout"
	case mode == door.Refused:
		failure += ": connect: connection refused"
	case mode == door.Reset:
		failure = "authentication handshake failed: read: connection reset by peer"
	case !configured:
		failure = "authentication handshake failed: tls: failed to verify certificate: x509: certificate signed by unknown authority"
	default:
		return node, nil
	}
	return nil, status.Errorf(codes.Unavailable, "connection error: desc = %q", "transport: "+failure)
}
