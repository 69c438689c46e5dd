package machine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/nodeconfig"
)

const etcdTick = 150 * time.Millisecond

// anyServingMember returns a member of the cluster behind Kubernetes, or nil if that has no quorum. It needs the lock.
func (w *World) anyServingMember() *member.Member {
	if host := w.anyServingHost(nil); host != nil {
		return host.member()
	}
	return nil
}

// anyServingHost prefers the leader's, whose view is never behind. It needs the lock.
func (w *World) anyServingHost(except *Machine) (host *Machine) {
	for _, m := range w.machines {
		if running := m.member(); m != except && running.Serving() && running.ClusterID() == w.etcdCluster && (host == nil || running.Leader() == running.ID()) {
			host = m
		}
	}
	return host
}

func (w *World) kubernetesServes() bool { return w.anyServingMember() != nil }

// hostOf returns the machine on which a member runs, or nil. It needs the lock.
func (w *World) hostOf(id uint64) *Machine {
	for _, m := range w.machines {
		if running := m.member(); running != nil && running.ID() == id {
			return m
		}
	}
	return nil
}

// startEtcd starts the etcd service unless it runs. It needs the lock.
func (b *boot) startEtcd() {
	if b.endEtcd != nil || !b.started {
		return
	}
	ctx, cancel := context.WithCancel(b.world.ctx)
	done := make(chan struct{})
	b.etcdStopping = false
	b.endEtcd = func() {
		cancel()
		<-done
	}
	b.setService("etcd", preparing)
	spec, err := b.etcdSpec(), b.configureEtcd()
	go func() {
		defer close(done)
		if err == nil {
			err = b.runEtcd(ctx, spec)
		}
		stopped := ctx.Err() != nil
		cancel()
		b.update(func() {
			b.etcd, b.endEtcd = nil, nil
			switch exit, exited := errors.AsType[etcdExitError](err); {
			case stopped:
				b.setService("etcd", finished)
			case exited:
				b.services["etcd"].log.Printf("%s", exit)
				b.setService("etcd", etcdRestarting)
			default:
				b.setService("etcd", failed(err.Error()))
			}
		})
	}()
}

// stopEtcd returns when the member has stopped.
func (b *boot) stopEtcd() {
	var end func()
	b.update(func() { end, b.etcdStopping = b.endEtcd, true })
	if end != nil {
		end()
	}
}

