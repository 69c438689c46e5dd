package machine

import (
	"context"
	"encoding/base64"
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/inspect"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/lab/events"
	"daytwo.talos/internal/lab/fault"
)

// What a support bundle reads besides resources. A stand-in has little to say, but says it in Talos's form.

// Logs gives a service's changes of state, or one line for a container of a static pod.
func (b *boot) Logs(req *machineapi.LogsRequest, stream dataStream) error {
	id := req.GetId()
	if req.GetNamespace() != constants.SystemContainerdNamespace && id != "kubelet" {
		if !slices.ContainsFunc(b.containers(), func(c *machineapi.ContainerInfo) bool { return c.GetId() == id }) {
			return fmt.Errorf("container %q not found", id)
		}
		return sendLine(stream)(id + " has started\n")
	}
	var log *events.Log
	var before iter.Seq[string]
	b.locked(func() {
		if s := b.services[id]; s != nil {
			log = &s.log
		} else if id == "controller-runtime" || id == "dns-resolve-cache" {
			log = &events.Log{}
		}
		before = b.faultyLog(id)
	})
	if log == nil {
		return fmt.Errorf("log %q was not registered", id)
	}
	for chunk := range before {
		if req.GetTailLines() >= 0 {
			break
		}
		if err := sendLine(stream)(chunk); err != nil {
			return err
		}
	}
	return log.Serve(stream.Context(), int(req.GetTailLines()), req.GetFollow(), sendLine(stream))
}

// faultyLog is what a fault puts before a service's log, in chunks that end anywhere. It needs the lock.
func (b *boot) faultyLog(service string) iter.Seq[string] {
	megabytes, _ := strconv.Atoi(b.faults[fault.BigLog])
	var config string
	if service == "machined" && b.faults.Has(fault.LogsConfig) {
		config = string(b.config.Raw)
		for line := range strings.Lines(string(b.config.Raw)) {
			config += base64.StdEncoding.EncodeToString([]byte(line)) + "\n"
		}
	}
	return func(yield func(string) bool) {
		for chunk := range slices.Chunk([]byte(config), 61) {
			if !yield(string(chunk)) {
				return
			}
		}
		for number, sent := 0, 0; service == "kubelet" && sent < megabytes<<20; {
			var chunk []byte
			for ; len(chunk) < 32<<10; number++ {
				chunk = fmt.Appendf(chunk, "{\"ts\":%d,\"caller\":\"kubelet/kubelet.go:2447\",\"msg\":\"SyncLoop (probe)\",\"pod\":\"default/app-%x\"}\n", number, number*7919)
			}
			if sent += len(chunk); !yield(string(chunk)) {
				return
			}
		}
	}
}

func (b *boot) containers() (containers []*machineapi.ContainerInfo) {
	b.locked(func() {
		for i, pod := range b.staticPods {
			podID, own := path.Join(pod.Namespace, pod.Name), pod.Spec.Containers[0]
			containers = append(containers,
				&machineapi.ContainerInfo{Namespace: constants.K8sContainerdNamespace, Id: podID, PodId: podID, Name: podID, Status: "SANDBOX_READY", Pid: uint32(1000 + i)},
				&machineapi.ContainerInfo{
					Namespace: constants.K8sContainerdNamespace, Id: podID + ":" + own.Name, PodId: podID, Name: own.Name, Image: own.Image, Status: "CONTAINER_RUNNING", Pid: uint32(2000 + i),
				})
		}
	})
	return containers
}

// Containers lists those of the static pods.
func (b *boot) Containers(_ context.Context, req *machineapi.ContainersRequest) (*machineapi.ContainersResponse, error) {
	message := &machineapi.Container{}
	if req.GetNamespace() == constants.K8sContainerdNamespace {
		message.Containers = b.containers()
	}
	return &machineapi.ContainersResponse{Messages: []*machineapi.Container{message}}, nil
}

// Mounts lists the root alone.
func (b *boot) Mounts(context.Context, *emptypb.Empty) (*machineapi.MountsResponse, error) {
	return &machineapi.MountsResponse{Messages: []*machineapi.Mounts{{Stats: []*machineapi.MountStat{{Filesystem: "/dev/loop0", Size: 80 << 20, MountedOn: "/"}}}}}, nil
}

// DiskStats lists the disks, which are never used.
func (b *boot) DiskStats(context.Context, *emptypb.Empty) (*machineapi.DiskStatsResponse, error) {
	message := &machineapi.DiskStats{Total: &machineapi.DiskStat{}}
	b.locked(func() {
		for _, drive := range b.drives {
			message.Devices = append(message.Devices, &machineapi.DiskStat{Name: path.Base(drive.Path())})
		}
	})
	return &machineapi.DiskStatsResponse{Messages: []*machineapi.DiskStats{message}}, nil
}

// Processes lists init alone.
func (b *boot) Processes(context.Context, *emptypb.Empty) (*machineapi.ProcessesResponse, error) {
	first := &machineapi.ProcessInfo{Pid: 1, State: "S", Threads: 1, Command: "init", Executable: "/sbin/init", Args: "/sbin/init"}
	return &machineapi.ProcessesResponse{Messages: []*machineapi.Process{{Processes: []*machineapi.ProcessInfo{first}}}}, nil
}

type inspectService struct {
	inspect.UnimplementedInspectServiceServer
}

// ControllerRuntimeDependencies lists one of Talos's edges.
func (inspectService) ControllerRuntimeDependencies(context.Context, *emptypb.Empty) (*inspect.ControllerRuntimeDependenciesResponse, error) {
	edge := &inspect.ControllerDependencyEdge{ControllerName: "config.MachineTypeController", ResourceType: "MachineTypes.config.talos.dev"}
	return &inspect.ControllerRuntimeDependenciesResponse{Messages: []*inspect.ControllerRuntimeDependency{{Edges: []*inspect.ControllerDependencyEdge{edge}}}}, nil
}
