package machine

import (
	"context"
	"errors"
	"fmt"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/member"
)

func (b *boot) onControlPlane(what string) error {
	if !b.ControlPlane {
		return status.Errorf(codes.Unimplemented, "%s is only available on control plane nodes", what)
	}
	return nil
}

// localEtcd calls the node's own member. Like Talos's, the call hangs while that member is down.
func (b *boot) localEtcd(what string, use func(*clientv3.Client) error) error {
	if err := b.onControlPlane(what); err != nil {
		return err
	}
	var spec member.Spec
	b.locked(func() { spec = b.etcdSpec() })
	return withEtcd(spec, use)
}

// anyEtcd calls the node's own member if it serves, and otherwise any that does.
func (b *boot) anyEtcd(what string, use func(*clientv3.Client) error) error {
	var other *member.Spec
	b.locked(func() {
		if host := b.world.anyServingHost(nil); b.ControlPlane && host != nil && !b.etcd.Serving() {
			other = new(host.etcdSpec())
		}
	})
	if other == nil {
		return b.localEtcd(what, use)
	}
	return withEtcd(*other, use)
}

// awaitOwnID waits until the node's etcd service is healthy.
func (b *boot) awaitOwnID(ctx context.Context) (id uint64, err error) {
	err = wait.PollUntilContextTimeout(ctx, etcdTick, 3*time.Minute, true, func(context.Context) (bool, error) {
		b.locked(func() {
			if b.etcd.Serving() {
				id = b.etcd.ID()
			}
		})
		return id != 0, nil
	})
	return id, err
}

// EtcdMemberList needs a leader.
func (b *boot) EtcdMemberList(ctx context.Context, req *machineapi.EtcdMemberListRequest) (*machineapi.EtcdMemberListResponse, error) {
	connect := b.anyEtcd
	if req.GetQueryLocal() {
		connect = b.localEtcd
	}
	reply := &machineapi.EtcdMembers{}
	err := connect("member list", func(client *clientv3.Client) error {
		list, err := client.MemberList(clientv3.WithRequireLeader(ctx))
		if err != nil {
			return err
		}
		for _, m := range list.Members {
			reply.LegacyMembers = append(reply.LegacyMembers, m.Name)
			reply.Members = append(reply.Members, &machineapi.EtcdMember{Id: m.ID, Hostname: m.Name, PeerUrls: m.PeerURLs, ClientUrls: m.ClientURLs, IsLearner: m.IsLearner})
		}
		return nil
	})
	return &machineapi.EtcdMemberListResponse{Messages: []*machineapi.EtcdMembers{reply}}, err
}

// EtcdStatus works without a leader.
func (b *boot) EtcdStatus(ctx context.Context, _ *emptypb.Empty) (*machineapi.EtcdStatusResponse, error) {
	reply := &machineapi.EtcdStatus{}
	err := b.localEtcd("etcd status", func(client *clientv3.Client) error {
		s, err := client.Status(ctx, client.Endpoints()[0])
		if err != nil {
			return fmt.Errorf("failed to query etcd status: %w", err)
		}
		b.locked(func() { s.Version, s.StorageVersion = b.etcdVersion.String(), b.etcdStorageVersion() })
		reply.MemberStatus = &machineapi.EtcdMemberStatus{
			MemberId: s.Header.MemberId, ProtocolVersion: s.Version, StorageVersion: s.StorageVersion, DbSize: s.DbSize, DbSizeInUse: s.DbSizeInUse,
			Leader: s.Leader, RaftIndex: s.RaftIndex, RaftTerm: s.RaftTerm, RaftAppliedIndex: s.RaftAppliedIndex, Errors: s.Errors, IsLearner: s.IsLearner,
		}
		return nil
	})
	return &machineapi.EtcdStatusResponse{Messages: []*machineapi.EtcdStatus{reply}}, err
}

func alarms(members []*etcdserverpb.AlarmMember) (list []*machineapi.EtcdMemberAlarm) {
	for _, m := range members {
		list = append(list, &machineapi.EtcdMemberAlarm{MemberId: m.MemberID, Alarm: machineapi.EtcdMemberAlarm_AlarmType(m.Alarm)})
	}
	return list
}

// EtcdAlarmList lists the whole cluster's alarms.
func (b *boot) EtcdAlarmList(ctx context.Context, _ *emptypb.Empty) (*machineapi.EtcdAlarmListResponse, error) {
	reply := &machineapi.EtcdAlarm{}
	err := b.localEtcd("etcd alarm list", func(client *clientv3.Client) error {
		list, err := client.AlarmList(ctx)
		if err != nil {
			return fmt.Errorf("failed to query etcd alarms: %w", err)
		}
		reply.MemberAlarms = alarms(list.Alarms)
		return nil
	})
	return &machineapi.EtcdAlarmListResponse{Messages: []*machineapi.EtcdAlarm{reply}}, err
}

