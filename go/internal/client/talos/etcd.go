package talos

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	// Talos holds an etcd call until the caller's deadline when etcd is not running.
	etcdReadTimeout  = 6 * time.Second
	etcdWriteTimeout = 30 * time.Second
	// Talos keeps trying to leave for five minutes.
	leaveTimeout  = 6 * time.Minute
	defragTimeout = 15 * time.Minute
	uploadTimeout = time.Hour
	uploadChunk   = 256 << 10
)

// EtcdStatus asks the node's own member. The status is nil if there is an error.
func (n Node) EtcdStatus(ctx context.Context) (status *machine.EtcdMemberStatus, err error) {
	err = n.ReadWithin(ctx, etcdReadTimeout, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.EtcdStatus(ctx, &emptypb.Empty{})
		for _, message := range reply.GetMessages() {
			status = message.GetMemberStatus()
		}

		return err
	})

	return status, err
}

// EtcdMembers lists the membership as the node's own member knows it.
func (n Node) EtcdMembers(ctx context.Context) (members []*machine.EtcdMember, err error) {
	err = n.ReadWithin(ctx, etcdReadTimeout, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.EtcdMemberList(ctx, &machine.EtcdMemberListRequest{QueryLocal: true})
		for _, message := range reply.GetMessages() {
			members = message.GetMembers()
		}

		return err
	})

	return members, err
}

// EtcdAlarms lists the alarms of all members.
func (n Node) EtcdAlarms(ctx context.Context) (alarms []*machine.EtcdMemberAlarm, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.EtcdAlarmList(ctx, &emptypb.Empty{})
		for _, message := range reply.GetMessages() {
			alarms = message.GetMemberAlarms()
		}

		return err
	})

	return alarms, err
}

// EtcdSnapshot streams a snapshot from the node's running etcd.
func (n Node) EtcdSnapshot(ctx context.Context, timeout time.Duration, consume Consumer) error {
	return n.stream(ctx, timeout, consume, func(ctx context.Context, api *client.Client) (Chunks, error) {
		return api.MachineClient.EtcdSnapshot(ctx, &machine.EtcdSnapshotRequest{})
	})
}

// EtcdLeave has the node's member remove itself, stop, and delete its data.
func (n Node) EtcdLeave(ctx context.Context) error {
	return n.Write(ctx, leaveTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdLeaveCluster(ctx, &machine.EtcdLeaveClusterRequest{})

		return err
	})
}

// EtcdRemoveMember removes another member, whose data stays on its node.
func (n Node) EtcdRemoveMember(ctx context.Context, id uint64) error {
	return n.Write(ctx, etcdWriteTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdRemoveMemberByID(ctx, &machine.EtcdRemoveMemberByIDRequest{MemberId: id})

		return err
	})
}

// EtcdForfeitLeadership moves leadership to a member that Talos picks without regard to its health.
func (n Node) EtcdForfeitLeadership(ctx context.Context) error {
	return n.Write(ctx, etcdWriteTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdForfeitLeadership(ctx, &machine.EtcdForfeitLeadershipRequest{})

		return err
	})
}

// EtcdDefragment defragments the node's member, which serves nothing meanwhile.
func (n Node) EtcdDefragment(ctx context.Context) error {
	return n.Write(ctx, defragTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdDefragment(ctx, &emptypb.Empty{})

		return err
	})
}

// EtcdDisarm disarms every alarm of every member.
func (n Node) EtcdDisarm(ctx context.Context) error {
	return n.Write(ctx, etcdWriteTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdAlarmDisarm(ctx, &emptypb.Empty{})

		return err
	})
}

// EtcdUpload stores a snapshot on the node for EtcdRestore. If reading it fails, the upload is broken off.
func (n Node) EtcdUpload(ctx context.Context, snapshot io.Reader) error {
	return n.Write(ctx, uploadTimeout, func(ctx context.Context, api *client.Client) error {
		stream, err := api.MachineClient.EtcdRecover(ctx)
		if err != nil {
			return err
		}

		for {
			chunk, err := io.ReadAll(io.LimitReader(snapshot, uploadChunk))
			if err != nil {
				return err
			}

			// After a failed send, the close tells why.
			if len(chunk) == 0 || stream.Send(&common.Data{Bytes: chunk}) != nil {
				_, err := stream.CloseAndRecv()

				return err
			}
		}
	})
}

// Bootstrap starts a new etcd cluster on the node. Talos does not ask whether one exists elsewhere.
func (n Node) Bootstrap(ctx context.Context) error {
	return n.Write(ctx, time.Minute, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Bootstrap(ctx, &machine.BootstrapRequest{RecoverEtcd: false})

		return err
	})
}

// BootstrapMayPass reports whether a refusal of Bootstrap is one of a node that is starting, or has just got its data.
func BootstrapMayPass(err error) bool {
	return slices.ContainsFunc([]string{"bootstrap is not available yet", "time is not in sync yet", "etcd data directory is not empty"}, func(text string) bool {
		return strings.Contains(err.Error(), text)
	})
}

// EtcdRestore starts a new etcd cluster from the uploaded snapshot. Talos does not ask whether one exists elsewhere.
func (n Node) EtcdRestore(ctx context.Context, skipHashCheck bool) error {
	return n.Write(ctx, time.Minute, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Bootstrap(ctx, &machine.BootstrapRequest{RecoverEtcd: true, RecoverSkipHashCheck: skipHashCheck})

		return err
	})
}
