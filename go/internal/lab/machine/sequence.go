package machine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/release"
)

const (
	// lingerTime is how long a node still reads as running and ready after it has accepted a request.
	lingerTime = 100 * time.Millisecond
	replyGrace = time.Second
)

// sequence takes a machine down, and usually up again. A machine runs one at a time.
type sequence struct {
	*Machine
	name, actor string
	// from is the boot that the sequence ends. It is nil for a power switch.
	from   *boot
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
}

// interrupt ends any running sequence, and then runs steps as a new one. It needs the lock.
func (m *Machine) interrupt(name, actor string, steps func(*sequence)) *sequence {
	s, running := &sequence{Machine: m, name: name, actor: actor, from: m.boot, done: make(chan struct{})}, m.sequence
	s.ctx, s.cancel = context.WithCancel(m.world.ctx)
	m.sequence = s
	if running != nil {
		running.cancel()
	}
	go func() {
		defer close(s.done)
		defer s.cancel()
		if running != nil {
			<-running.done
		}
		steps(s)
		m.update(func() {
			if m.sequence == s {
				m.sequence = nil
			}
		})
	}()
	return s
}

// request runs a sequence, unless one is running that it may not interrupt: then it is dropped, and the caller is
// none the wiser. It needs the lock.
func (b *boot) request(name, actor string, mayInterrupt []string, steps func(*sequence)) (started bool) {
	if b.boot != b || b.sequence != nil && !slices.Contains(mayInterrupt, b.sequence.name) {
		b.events.Publish("", &machineapi.SequenceEvent{
			Sequence: name, Action: machineapi.SequenceEvent_NOOP,
			Error: &common.Error{Code: common.Code_LOCKED, Message: "sequence not started: locked"},
		})
		return false
	}
	b.interrupt(name, actor, steps)
	return true
}

// anySequence lets a request interrupt whatever a client has started.
var anySequence = []string{"upgrade", "stageUpgrade", "reboot", "reset", "shutdown", "install"}

// sleep says whether the sequence is still wanted afterwards.
func (s *sequence) sleep(duration time.Duration) bool { return sleep(s.ctx, duration) }

// step changes the machine, unless the sequence has been interrupted.
func (s *sequence) step(change func()) {
	s.update(func() {
		if s.ctx.Err() == nil {
			change()
		}
	})
}

func (s *sequence) begin(stage runtime.MachineStage) {
	s.sleep(lingerTime)
	s.step(func() {
		s.from.say("%s sequence: started", s.name)
		s.from.events.Publish(s.actor, &machineapi.SequenceEvent{Sequence: s.name, Action: machineapi.SequenceEvent_START})
		s.from.stage = stage
	})
}

// phase runs a task between its events, unless the sequence has been interrupted.
func (s *sequence) phase(phase, task string, run func() error) error {
	if s.ctx.Err() != nil {
		return nil //nolint:nilerr // being interrupted is no failure
	}
	publish := s.from.events.Publish
	s.from.say("phase %s: task %s: starting", phase, task)
	publish(s.actor, &machineapi.PhaseEvent{Phase: phase, Action: machineapi.PhaseEvent_START})
	publish(s.actor, &machineapi.TaskEvent{Task: task, Action: machineapi.TaskEvent_START})
	err := run()
	publish(s.actor, &machineapi.TaskEvent{Task: task, Action: machineapi.TaskEvent_STOP})
	publish(s.actor, &machineapi.PhaseEvent{Phase: phase, Action: machineapi.PhaseEvent_STOP})
	if err != nil {
		return fmt.Errorf("error running phase %s in %s sequence: task %q failed: %w", phase, s.name, task, err)
	}
	return nil
}

// fail reports a fatal error, after which machined reboots.
func (s *sequence) fail(err error) {
	s.from.say("%s sequence: failed: %v", s.name, err)
	s.from.events.Publish(s.actor, &machineapi.SequenceEvent{Sequence: s.name, Action: machineapi.SequenceEvent_STOP})
	s.from.events.Publish(s.actor, &machineapi.SequenceEvent{
		Sequence: s.name, Action: machineapi.SequenceEvent_NOOP,
		Error: &common.Error{Code: common.Code_FATAL, Message: "sequence failed: " + err.Error()},
	})
	s.sleep(time.Second)
}

func (s *sequence) await(limit time.Duration, holds func() bool) error {
	return wait.PollUntilContextTimeout(s.ctx, 20*time.Millisecond, limit, true, func(context.Context) (bool, error) { return holds(), nil })
}

// drain fails only if the node cannot be cordoned. Budgets merely delay it.
func (s *sequence) drain() error {
	return s.phase("drain", "cordonAndDrainNode", func() error {
		kubelets := s.world.Kubelets
		var reports bool
		var name string
		s.locked(func() {
			reports, name = s.from.kubeletCondition().healthy && s.world.machineOfNode(s.nodename) == s.Machine, s.nodename
		})
		if !reports {
			return nil
		}
		err := s.await(time.Minute, func() bool {
			node := kubelets.Node(name)
			return node == nil || node.Spec.Unschedulable
		})
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(s.ctx, s.world.Plan.DrainTimeout.Duration)
		defer cancel()
		if err := kubelets.Drain(ctx, name, func(pod string) { s.note(journal.TalosEvict, pod) }); err != nil {
			s.from.say("failed to drain the node: %v", err)
		}
		return nil
	})
}

// stopServices leaves only the Talos API running.
func (s *sequence) stopServices() {
	_ = s.phase("cleanup", "stopAllPods", func() error {
		var heard bool
		var name string
		s.update(func() { s.from.stopping, heard, name = true, s.world.kubernetesServes(), s.nodename })
		if heard {
			// A real kubelet's announcement is best effort too.
			_ = s.await(3*time.Second, func() bool { return !kubelet.NodeReady(s.world.Kubelets.Node(name)) })
		}
		s.from.stopEtcd()
		return nil
	})
}

func (s *sequence) powerDown() {
	s.stopServices()
	_ = s.phase("stopEverything", "stopAllServices", func() error { return nil })
	var pause time.Duration
	s.locked(func() { pause = s.faults.Duration(fault.SlowShutdown, 0) })
	if s.sleep(pause) {
		s.halt(replyGrace)
	}
}

// powerUp waits out the reboot and starts the machine.
func (s *sequence) powerUp() {
	var pause time.Duration
	var returns bool
	s.step(func() {
		pause, returns = s.faults.Duration(fault.SlowBoot, s.world.Plan.RebootTime.Duration), !s.faults.Take(fault.NeverReturns)
	})
	if !returns || !s.sleep(pause) {
		return
	}
	var staged string
	var host release.Version
	s.step(func() {
		// With that document Talos skips the install sequence, which is what installs a staged image.
		if s.disk.staged != "" && (s.disk.config == nil || !s.disk.config.InstallsUnattended()) {
			staged, host = s.disk.staged, s.disk.system.Version
		}
		s.disk.staged = ""
	})
	if staged != "" {
		logFailure(s.Name, s.install(s.ctx, staged, host))
		s.powerUp()
		return
	}
	s.step(s.start)
}

// start ends the sequence as the machine comes up, so that no request to the new boot is dropped. It needs the lock.
func (s *sequence) start() {
	s.sequence = nil
	s.startOrFallBack()
}

func (s *sequence) reboot() {
	s.begin(runtime.MachineStageRebooting)
	s.powerDown()
	s.powerUp()
}
