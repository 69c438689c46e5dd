package diagnose

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

const (
	// MostLines is the longest tail that can be asked for.
	MostLines = 10000
	// Talos cannot seek, so the end of a file costs all of it.
	largestFile = 64 << 20
	readTimeout = time.Minute
)

// SecretFile is the reason given for a file that is not shown.
var SecretFile = finding.Define("secret_file", "The file is a machine config, holds a node's keys, or is not text, so it is not shown.")

// ServiceLog reads the end of a Talos service's log.
func ServiceLog(ctx context.Context, node talos.Node, service string, lines int) (Tail, error) {
	writer, err := collect(lines, func(consume talos.Consumer) error {
		// The extra line tells whether there is more.
		return node.ServiceLog(ctx, service, int32(min(lines, MostLines)+1), consume)
	})
	if err != nil && !talos.Transient(err) && ctx.Err() == nil {
		err = explainService(ctx, node, service, err)
	}

	return writer.Tail(), err
}

func explainService(ctx context.Context, node talos.Node, service string, cause error) error {
	listed, _ := node.Services(ctx)

	var names []string
	for _, known := range listed {
		names = append(names, known.GetId())
	}

	if len(names) == 0 || slices.Contains(names, service) {
		return cause
	}

	return finding.Failf(finding.InvalidArgument, "there is no log of a service %q; the node has %s", service, strings.Join(names, ", "))
}

// KernelLog reads the end of the kernel's ring buffer.
func KernelLog(ctx context.Context, node talos.Node, lines int) (Tail, error) {
	writer, err := collect(lines, func(consume talos.Consumer) error {
		return node.KernelLog(ctx, func(stream talos.Chunks) error { return consume(records{stream}) })
	})

	return writer.Tail(), err
}

// records ends each of the kernel's messages with a newline.
type records struct{ talos.Chunks }

func (r records) Recv() (*common.Data, error) {
	data, err := r.Chunks.Recv()
	if text := data.GetBytes(); len(text) > 0 && text[len(text)-1] != '\n' {
		data.Bytes = append(data.Bytes, '\n')
	}

	return data, err
}

// File reads the end of a text file. It needs os:admin.
func File(ctx context.Context, node talos.Node, name string, lines int) (Tail, error) {
	if HoldsKeys(name) {
		return Tail{}, finding.Failf(SecretFile, "%s is where Talos or a pod keeps its keys, so it is not shown. To back up a machine config, use talos_config_info", name)
	}

	writer, err := collect(lines, func(consume talos.Consumer) error { return node.StreamFile(ctx, readTimeout, name, consume) })

	switch tail := writer.Tail(); {
	case err != nil:
		return Tail{}, err
	case writer.MachineConfig():
		return Tail{}, finding.Failf(SecretFile, "%s is a machine config, so it is not shown. To back one up, use talos_config_info", name)
	case writer.Binary():
		return Tail{}, finding.Failf(SecretFile, "%s is not text, so secrets in it could not be hidden. Use talosctl read", name)
	default:
		return tail, nil
	}
}

// HoldsKeys reports whether a path leads into a folder of secrets, also by way of /proc/1/root.
func HoldsKeys(name string) bool {
	folders := []string{
		constants.StateMountPoint, "/system/secrets", constants.EtcdDataPath, "/volumes/kubernetes.io~secret", "/volumes/kubernetes.io~projected",
	}

	return slices.ContainsFunc(folders, func(folder string) bool {
		return strings.Contains(path.Clean("/"+name), folder+"/")
	})
}

// collect keeps the last lines of a stream.
func collect(lines int, read func(consume talos.Consumer) error) (*Writer, error) {
	writer := NewWriter(lines)

	err := read(func(stream talos.Chunks) error {
		writer = NewWriter(lines)

		received := 0

		return talos.Receive(stream, func(chunk *common.Data) error {
			if received += len(chunk.GetBytes()); received > largestFile {
				return fmt.Errorf("there is more than %d MiB to read; use talosctl", largestFile>>20)
			}

			_, err := writer.Write(chunk.GetBytes())

			return err
		})
	})

	return writer, err
}
