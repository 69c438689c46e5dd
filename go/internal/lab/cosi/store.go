// Package cosi holds the resources of one boot of a node, and serves them under Talos's access rules.
package cosi

import (
	"context"
	"errors"
	"log"
	"reflect"
	"slices"
	"time"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/meta"
	"github.com/cosi-project/runtime/pkg/state"
	"github.com/cosi-project/runtime/pkg/state/impl/inmem"
	"github.com/cosi-project/runtime/pkg/state/impl/namespaced"
	"github.com/cosi-project/runtime/pkg/state/protobuf/server"
	"github.com/cosi-project/runtime/pkg/state/registry"
	"github.com/siderolabs/talos/pkg/machinery/cel"
	"github.com/siderolabs/talos/pkg/machinery/config/types/block/blockhelpers"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	"github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	"github.com/siderolabs/talos/pkg/machinery/resources/hardware"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"github.com/siderolabs/talos/pkg/machinery/resources/network"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"github.com/siderolabs/talos/pkg/machinery/resources/secrets"
	"github.com/siderolabs/talos/pkg/machinery/resources/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/role"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/release"
)

var namespaces = []resource.Namespace{
	meta.NamespaceName, runtime.NamespaceName, config.NamespaceName, cluster.NamespaceName, etcd.NamespaceName,
	hardware.NamespaceName, k8s.NamespaceName, k8s.ControlPlaneNamespaceName, network.NamespaceName, secrets.NamespaceName,
}

var served = []meta.ResourceWithRD{
	&meta.ResourceDefinition{}, &meta.Namespace{}, &config.MachineConfig{}, &config.MachineType{},
	&runtime.MachineStatus{}, &runtime.ExtensionStatus{}, &runtime.PlatformMetadata{}, &runtime.SecurityState{},
	&runtime.MetaKey{}, &runtime.Diagnostic{}, &v1alpha1.Service{}, &hardware.SystemInformation{},
	&network.HostnameStatus{}, &network.NodeAddress{}, &cluster.Member{}, &cluster.Identity{}, &cluster.Info{},
	&etcd.Member{}, &k8s.Nodename{}, &k8s.NodeStatus{}, &k8s.KubeletSpec{}, &k8s.StaticPod{}, &k8s.StaticPodStatus{},
	&k8s.APIServerConfig{}, &k8s.ControllerManagerConfig{}, &k8s.SchedulerConfig{}, &k8s.Manifest{}, &block.SystemDisk{},
	&block.Disk{}, &block.DiscoveredVolume{}, &network.LinkStatus{}, &network.AddressStatus{}, &secrets.API{},
}

// Store is not safe for concurrent writes.
type Store struct {
	state     state.State
	version   release.Version
	sensitive map[resource.Type]bool
	groups    map[string][]resource.Resource
}

// NewStore returns a store that knows the types of a Talos version.
func NewStore(version release.Version) *Store {
	build := inmem.NewStateWithOptions(inmem.WithHistoryInitialCapacity(16), inmem.WithHistoryMaxCapacity(1024), inmem.WithHistoryGap(4))
	s := &Store{
		state:   state.WrapCore(namespaced.NewState(func(ns resource.Namespace) state.CoreState { return build(ns) })),
		version: version, sensitive: map[resource.Type]bool{}, groups: map[string][]resource.Resource{},
	}
	types := slices.Clone(served)
	if version.Minor >= 10 {
		types = append(types, &runtime.Version{})
	}
	if version.Minor >= 14 {
		types = append(types, &BootID{}, &Schematic{}, &InstallStatus{})
	}
	var err error
	for _, example := range types {
		definition := example.ResourceDefinition()
		s.sensitive[definition.Type] = definition.Sensitivity == meta.Sensitive
		err = errors.Join(err, registry.NewResourceRegistry(s.state).Register(context.Background(), example))
	}
	for _, namespace := range namespaces {
		err = errors.Join(err, registry.NewNamespaceRegistry(s.state).Register(context.Background(), namespace, ""))
	}
	report(err)
	if version.Since(release.At(12, 9), release.At(13, 4)) {
		s.sensitive[k8s.KubeletSpecType], s.sensitive[k8s.APIServerConfigType] = true, true
	}
	return s
}

// Server returns the gRPC service.
func (s *Store) Server() cosiapi.StateServer {
	return server.NewState(state.Filter(s.state, s.authorize))
}

func (s *Store) authorize(ctx context.Context, access state.Access) error {
	switch sensitive, known := s.sensitive[access.ResourceType]; {
	case !access.Verb.Readonly():
		return status.Error(codes.PermissionDenied, "write access is not allowed")
	case !known:
		return status.Errorf(codes.PermissionDenied, "resource type %q is not supported", access.ResourceType)
	case sensitive && !apid.Roles(ctx).Includes(role.Admin):
		return apid.ErrNotAuthorized
	case !slices.Contains(namespaces, access.ResourceNamespace):
		return status.Errorf(codes.PermissionDenied, "namespace %q is not supported", access.ResourceNamespace)
	}
	return nil
}

// Publish makes resources the whole content of a group. One whose spec is unchanged keeps its version.
func (s *Store) Publish(group string, resources ...resource.Resource) {
	ctx := context.Background()
	for _, old := range s.groups[group] {
		if !slices.ContainsFunc(resources, func(r resource.Resource) bool {
			return r.Metadata().Type() == old.Metadata().Type() && r.Metadata().ID() == old.Metadata().ID()
		}) {
			report(s.state.Destroy(ctx, old.Metadata(), state.WithDestroyOwner(old.Metadata().Owner())))
		}
	}
	s.groups[group] = resources
	for _, wanted := range resources {
		if current, err := s.state.Get(ctx, wanted.Metadata()); err != nil || !reflect.DeepEqual(current.Spec(), wanted.Spec()) {
			s.put(wanted)
		}
	}
}

func (s *Store) put(wanted resource.Resource) {
	ctx := context.Background()
	current, err := s.state.Get(ctx, wanted.Metadata())
	if err != nil {
		wanted.Metadata().SetCreated(time.Now())
		wanted.Metadata().SetUpdated(time.Now())
		report(s.state.Create(ctx, wanted, state.WithCreateOwner(wanted.Metadata().Owner())))
		return
	}
	wanted.Metadata().SetVersion(current.Metadata().Version())
	report(s.state.Update(ctx, wanted, state.WithUpdateOwner(wanted.Metadata().Owner())))
}

// Version gives the version of a published resource.
func (s *Store) Version(r resource.Resource) string {
	current, err := s.state.Get(context.Background(), r.Metadata())
	if err != nil {
		return ""
	}
	return current.Metadata().Version().String()
}

// MatchDisks gives the device files of the disks that a selector matches, in the order of their names.
func (s *Store) MatchDisks(selector *cel.Expression) ([]string, error) {
	disks, err := blockhelpers.MatchDisks(context.Background(), s.state, selector)
	var devices []string
	for _, disk := range disks {
		devices = append(devices, disk.TypedSpec().DevPath)
	}
	return devices, err
}

// report logs what can only be a mistake in the lab, since the store has one writer.
func report(err error) {
	if err != nil {
		log.Printf("resources: %v", err)
	}
}
