package machine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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

// imageStore is a namespace of one of a node's two containerds.
type imageStore struct {
	driver    common.ContainerDriver
	namespace common.ContainerdNamespace
}

// installerStore is in memory. The old Upgrade call uses it, and so sees nothing that ImagePull has stored.
var installerStore = imageStore{common.ContainerDriver_CONTAINERD, common.ContainerdNamespace_NS_SYSTEM}

type pulledImage struct {
	store imageStore
	name  string
}

func (i pulledImage) digest() string {
	if _, digest, pinned := strings.Cut(i.name, "@"); pinned {
		return digest
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(i.name)))
}

// pinned is the image's other name, repository@digest.
func (i pulledImage) pinned() string {
	repository, _, _ := strings.Cut(i.name, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository + "@" + i.digest()
}

// is knows the image by both its names.
func (i pulledImage) is(store imageStore, name string) bool {
	return i.store == store && (i.name == name || i.pinned() == name)
}

// imagesOf returns the list that holds a store's images. It needs the lock.
func (b *boot) imagesOf(store imageStore) *[]pulledImage {
	if store.driver == common.ContainerDriver_CONTAINERD {
		return &b.memoryImages
	}
	return &b.disk.images
}

var errRegistry = errors.New("unexpected status from HEAD request: 502 Bad Gateway")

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

// pull stores nothing if ctx ends first.
func (b *boot) pull(ctx context.Context, store imageStore, name string) (present bool, err error) {
	image := pulledImage{store, name}
	var pause time.Duration
	b.locked(func() {
		if present = slices.Contains(*b.imagesOf(store), image); present {
			return
		}
		pause, err = b.faults.Duration(fault.SlowPull, b.world.Plan.PullTime.Duration), b.resolve(name)
		// Before 1.14 the node tries again by itself.
		if b.faults.Take(fault.RegistryError) && b.system.Version.Minor >= 14 {
			err = fmt.Errorf("failed to pull image %q: %w", name, errRegistry)
		}
	})
	if present || err != nil {
		return present, err
	}
	if !sleep(ctx, pause) {
		return false, ctx.Err()
	}
	b.locked(func() {
		if images := b.imagesOf(store); !slices.Contains(*images, image) {
			*images = append(*images, image)
		}
	})
	return false, nil
}

func (b *boot) pullForClient(ctx context.Context, store imageStore, name string) error {
	present, err := b.pull(ctx, store, name)
	switch {
	case err == nil:
		b.noteChange(journal.ImagePull, name, nil, "namespace", store.namespace.String(), "present", strconv.FormatBool(present))
	case ctx.Err() == nil && !errors.Is(err, errRegistry):
		return status.Errorf(codes.NotFound, "error pulling image: %v", err)
	}
	return err
}

func checkNamespace(namespace common.ContainerdNamespace) error {
	if namespace != common.ContainerdNamespace_NS_CRI && namespace != common.ContainerdNamespace_NS_SYSTEM {
		return status.Errorf(codes.InvalidArgument, "invalid namespace %s", namespace)
	}
	return nil
}

// ImagePull keeps the image until EPHEMERAL is wiped.
func (b *boot) ImagePull(ctx context.Context, req *machineapi.ImagePullRequest) (*machineapi.ImagePullResponse, error) {
	if err := checkNamespace(req.GetNamespace()); err != nil {
		return nil, err
	}
	err := b.pullForClient(ctx, imageStore{common.ContainerDriver_CRI, req.GetNamespace()}, req.GetReference())
	return &machineapi.ImagePullResponse{Messages: []*machineapi.ImagePull{{}}}, err
}

// ImageList lists what was pulled, and what the node runs.
func (b *boot) ImageList(req *machineapi.ImageListRequest, stream grpc.ServerStreamingServer[machineapi.ImageListResponse]) error {
	if err := checkNamespace(req.GetNamespace()); err != nil {
		return err
	}
	for _, image := range b.listImages(imageStore{common.ContainerDriver_CRI, req.GetNamespace()}) {
		if err := stream.Send(&machineapi.ImageListResponse{Name: image.name, Digest: image.digest(), CreatedAt: timestamppb.Now()}); err != nil {
			return err
		}
	}
	return nil
}

func (b *boot) listImages(store imageStore) (images []pulledImage) {
	b.locked(func() {
		images = slices.Clone(*b.imagesOf(store))
		if b.config == nil {
			return
		}
		for _, component := range b.config.Components() {
			image := pulledImage{imageStore{common.ContainerDriver_CRI, common.ContainerdNamespace_NS_CRI}, b.image(component)}
			if component == nodeconfig.Kubelet {
				image.store.namespace = common.ContainerdNamespace_NS_SYSTEM
			}
			if !slices.Contains(images, image) {
				images = append(images, image)
			}
		}
	})
	return slices.DeleteFunc(images, func(image pulledImage) bool { return image.store != store })
}