// EtcdAlarmDisarm clears all alarms, and returns them.
func (b *boot) EtcdAlarmDisarm(ctx context.Context, _ *emptypb.Empty) (*machineapi.EtcdAlarmDisarmResponse, error) {
	reply := &machineapi.EtcdAlarmDisarm{}
	err := b.localEtcd("etcd alarm list", func(client *clientv3.Client) error {
		list, err := client.AlarmDisarm(ctx, &clientv3.AlarmMember{})
		if err != nil {
			return fmt.Errorf("failed to disarm etcd alarm: %w", err)
		}
		reply.MemberAlarms = alarms(list.Alarms)
		b.noteChange(journal.DisarmAlarms, "", nil)
		return nil
	})
	return &machineapi.EtcdAlarmDisarmResponse{Messages: []*machineapi.EtcdAlarmDisarm{reply}}, err
}

// EtcdDefragment works on the node's own member.
func (b *boot) EtcdDefragment(ctx context.Context, _ *emptypb.Empty) (*machineapi.EtcdDefragmentResponse, error) {
	err := b.localEtcd("etcd defragment", func(client *clientv3.Client) error {
		if _, err := client.Defragment(ctx, client.Endpoints()[0]); err != nil {
			return fmt.Errorf("failed to defragment etcd: %w", err)
		}
		b.noteChange(journal.Defragment, "", nil)
		return nil
	})
	return &machineapi.EtcdDefragmentResponse{Messages: []*machineapi.EtcdDefragment{{}}}, err
}

// EtcdForfeitLeadership hands over to the first other member listed, healthy or not.
func (b *boot) EtcdForfeitLeadership(ctx context.Context, _ *machineapi.EtcdForfeitLeadershipRequest) (*machineapi.EtcdForfeitLeadershipResponse, error) {
	reply := &machineapi.EtcdForfeitLeadership{}
	err := b.localEtcd("etcd forfeit leadership", func(client *clientv3.Client) (err error) {
		if reply.Member, err = b.forfeit(ctx, client); err != nil {
			return fmt.Errorf("failed to forfeit leadership: %w", err)
		}
		return nil
	})
	return &machineapi.EtcdForfeitLeadershipResponse{Messages: []*machineapi.EtcdForfeitLeadership{reply}}, err
}

func (b *boot) forfeit(ctx context.Context, client *clientv3.Client) (successor string, err error) {
	id, err := b.awaitOwnID(ctx)
	if err != nil {
		return "", err
	}
	list, err := client.MemberList(ctx)
	if err != nil {
		return "", err
	}
	if len(list.Members) == 1 {
		return "", errors.New("cannot forfeit leadership, only one member")
	}
	if own, err := client.Status(ctx, client.Endpoints()[0]); err != nil || own.Leader != id {
		return "", err
	}
	first := list.Members[0]
	if first.ID == id {
		first = list.Members[1]
	}
	if _, err := client.MoveLeader(ctx, first.ID); err != nil {
		return "", err
	}
	b.noteChange(journal.ForfeitLeadership, first.Name, nil)
	return first.Name, nil
}

// EtcdRemoveMemberByID does not ask whether the member lives, and leaves its data alone.
func (b *boot) EtcdRemoveMemberByID(ctx context.Context, req *machineapi.EtcdRemoveMemberByIDRequest) (*machineapi.EtcdRemoveMemberByIDResponse, error) {
	id := req.GetMemberId()
	err := b.anyEtcd("etcd remove member", func(client *clientv3.Client) error {
		switch _, err := client.MemberRemove(ctx, id); {
		case errors.Is(err, rpctypes.ErrMemberNotFound):
			return status.Errorf(codes.NotFound, "failed to remove member %d: %v", id, err)
		case err != nil:
			return fmt.Errorf("failed to remove member: failed to remove member %d: %w", id, err)
		}
		b.noteChange(journal.RemoveMember, etcd.FormatMemberID(id), nil)
		return nil
	})
	return &machineapi.EtcdRemoveMemberByIDResponse{Messages: []*machineapi.EtcdRemoveMemberByID{{}}}, err
}

// EtcdLeaveCluster deletes the member's data.
func (b *boot) EtcdLeaveCluster(ctx context.Context, _ *machineapi.EtcdLeaveClusterRequest) (*machineapi.EtcdLeaveClusterResponse, error) {
	if err := b.onControlPlane("etcd leave"); err != nil {
		return nil, err
	}
	if err := b.leave(ctx); err != nil {
		return nil, err
	}
	b.noteChange(journal.LeaveEtcd, "", nil)
	return &machineapi.EtcdLeaveClusterResponse{Messages: []*machineapi.EtcdLeaveCluster{{}}}, nil
}

func (b *boot) leave(ctx context.Context) error {
	id, err := b.awaitOwnID(ctx)
	if err != nil {
		return fmt.Errorf("failed to leave cluster: %w", err)
	}
	var own, asked member.Spec
	b.locked(func() {
		// A member that removes itself may stop before it has answered.
		own, asked = b.etcdSpec(), b.etcdSpec()
		if host := b.world.anyServingHost(b.Machine); host != nil {
			asked = host.etcdSpec()
		}
	})
	err = withEtcd(asked, func(client *clientv3.Client) error {
		return wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
			_, err := client.MemberRemove(ctx, id)
			if errors.Is(err, rpctypes.ErrUnhealthy) {
				return false, nil
			}
			return true, err
		})
	})
	if err != nil {
		return fmt.Errorf("failed to leave cluster: failed to remove member %d: %w", id, err)
	}
	b.stopEtcd()
	b.update(func() { b.setService("etcd", finished) })
	return own.Wipe()
}
