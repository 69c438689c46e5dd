package machine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
)

type pulledImage struct {
	namespace common.ContainerdNamespace
	name      string
}

func errNoSuchImage(image string) error {
	return fmt.Errorf("failed to pull image %q: failed to resolve reference %q: %s: not found", image, image, image)
}

// resolve finds every image that the scenario or a fault does not call missing. It needs the lock.
func (b *boot) resolve(name string) error {
	missing := b.world.Plan.MissingImages
	if b.faults.Has(fault.MissingImage) {
		missing = append(slices.Clone(missing), b.faults[fault.MissingImage])
	}
	if !release.Published(name) || slices.ContainsFunc(missing, func(text string) bool { return strings.Contains(name, text) }) {
		return errNoSuchImage(name)
	}
	return nil
}

func (b *boot) pull(namespace common.ContainerdNamespace, name string) (present bool, err error) {
	b.locked(func() {
		image := pulledImage{namespace, name}
		if present = slices.Contains(b.disk.images, image); present {
			return
		}
		if err = b.resolve(name); err == nil {
			b.disk.images = append(b.disk.images, image)
		}
	})
	return present, err
}

func checkNamespace(namespace common.ContainerdNamespace) error {
	if namespace != common.ContainerdNamespace_NS_CRI && namespace != common.ContainerdNamespace_NS_SYSTEM {
		return status.Errorf(codes.InvalidArgument, "invalid namespace %s", namespace)
	}
	return nil
}

// ImagePull keeps the image until EPHEMERAL is wiped.
func (b *boot) ImagePull(_ context.Context, req *machineapi.ImagePullRequest) (*machineapi.ImagePullResponse, error) {
	if err := checkNamespace(req.GetNamespace()); err != nil {
		return nil, err
	}
	present, err := b.pull(req.GetNamespace(), req.GetReference())
	if err != nil {
		return nil, status.Errorf(codes.NotFound, "error pulling image: %v", err)
	}
	b.noteChange(journal.ImagePull, req.GetReference(), nil, "namespace", req.GetNamespace().String(), "present", strconv.FormatBool(present))
	return &machineapi.ImagePullResponse{Messages: []*machineapi.ImagePull{{}}}, nil
}

// ImageList lists what was pulled, and what the node runs.
func (b *boot) ImageList(req *machineapi.ImageListRequest, stream grpc.ServerStreamingServer[machineapi.ImageListResponse]) error {
	if err := checkNamespace(req.GetNamespace()); err != nil {
		return err
	}
	var images []pulledImage
	b.locked(func() {
		if images = slices.Clone(b.disk.images); b.config == nil {
			return
		}
		for _, component := range b.config.Components() {
			image := pulledImage{common.ContainerdNamespace_NS_CRI, b.image(component)}
			if component == nodeconfig.Kubelet {
				image.namespace = common.ContainerdNamespace_NS_SYSTEM
			}
			if !slices.Contains(images, image) {
				images = append(images, image)
			}
		}
	})
	for _, image := range images {
		if image.namespace != req.GetNamespace() {
			continue
		}
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(image.name)))
		if err := stream.Send(&machineapi.ImageListResponse{Name: image.name, Digest: digest, CreatedAt: timestamppb.Now()}); err != nil {
			return err
		}
	}
	return nil
}
