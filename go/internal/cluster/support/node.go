package support

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/cosi-project/runtime/pkg/resource/meta"
	"github.com/siderolabs/talos/pkg/machinery/api/inspect"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
)

func collectNode(ctx context.Context, f *folder, node talos.Node, config *document.Config) {
	f.text("summary", func(w io.Writer) error {
		release, err := node.Release(ctx)

		return cmp.Or(err, writeLines(w, []string{"Address: " + node.Address(), "Talos: " + release.Version.String(), "Arch: " + release.Arch, "Platform: " + release.Platform}))
	})
	f.text("machine-config.yaml", func(w io.Writer) error {
		text, err := config.Masked().Bytes()

		return cmp.Or(err, writeLines(w, []string{string(text)}))
	})

	collectLogs(ctx, f, node)
	collectHardware(ctx, f, node)
	collectResources(ctx, f, node)
}

func collectLogs(ctx context.Context, f *folder, node talos.Node) {
	log := func(name, id string, inPod bool) {
		f.stream(name, func(consume talos.Consumer) error { return node.WholeLog(ctx, id, inPod, consume) })
	}

	f.stream("dmesg.log", func(consume talos.Consumer) error { return node.KernelLog(ctx, consume) })
	log("controller-runtime.log", "controller-runtime", false)
	log("dns-resolve-cache.log", "dns-resolve-cache", false)

	services, err := node.Services(ctx)
	if err != nil {
		f.note("service-logs", err)
	}

	for _, service := range services {
		name := "service-logs/" + safeName(service.GetId())
		log(name+".log", service.GetId(), false)
		table(f, name+".state", "TIME STATE EVENT", func() ([]*machine.ServiceEvent, error) { return service.GetEvents().GetEvents(), nil },
			func(event *machine.ServiceEvent) []any {
				return []any{event.GetTs().AsTime().Format(time.RFC3339), event.GetState(), event.GetMsg()}
			})
	}

	containers, err := node.PodContainers(ctx)
	if err != nil {
		f.note("kubernetes-logs", err)
	}

	for _, container := range containers {
		if !strings.HasPrefix(container.GetPodId(), metav1.NamespaceSystem+"/") || strings.HasPrefix(container.GetStatus(), "SANDBOX_") {
			continue
		}

		name := "kubernetes-logs/kube-system/" + safeName(path.Base(container.GetPodId()))
		if f.taken[name+".log"] > 0 {
			name += "_" + safeName(container.GetName())
		}

		if container.GetPid() == 0 {
			name += "-exited"
		}

		log(name+".log", container.GetId(), true)
	}
}

func collectHardware(ctx context.Context, f *folder, node talos.Node) {
	f.stream("devices", func(consume talos.Consumer) error {
		return node.StreamFile(ctx, time.Minute, "/proc/bus/pci/devices", consume)
	})

	table(f, "mounts", "FILESYSTEM SIZE AVAILABLE MOUNTED_ON", func() ([]*machine.MountStat, error) { return node.Mounts(ctx) },
		func(m *machine.MountStat) []any {
			return []any{m.GetFilesystem(), m.GetSize(), m.GetAvailable(), m.GetMountedOn()}
		})
	table(f, "io", "NAME IO_TIME IO_TIME_WEIGHTED WRITE_SECTORS READ_SECTORS", func() ([]*machine.DiskStat, error) { return node.DiskStats(ctx) },
		func(d *machine.DiskStat) []any {
			return []any{d.GetName(), d.GetIoTimeMs(), d.GetIoTimeWeightedMs(), d.GetWriteSectors(), d.GetReadSectors()}
		})
	table(f, "processes", "PID STATE THREADS CPU_TIME RESIDENT COMMAND", func() ([]*machine.ProcessInfo, error) { return node.Processes(ctx) },
		func(p *machine.ProcessInfo) []any {
			return []any{p.GetPid(), p.GetState(), p.GetThreads(), p.GetCpuTime(), p.GetResidentMemory(), cmp.Or(p.GetArgs(), p.GetCommand())}
		})

	f.text("dependencies.dot", func(w io.Writer) error {
		edges, err := node.Dependencies(ctx)
		lines := []string{"digraph {"}

		for _, edge := range edges {
			from, to := edge.GetResourceType(), edge.GetControllerName()
			if kind := edge.GetEdgeType(); kind == inspect.DependencyEdgeType_OUTPUT_EXCLUSIVE || kind == inspect.DependencyEdgeType_OUTPUT_SHARED {
				from, to = to, from
			}

			lines = append(lines, fmt.Sprintf("  %q -> %q;", from, to))
		}

		return cmp.Or(err, writeLines(w, append(lines, "}")))
	})
}

func collectResources(ctx context.Context, f *folder, node talos.Node) {
	kinds, err := talos.List[*meta.ResourceDefinition](ctx, node)
	if err != nil {
		f.note("resources", err)
	}

	for _, kind := range kinds {
		name := "resources/" + safeName(kind.Metadata().ID()) + ".yaml"

		resources, err := cluster.Resources(ctx, node, *kind.TypedSpec(), "", false)
		if err != nil {
			f.note(name, err)
		}

		// A node that has gone down would be waited for once for each kind.
		if talos.Transient(err) {
			return
		}

		if len(resources) > 0 {
			f.text(name, func(w io.Writer) (err error) {
				for _, each := range resources {
					err = cmp.Or(err, writeLines(w, []string{"---"}), writeYAML(w, each))
				}

				return err
			})
		}
	}
}
