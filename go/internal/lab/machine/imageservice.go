package machine

import (
	"context"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"daytwo.talos/internal/lab/journal"
)

// imageService is the ImageService of Talos 1.13 and later.
type imageService struct {
	machineapi.UnimplementedImageServiceServer
	boot *boot
}

func storeOf(instance *common.ContainerdInstance) (imageStore, error) {
	store := imageStore{instance.GetDriver(), instance.GetNamespace()}
	switch {
	case common.ContainerDriver_name[int32(store.driver)] == "":
		return store, status.Errorf(codes.InvalidArgument, "invalid containerd driver %s", store.driver)
	case checkNamespace(store.namespace) != nil:
		return store, status.Errorf(codes.InvalidArgument, "invalid containerd namespace %s", store.namespace)
	case store.driver == common.ContainerDriver_CONTAINERD && store.namespace == common.ContainerdNamespace_NS_CRI:
		return store, status.Error(codes.InvalidArgument, "cannot use CRI namespace with containerd driver")
	}
	return store, nil
}

// Pull ends with the image's name, pinned to its digest.
func (s imageService) Pull(req *machineapi.ImageServicePullRequest, stream grpc.ServerStreamingServer[machineapi.ImageServicePullResponse]) error {
	store, err := storeOf(req.GetContainerd())
	if err != nil {
		return err
	}
	if err := s.boot.pullForClient(stream.Context(), store, req.GetImageRef()); err != nil {
		return err
	}
	names, _ := namesOf(store, req.GetImageRef()) // it has just been pulled
	image := names[len(names)-1]
	progress := &machineapi.ImageServicePullProgress{
		LayerId: image.digest(), Progress: &machineapi.ImageServicePullLayerProgress{Status: machineapi.ImageServicePullLayerProgress_EXTRACT_COMPLETE},
	}
	if err := stream.Send(&machineapi.ImageServicePullResponse{Response: &machineapi.ImageServicePullResponse_PullProgress{PullProgress: progress}}); err != nil {
		return err
	}
	return stream.Send(&machineapi.ImageServicePullResponse{Response: &machineapi.ImageServicePullResponse_Name{Name: image.name}})
}

// List lists what was pulled, and what the node runs.
func (s imageService) List(req *machineapi.ImageServiceListRequest, stream grpc.ServerStreamingServer[machineapi.ImageServiceListResponse]) error {
	store, err := storeOf(req.GetContainerd())
	if err != nil {
		return err
	}
	for _, image := range s.boot.listImages(store) {
		if err := stream.Send(&machineapi.ImageServiceListResponse{Name: image.name, Digest: image.digest(), CreatedAt: timestamppb.Now()}); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes one name of an image that was pulled.
func (s imageService) Remove(_ context.Context, req *machineapi.ImageServiceRemoveRequest) (*emptypb.Empty, error) {
	store, err := storeOf(req.GetContainerd())
	if err != nil {
		return nil, err
	}
	s.boot.locked(func() {
		images := s.boot.imagesOf(store)
		before := len(*images)
		*images = slices.DeleteFunc(*images, func(image pulledImage) bool { return image.is(store, req.GetImageRef()) })
		if len(*images) == before {
			err = status.Errorf(codes.NotFound, "image %s not found", req.GetImageRef())
			return
		}
		s.boot.noteChange(journal.ImageRemove, req.GetImageRef(), nil, "namespace", store.namespace.String())
	})
	return &emptypb.Empty{}, err
}