func (b *boot) runEtcd(ctx context.Context, spec member.Spec) error {
	cluster, err := b.prepareEtcd(ctx, spec)
	if err != nil {
		return fmt.Errorf("Failed to run pre stage: %w", err)
	}
	b.locked(func() { err = b.checkEtcdVersion(!spec.HasData() && cluster.Token == "") })
	if err != nil {
		return err
	}
	running, err := startMember(ctx, spec, cluster)
	if err != nil {
		return err
	}
	defer running.Stop()
	b.update(func() {
		b.etcd = running
		if cluster.Token != "" {
			b.world.adopt(running, b.config)
		}
	})
	started := time.Now()
	for {
		b.checkEtcd(ctx, running, started)
		select {
		case <-time.After(etcdTick):
		case <-running.Stopped():
			return errors.New("the member has been permanently removed from the cluster")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// startMember keeps trying for a member that joins, whose peers may not all have heard of it yet.
func startMember(ctx context.Context, spec member.Spec, cluster member.Cluster) (running *member.Member, err error) {
	if spec.HasData() || cluster.Token != "" {
		return member.Start(spec, cluster)
	}
	gaveUp := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		if running, err = member.Start(spec, cluster); err != nil {
			return false, spec.Wipe()
		}
		return true, nil
	})
	return running, errors.Join(err, gaveUp)
}

// adopt puts a new cluster behind Kubernetes, unless the old one still has quorum. It needs the lock.
func (w *World) adopt(founder *member.Member, cfg *nodeconfig.Config) {
	if w.etcdCluster == founder.ClusterID() || w.kubernetesServes() {
		return
	}
	if w.etcdCluster != 0 || w.founder == nil {
		w.found(cfg)
	}
	w.etcdCluster = founder.ClusterID()
}

// prepareEtcd waits until the member has data, is told to bootstrap, or finds a cluster that takes it.
func (b *boot) prepareEtcd(ctx context.Context, spec member.Spec) (member.Cluster, error) {
	var delay time.Duration
	b.locked(func() { delay = b.faults.Duration(fault.SlowEtcd, 0) })
	if !spec.HasData() && !sleep(ctx, delay) {
		return member.Cluster{}, ctx.Err()
	}
	for !spec.HasData() {
		var founding member.Cluster
		var bootstrap *machineapi.BootstrapRequest
		var sponsor *member.Spec
		b.locked(func() {
			founding, bootstrap, b.founding, b.bootstrap = b.founding, b.bootstrap, member.Cluster{}, nil
			if host := b.world.anyServingHost(b.Machine); host != nil && b.sharesEtcdCA() {
				sponsor = new(host.etcdSpec())
			}
		})
		pause := etcdTick
		switch {
		case founding.Token != "":
			return founding, nil
		case bootstrap != nil:
			return member.Cluster{Peers: []string{spec.Peer()}, Token: rand.Text()}, b.restore(spec, bootstrap)
		case sponsor != nil:
			cluster, err := b.join(ctx, spec, *sponsor)
			if err == nil {
				return cluster, nil
			}
			b.say("etcd is waiting to join the cluster: %v", err)
			pause = 500 * time.Millisecond
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return member.Cluster{}, ctx.Err()
		}
	}
	return member.Cluster{Peers: []string{spec.Peer()}}, nil
}

func (b *boot) restore(spec member.Spec, bootstrap *machineapi.BootstrapRequest) error {
	if !bootstrap.GetRecoverEtcd() {
		return nil
	}
	figures, err := member.Describe(b.snapshotPath())
	if err != nil {
		return fmt.Errorf("error verifying snapshot: %w", err)
	}
	b.say("recovering etcd from snapshot: %s", figures)
	if err := spec.Restore(b.snapshotPath(), bootstrap.GetRecoverSkipHashCheck()); err != nil {
		return errors.Join(fmt.Errorf("error recovering from the snapshot: %w", err), spec.Wipe())
	}
	return os.Remove(b.snapshotPath())
}

// join removes any member with the node's own name, and adds the node as a learner.
func (b *boot) join(ctx context.Context, spec, sponsor member.Spec) (cluster member.Cluster, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	err = withEtcd(sponsor, func(client *clientv3.Client) error {
		list, err := client.MemberList(ctx)
		if err != nil {
			return err
		}
		for _, old := range list.Members {
			if old.Name == spec.Name || old.Name == "" && slices.Contains(old.PeerURLs, spec.PeerURL()) {
				if _, err := client.MemberRemove(ctx, old.ID); err != nil {
					return err
				}
			}
		}
		added, err := client.MemberAddAsLearner(ctx, []string{spec.PeerURL()})
		if err != nil {
			return err
		}
		cluster.Peers = []string{spec.Peer()}
		for _, peer := range added.Members {
			if peer.ID != added.Member.ID {
				cluster.Peers = append(cluster.Peers, etcd.FormatMemberID(peer.ID)+"="+peer.PeerURLs[0])
			}
		}
		b.note(journal.JoinEtcd, etcd.FormatMemberID(added.Member.ID))
		return nil
	})
	return cluster, err
}

// checkEtcd is the service's health check. It also promotes a learner that has caught up.
func (b *boot) checkEtcd(ctx context.Context, running *member.Member, started time.Time) {
	now := healthy
	learner := running.IsLearner()
	if learner {
		now = unhealthy("etcdserver: rpc not supported for learner")
	} else if !running.Serving() {
		now = unhealthy("context deadline exceeded")
	}
	var changed bool
	var sponsor *member.Spec
	b.locked(func() {
		if now == healthy {
			b.world.raiseEtcdClusterVersion(running)
		}
		changed = b.services["etcd"].condition != now
		due := !b.faults.Has(fault.NeverPromoted) && time.Since(started) >= b.faults.Duration(fault.LatePromotion, 0)
		if host := b.world.anyServingHost(b.Machine); learner && due && host != nil {
			sponsor = new(host.etcdSpec())
		}
	})
	if changed {
		b.update(func() { b.setService("etcd", now) })
	}
	if sponsor == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if withEtcd(*sponsor, func(client *clientv3.Client) error {
		_, err := client.MemberPromote(ctx, running.ID())
		return err
	}) == nil {
		b.note(journal.Promote, etcd.FormatMemberID(running.ID()))
	}
}

func withEtcd(spec member.Spec, use func(*clientv3.Client) error) error {
	client, err := spec.Dial()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	return use(client)
}
