package machine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/member"
)

// CheckFault says why a fault cannot be injected in this lab.
func (w *World) CheckFault(f fault.Fault) error {
	description, err := f.Describe()
	if err != nil {
		return err
	}
	if w.vip == nil && (f.Node == fault.VIP || f.Kind == fault.TakeVIP) {
		return errors.New("the lab has no VIP; the scenario needs `vip: true`")
	}
	if f.Node == fault.VIP && description.Scope == fault.NodeOrVIP {
		return nil
	}
	m, err := w.find(f.Node)
	if err == nil && description.Scope == fault.ControlPlaneNode && !m.ControlPlane {
		return fmt.Errorf("%s needs a control plane node, and %s is a worker", f.Kind, m.Name)
	}
	return err
}

// Inject makes a fault strike, or clears it, and returns when that has happened.
func (w *World) Inject(ctx context.Context, f fault.Fault) error {
	entry := journal.Entry{Node: f.Node, Action: journal.Fault, Object: string(f.Kind)}
	if f.Clear {
		entry.Details = map[string]string{"cleared": "true"}
	}
	w.Record(entry)
	if f.Node == fault.VIP {
		w.mu.Lock()
		defer w.mu.Unlock()
		toggle(w.vip.faults, f)
		w.rewire()
		return nil
	}
	m, err := w.find(f.Node)
	if err != nil {
		return err
	}
	switch f.Kind {
	case fault.PowerOff, fault.PowerOn, fault.PowerCycle:
		m.switchPower(f)
	case fault.EtcdDown, fault.KubeletDown, fault.TakeVIP, fault.TakeLeadership, fault.EtcdAlarm, fault.EtcdBloat:
		return m.strikeRunning(ctx, f)
	default:
		m.update(func() { m.arm(f) })
	}
	return nil
}

func toggle(set fault.Set, f fault.Fault) {
	set[f.Kind] = f.Value
	if f.Clear {
		delete(set, f.Kind)
	}
}

// arm sets a fault that other code looks for. It needs the lock.
func (m *Machine) arm(f fault.Fault) {
	toggle(m.faults, f)
	delete(m.harmful, f.Kind)
	if b := m.boot; b != nil && b.config != nil {
		if f.Clear {
			delete(b.afflictions, f.Kind)
		}
		b.checkCutOff()
		b.configureKubernetes()
	}
}

func (m *Machine) switchPower(f fault.Fault) {
	var s *sequence
	off := make(chan struct{})
	m.update(func() {
		switch {
		case f.Kind == fault.PowerOn || f.Clear:
			if m.boot == nil {
				s = m.interrupt("power", "", func(s *sequence) { s.step(s.start) })
			}
		case f.Kind == fault.PowerOff:
			s = m.interrupt("power", "", func(s *sequence) { s.halt(0) })
		default:
			s = m.interrupt("power", "", func(s *sequence) {
				s.halt(0)
				close(off)
				s.powerUp()
			})
		}
	})
	if s != nil {
		select {
		case <-s.done:
		case <-off:
		}
	}
}

// strikeRunning injects the faults that need a node that is up.
func (m *Machine) strikeRunning(ctx context.Context, f fault.Fault) error {
	var b *boot
	m.update(func() {
		if m.boot == nil || m.boot.config == nil {
			return
		}
		switch b = m.boot; {
		case f.Kind == fault.KubeletDown:
			toggle(b.afflictions, f)
		case f.Kind == fault.EtcdDown && f.Clear && !b.stopping:
			b.startEtcd()
		case f.Kind == fault.TakeVIP:
			m.world.moveVIP(m)
		}
	})
	switch {
	case f.Clear && (b == nil || f.Kind != fault.EtcdAlarm):
	case b == nil:
		return fmt.Errorf("%s is not running", m.Name)
	case f.Kind == fault.EtcdDown:
		b.stopEtcd()
		m.update(func() { b.setService("etcd", failed("Failed to run: task exited with code 1")) })
	case f.Kind == fault.TakeLeadership:
		return b.takeLeadership(ctx)
	case f.Kind == fault.EtcdAlarm:
		return b.setAlarm(ctx, !f.Clear)
	case f.Kind == fault.EtcdBloat:
		megabytes, _ := strconv.Atoi(f.Value) // CheckFault has read it
		return b.localEtcd("", func(client *clientv3.Client) error { return bloat(ctx, client, megabytes) })
	}
	return nil
}

func (b *boot) takeLeadership(ctx context.Context) error {
	id, err := b.awaitOwnID(ctx)
	if err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, etcdTick, true, func(ctx context.Context) (done bool, _ error) {
		var leader *member.Spec
		b.locked(func() {
			done = b.etcd != nil && b.etcd.Leader() == id
			if host := b.world.anyServingHost(nil); host != nil && !done {
				leader = new(host.etcdSpec())
			}
		})
		if leader != nil {
			// A failure is tried again.
			_ = withEtcd(*leader, func(client *clientv3.Client) error {
				_, err := client.MoveLeader(ctx, id)
				return err
			})
		}
		return done, nil
	})
}

func (b *boot) setAlarm(ctx context.Context, raised bool) error {
	id, err := b.awaitOwnID(ctx)
	if err != nil {
		return err
	}
	request := &etcdserverpb.AlarmRequest{Action: etcdserverpb.AlarmRequest_DEACTIVATE, MemberID: id, Alarm: etcdserverpb.AlarmType_NOSPACE}
	if raised {
		request.Action = etcdserverpb.AlarmRequest_ACTIVATE
	}
	return b.localEtcd("", func(client *clientv3.Client) error {
		_, err := clientv3.RetryMaintenanceClient(client, client.ActiveConnection()).Alarm(ctx, request)
		return err
	})
}

func bloat(ctx context.Context, client *clientv3.Client, megabytes int) error {
	const key = "/talos-lab/bloat"
	value := strings.Repeat("x", 1<<20)
	for range megabytes {
		if _, err := client.Put(ctx, key, value); err != nil {
			return err
		}
	}
	deleted, err := client.Delete(ctx, key)
	if err != nil {
		return err
	}
	if _, err := client.Compact(ctx, deleted.Header.Revision, clientv3.WithCompactPhysical()); err != nil {
		return err
	}
	// The freed pages are counted only after further commits.
	for range 3 {
		time.Sleep(etcdTick)
		if _, err := client.Put(ctx, key, ""); err != nil {
			return err
		}
	}
	return nil
}
