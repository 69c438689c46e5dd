package machine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/distribution/reference"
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

// pulledImage is one name of an image. Each can be listed, used and removed by itself.
type pulledImage struct {
	store imageStore
	name  string
	// source is the reference that was asked for. Its tag tells the lab what the image holds.
	source string
}

func (i pulledImage) digest() string {
	if _, digest, pinned := strings.Cut(i.source, "@"); pinned {
		return digest
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(i.source)))
}

func (i pulledImage) is(store imageStore, name string) bool {
	return i.store == store && i.name == name
}

// namesOf lists what a pull stores: the reference in Docker's full form, which has no tag beside a digest, then the
// digest alone, and last repository@digest.
func namesOf(store imageStore, source string) ([]pulledImage, error) {
	named, err := reference.ParseDockerRef(source)
	if err != nil {
		return nil, fmt.Errorf("%w %q: %w", errReference, source, err)
	}
	digest := pulledImage{source: source}.digest()
	var images []pulledImage
	for _, name := range []string{named.String(), digest, named.Name() + "@" + digest} {
		images = append(images, pulledImage{store, name, source})
	}
	return images, nil
}

func hasImage(images []pulledImage, image pulledImage) bool {
	return slices.ContainsFunc(images, func(own pulledImage) bool { return own.is(image.store, image.name) })
}

// imagesOf returns the list that holds a store's images. It needs the lock.
func (b *boot) imagesOf(store imageStore) *[]pulledImage {
	if store.driver == common.ContainerDriver_CONTAINERD {
		return &b.memoryImages
	}
	return &b.disk.images
}

var (
	errRegistry  = errors.New("unexpected status from HEAD request: 502 Bad Gateway")
	errReference = errors.New("failed to parse image reference")
)

func errNoSuchImage(image string) error {
	return fmt.Errorf("failed to pull image %q: failed to resolve reference %q: %s: not found", image, image, image)
}

// resolve finds every image that the scenario or a fault does not call missing, and of the lab's own factory those that it can build. It needs the lock.
func (b *boot) resolve(name string) error {
	if !release.Published(name) || b.world.Plan.Lacks(name) || b.faults.Has(fault.MissingImage) && strings.Contains(name, b.faults[fault.MissingImage]) {
		return errNoSuchImage(name)
	}
	if !strings.HasPrefix(name, b.world.Images.Address+"/") {
		return nil
	}
	switch code, _ := b.world.Images.Build(name); code {
	case http.StatusOK:
		return nil
	case http.StatusNotFound:
		return errNoSuchImage(name)
	default:
		return fmt.Errorf("failed to pull image %q: unexpected status from HEAD request: %d %s", name, code, http.StatusText(code))
	}
}

// pull stores nothing if ctx ends first.
func (b *boot) pull(ctx context.Context, store imageStore, name string) (present bool, err error) {
	names, err := namesOf(store, name)
	if err != nil {
		return false, err
	}
	var pause time.Duration
	b.locked(func() {
		if present = hasImage(*b.imagesOf(store), names[0]); present {
			return
		}
		pause, err = b.faults.Duration(fault.SlowPull, b.world.Plan.PullTime.Duration), b.resolve(name)
		// Before 1.14 the node tries again by itself.
		if b.faults.Take(fault.RegistryError) && b.system.Version.Minor >= 14 {
			err = fmt.Errorf("failed to pull image %q: %w", name, errRegistry)
		}
	})
	if err != nil {
		return false, err
	}
	if !present && !sleep(ctx, pause) {
		return false, ctx.Err()
	}
	b.locked(func() {
		for _, image := range names {
			if images := b.imagesOf(store); !hasImage(*images, image) {
				*images = append(*images, image)
			}
		}
	})
	return present, nil
}

func (b *boot) pullForClient(ctx context.Context, store imageStore, name string) error {
	present, err := b.pull(ctx, store, name)
	switch {
	case err == nil:
		b.noteChange(journal.ImagePull, name, nil, "namespace", store.namespace.String(), "present", strconv.FormatBool(present))
	case ctx.Err() == nil && !errors.Is(err, errRegistry) && !errors.Is(err, errReference):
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
			own := imageStore{common.ContainerDriver_CRI, common.ContainerdNamespace_NS_CRI}
			if component == nodeconfig.Kubelet {
				own.namespace = common.ContainerdNamespace_NS_SYSTEM
			}
			names, _ := namesOf(own, b.image(component)) // what is no reference was never pulled
			for _, image := range names {
				if !hasImage(images, image) {
					images = append(images, image)
				}
			}
		}
	})
	return slices.DeleteFunc(images, func(image pulledImage) bool { return image.store != store })
}
