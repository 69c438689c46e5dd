package machine

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cosi-project/runtime/pkg/resource"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"github.com/siderolabs/talos/pkg/machinery/resources/v1alpha1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"daytwo.talos/internal/lab/events"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
)

// Everything in this file needs the lock.

// condition is the state of a service.
type condition struct {
	state   machineapi.ServiceStateEvent_Action
	healthy bool
	message string
}

var (
	healthy   = condition{machineapi.ServiceStateEvent_RUNNING, true, "Health check successful"}
	preparing = condition{machineapi.ServiceStateEvent_PREPARING, false, "Running pre state"}
	finished  = condition{machineapi.ServiceStateEvent_FINISHED, false, "Service finished successfully"}
)

func unhealthy(why string) condition {
	return condition{machineapi.ServiceStateEvent_RUNNING, false, "Health check failed: " + why}
}

func failed(why string) condition { return condition{machineapi.ServiceStateEvent_FAILED, false, why} }

func (c condition) running() bool { return c.state == machineapi.ServiceStateEvent_RUNNING }

func (c condition) stateName() string {
	name := c.state.String()
	return name[:1] + strings.ToLower(name[1:])
}

type service struct {
	condition
	history []*machineapi.ServiceEvent
	log     events.Log
}

func (s *service) health() *machineapi.ServiceHealth {
	health := &machineapi.ServiceHealth{Unknown: !s.running(), Healthy: s.healthy, LastChange: s.history[len(s.history)-1].GetTs()}
	if s.running() && !s.healthy {
		health.LastMessage = strings.TrimPrefix(s.message, "Health check failed: ")
	}
	return health
}

func (b *boot) setService(name string, now condition) {
	if b.services[name] == nil {
		b.services[name] = &service{}
	}
	s := b.services[name]
	if s.condition == now {
		return
	}
	s.condition = now
	s.history = append(s.history, &machineapi.ServiceEvent{Msg: now.message, State: now.stateName(), Ts: timestamppb.Now()})
	s.log.Printf("%s %s: %s", time.Now().UTC().Format(time.RFC3339), name, now.message)
	b.say("service[%s](%s): %s", name, now.stateName(), now.message)
	b.events.Publish("", &machineapi.ServiceStateEvent{Service: name, Action: now.state, Message: now.message, Health: s.health()})
}

func (b *boot) ready() bool { return b.stage == runtime.MachineStageRunning && len(b.unmet) == 0 }

// reconcile works out all that follows from the boot's state, and tells the kubelet and the API's clients.
func (b *boot) reconcile() {
	if b.config != nil {
		b.reconcileServices()
		b.setKubelet(b.kubeletSpec())
		b.publishKubernetes()
		b.publishDiscovery()
	}
	if b.stage == runtime.MachineStageBooting && b.started && (!b.ControlPlane || b.services["etcd"].healthy) {
		b.stage = runtime.MachineStageRunning
		b.events.Publish("", &machineapi.SequenceEvent{Sequence: "boot", Action: machineapi.SequenceEvent_STOP})
	}
	b.unmet = nil
	if b.stage == runtime.MachineStageBooting || b.stage == runtime.MachineStageRunning {
		b.unmet = b.unmetConditions()
	}
	if b.ready() && !b.wasReady {
		b.wasReady, b.disk.fallback = true, false
		b.note(journal.Ready, "")
	}
	b.publishStatus()
}

func (b *boot) reconcileServices() {
	for _, name := range []string{"machined", "containerd", "apid", "udevd"} {
		b.setService(name, healthy)
	}
	if !b.started {
		return
	}
	b.setService("cri", healthy)
	if b.ControlPlane {
		b.setService("trustd", healthy)
	}
	b.setService("kubelet", b.kubeletCondition())
	if name, fails := b.afflictions[fault.ServiceFails]; fails {
		b.setService(cmp.Or(name, "ext-iscsid"), failed("Failed to run: task exited with code 1"))
		return
	}
	for name := range b.services {
		if name != "etcd" && name != "kubelet" {
			b.setService(name, healthy)
		}
	}
}

func (b *boot) unmetConditions() []runtime.UnmetCondition {
	var unmet []runtime.UnmetCondition
	add := func(name string, reasons []string) {
		if len(reasons) > 0 {
			unmet = append(unmet, runtime.UnmetCondition{Name: name, Reason: strings.Join(reasons, ", ")})
		}
	}
	var services, pods []string
	for _, name := range slices.Sorted(maps.Keys(b.services)) {
		if s := b.services[name]; !s.running() {
			services = append(services, name+" not running")
		} else if !s.healthy {
			services = append(services, name+" not healthy")
		}
	}
	if !b.started {
		services = append(services, "kubelet not running")
	}
	for _, pod := range b.staticPods {
		if !b.staticPodServes(pod) {
			pods = append(pods, path.Join(pod.Namespace, pod.Name)+" not ready")
		}
	}
	add("services", services)
	add("staticPods", pods)
	switch node := b.world.Kubelets.Node(b.nodename); {
	case !b.registers:
	case node == nil || node.Status.NodeInfo.BootID != b.id:
		add("nodeReady", []string{fmt.Sprintf("node %q status is not available yet", b.nodename)})
	case !kubelet.NodeReady(node):
		add("nodeReady", []string{fmt.Sprintf("node %q is not ready", b.nodename)})
	}
	return unmet
}

func (b *boot) publishStatus() {
	var resources []resource.Resource
	for name, s := range b.services {
		if s.state != finished.state {
			r := v1alpha1.NewService(name)
			*r.TypedSpec() = v1alpha1.ServiceSpec{Running: s.running(), Healthy: s.healthy, Unknown: !s.running()}
			resources = append(resources, r)
		}
	}
	if b.etcd != nil && b.services["etcd"].healthy {
		r := etcd.NewMember(etcd.NamespaceName, etcd.LocalMemberID)
		r.TypedSpec().MemberID = etcd.FormatMemberID(b.etcd.ID())
		resources = append(resources, r)
	}
	if b.disk.fallback && !b.metaStale {
		r := runtime.NewMetaKey(runtime.NamespaceName, "0x06")
		r.TypedSpec().Value = "A"
		resources = append(resources, r)
	}
	status := runtime.NewMachineStatus()
	*status.TypedSpec() = runtime.MachineStatusSpec{Stage: b.stage, Status: runtime.MachineStatusStatus{Ready: len(b.unmet) == 0, UnmetConditions: b.unmet}}
	b.store.Publish("status", append(resources, status)...)

	event := &machineapi.MachineStatusEvent{
		Stage:  machineapi.MachineStatusEvent_MachineStage(b.stage),
		Status: &machineapi.MachineStatusEvent_MachineStatus{Ready: len(b.unmet) == 0},
	}
	for _, unmet := range b.unmet {
		event.Status.UnmetConditions = append(event.Status.UnmetConditions,
			&machineapi.MachineStatusEvent_MachineStatus_UnmetCondition{Name: unmet.Name, Reason: unmet.Reason})
	}
	if !proto.Equal(event, b.reported) {
		b.reported = event
		b.events.Publish("", event)
	}
}
