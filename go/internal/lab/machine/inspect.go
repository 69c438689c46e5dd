package machine

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
)

type dataStream = grpc.ServerStreamingServer[common.Data]

// Version names the running system.
func (b *boot) Version(context.Context, *emptypb.Empty) (*machineapi.VersionResponse, error) {
	mode := "cloud"
	if b.Image.Platform == "metal" {
		mode = "metal"
	}
	return &machineapi.VersionResponse{Messages: []*machineapi.Version{{
		Version:  &machineapi.VersionInfo{Tag: b.system.Version.String(), Sha: "talos-lab", GoVersion: runtime.Version(), Os: "linux", Arch: "amd64"},
		Platform: &machineapi.PlatformInfo{Name: b.Image.Platform, Mode: mode},
		Features: &machineapi.FeaturesInfo{Rbac: b.ChecksRoles()},
	}}}, nil
}

// Hostname is the node's name.
func (b *boot) Hostname(context.Context, *emptypb.Empty) (*machineapi.HostnameResponse, error) {
	reply := &machineapi.Hostname{}
	b.locked(func() { reply.Hostname = b.hostname })
	return &machineapi.HostnameResponse{Messages: []*machineapi.Hostname{reply}}, nil
}

// reconnectTime is how long a client whose events a reboot has cut off may take to come back.
const reconnectTime = 2 * time.Minute

// Events ends cleanly when the node goes down.
//
// A client that comes back after a reboot is told the machine's status once more. talosctl asks for history only
// if it has found the node away, and the lab can reboot between two of its tries.
func (b *boot) Events(req *machineapi.EventsRequest, stream grpc.ServerStreamingServer[machineapi.Event]) error {
	repeatStatus := sync.OnceFunc(func() {
		b.locked(func() {
			if time.Since(b.eventsCut) < reconnectTime && b.ctx.Err() == nil {
				b.events.Publish("", b.reported)
			}
		})
	})
	err := b.events.Serve(stream.Context(), req, func(event *machineapi.Event) error {
		repeatStatus()
		return stream.Send(event)
	})
	b.locked(func() {
		if b.ctx.Err() != nil || b.sequence != nil {
			b.eventsCut = time.Now()
		}
	})
	return err
}

// ServiceList gives each service with its history.
func (b *boot) ServiceList(context.Context, *emptypb.Empty) (*machineapi.ServiceListResponse, error) {
	list := &machineapi.ServiceList{}
	b.locked(func() {
		for _, name := range slices.Sorted(maps.Keys(b.services)) {
			s := b.services[name]
			list.Services = append(list.Services, &machineapi.ServiceInfo{
				Id: name, State: s.stateName(), Health: s.health(), Events: &machineapi.ServiceEvents{Events: slices.Clone(s.history)},
			})
		}
	})
	return &machineapi.ServiceListResponse{Messages: []*machineapi.ServiceList{list}}, nil
}

// ServiceRestart restarts the kubelet, the only service of the lab that has anything to restart.
func (b *boot) ServiceRestart(_ context.Context, req *machineapi.ServiceRestartRequest) (*machineapi.ServiceRestartResponse, error) {
	if req.GetId() != "kubelet" {
		return nil, fmt.Errorf("service %q doesn't support restart operation via API", req.GetId())
	}
	b.update(func() {
		delete(b.afflictions, fault.KubeletDown)
		b.restartKubelet()
		b.noteChange(journal.RestartService, req.GetId(), nil)
	})
	return &machineapi.ServiceRestartResponse{Messages: []*machineapi.ServiceRestart{{Resp: `Service "kubelet" restarted`}}}, nil
}

// Dmesg gives what machined has said in this boot.
func (b *boot) Dmesg(req *machineapi.DmesgRequest, stream dataStream) error {
	tail := -1
	if req.GetTail() {
		tail = 0
	}
	return b.kernel.Serve(stream.Context(), tail, req.GetFollow(), sendLine(stream))
}

func sendLine(stream dataStream) func(string) error {
	return func(line string) error { return stream.Send(&common.Data{Bytes: []byte(line)}) }
}
