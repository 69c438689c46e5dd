package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cosi-project/runtime/pkg/safe"
	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	"github.com/siderolabs/talos/pkg/machinery/resources/hardware"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/lab/release"
)

// reads change nothing.
var reads = []assumption{
	{"A sound node's MachineStatus is running and ready.", everyNode, func(ctx context.Context, n *node) error { return n.checkReady(ctx) }},
	{"The boot ID can be read as a file, and stays the same within a boot.", everyNode, bootIDIsStable},
	{"Resources give a node's Kubernetes name, identity, hardware, platform and Secure Boot state.", everyNode, describesItself},
	{"A node that runs from its disk has a SystemDisk resource.", everyNode, onDisk(func(ctx context.Context, n *node) error {
		return errorOf(n.get(ctx, block.NamespaceName, block.SystemDiskType, block.SystemDiskID))
	})},
	{"An Image Factory's image lists its schematic ID as the version of the extension `schematic`.", everyNode, namesItsSchematic},
	{"The active config can be read as YAML, and has a v1alpha1 document.", everyNode, func(ctx context.Context, n *node) error {
		return errorOf(n.mainDocument(ctx))
	}},
	{"A missing file or resource is NotFound, and an unknown resource type is PermissionDenied.", everyNode, refusesWhatItLacks},
	{"Resources can be read from one node at a time only.", oneControlPlane, func(ctx context.Context, n *node) error {
		_, err := n.get(client.WithNodes(ctx, n.address, n.address), runtime.NamespaceName, runtime.MachineStatusType, runtime.MachineStatusID)
		return expectCode(err, codes.InvalidArgument)
	}},
	{"A stream of events opens with an empty one.", everyNode, opensEventsEmpty},
	{"The log of machined can be read.", everyNode, func(ctx context.Context, n *node) error { return errorOf(n.machinedLog(ctx)) }},
	{"ImageList is served before 1.18, and ImageService from 1.13.", everyNode, servesImageCalls},
	{"A worker answers etcd calls with Unimplemented.", workers, func(ctx context.Context, n *node) error {
		return expectCode(errorOf(n.api.MachineClient.EtcdStatus(ctx, empty)), codes.Unimplemented)
	}},
	{"A control plane node's etcd member has its hostname, and the ID in its EtcdMember resource.", controlPlanes, knowsItsMember},
	{"Unless the config names an image, etcd's version follows from the Talos release.", controlPlanes, runsTheDefaultEtcd},
	{"From 1.11, etcd's status has a storage version that is no newer than the member.", controlPlanes, from(11, reportsStorageVersion)},
	{"An etcd snapshot ends with the SHA-256 of the rest.", oneControlPlane, endsSnapshotsWithADigest},
	{"Kubeconfig returns a gzipped tar that holds the file `kubeconfig`.", oneControlPlane, packsAKubeconfig},
	{"The API server's static pod has a status, under a name that ends in the node's.", controlPlanes, reportsStaticPods},
}

// onDisk leaves out a node in a container, which has no disk and cannot reboot.
func onDisk(try func(context.Context, *node) error) func(context.Context, *node) error {
	return func(ctx context.Context, n *node) error {
		if n.platform == "container" {
			return skipError("it needs a machine, not a container")
		}
		return try(ctx, n)
	}
}

var (
	uuidLine    = regexp.MustCompile(`^[0-9a-f-]{36}\n$`)
	schematicID = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

func bootIDIsStable(ctx context.Context, n *node) error {
	id, err := n.bootID(ctx)
	if err != nil {
		return err
	}
	again, err := n.bootID(ctx)
	return errors.Join(err, expect(uuidLine.MatchString(id) && id == again, "it is not one UUID"))
}

func describesItself(ctx context.Context, n *node) error {
	resources := [][3]string{
		{k8s.NamespaceName, k8s.NodenameType, k8s.NodenameID},
		{clusterres.NamespaceName, clusterres.IdentityType, clusterres.LocalIdentity},
		{runtime.NamespaceName, runtime.PlatformMetadataType, runtime.PlatformMetadataID},
		{runtime.NamespaceName, runtime.SecurityStateType, runtime.SecurityStateID},
	}
	if n.platform != "container" {
		resources = append(resources, [3]string{hardware.NamespaceName, hardware.SystemInformationType, hardware.SystemInformationID})
	}
	for _, r := range resources {
		if _, err := n.get(ctx, r[0], r[1], r[2]); err != nil {
			return err
		}
	}
	return nil
}

func namesItsSchematic(ctx context.Context, n *node) error {
	extensions, err := safe.StateListAll[*runtime.ExtensionStatus](ctx, n.api.COSI)
	if err != nil {
		return err
	}
	for extension := range extensions.All() {
		if metadata := extension.TypedSpec().Metadata; metadata.Name == "schematic" {
			return expect(schematicID.MatchString(metadata.Version), "its version is not 64 hexadecimal digits")
		}
	}
	return skipError("no node runs an Image Factory's image")
}

type mainDocument struct {
	Version string `yaml:"version"`
	Cluster struct {
		Etcd struct {
			Image string `yaml:"image"`
		} `yaml:"etcd"`
	} `yaml:"cluster"`
}

func (n *node) mainDocument(ctx context.Context) (document mainDocument, err error) {
	text, err := n.config(ctx, config.ActiveID)
	if err != nil {
		return document, err
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); document.Version != "v1alpha1"; {
		// The decoder's error could quote a secret.
		if decoder.Decode(&document) != nil {
			return document, errors.New("no v1alpha1 document could be decoded")
		}
	}
	return document, nil
}

func refusesWhatItLacks(ctx context.Context, n *node) error {
	return errors.Join(
		expectCode(errorOf(n.read(ctx, "/etc/no-such-file")), codes.NotFound),
		expectCode(errorOf(n.get(ctx, runtime.NamespaceName, runtime.MachineStatusType, "no-such-id")), codes.NotFound),
		expectCode(errorOf(n.get(ctx, runtime.NamespaceName, "NoSuchTypes.talos.dev", "id")), codes.PermissionDenied))
}

func opensEventsEmpty(ctx context.Context, n *node) error {
	stream, err := n.api.MachineClient.Events(ctx, &machine.EventsRequest{})
	if err != nil {
		return err
	}
	event, err := stream.Recv()
	return errors.Join(err, expect(event.GetData().GetTypeUrl() == "", "the first is a %s", event.GetData().GetTypeUrl()))
}

var systemImages = &common.ContainerdInstance{Driver: common.ContainerDriver_CRI, Namespace: common.ContainerdNamespace_NS_SYSTEM}

func servesImageCalls(ctx context.Context, n *node) error {
	served := map[bool]codes.Code{true: codes.OK, false: codes.Unimplemented}
	old := discard(n.api.MachineClient.ImageList(ctx, &machine.ImageListRequest{Namespace: systemImages.GetNamespace()}))
	current := discard(n.api.ImageClient.List(ctx, &machine.ImageServiceListRequest{Containerd: systemImages}))
	return errors.Join(expectCode(old, served[n.version.Minor < 18]), expectCode(current, served[n.version.Minor >= 13]))
}

func (n *node) etcdStatus(ctx context.Context) (*machine.EtcdMemberStatus, error) {
	reply, err := n.api.MachineClient.EtcdStatus(ctx, empty)
	if err != nil || len(reply.GetMessages()) != 1 {
		return nil, errors.Join(err, errors.New("etcd's status is missing"))
	}
	return reply.GetMessages()[0].GetMemberStatus(), nil
}

func knowsItsMember(ctx context.Context, n *node) error {
	own, err := safe.StateGetByID[*etcd.Member](ctx, n.api.COSI, etcd.LocalMemberID)
	if err != nil {
		return err
	}
	list, err := n.api.MachineClient.EtcdMemberList(ctx, &machine.EtcdMemberListRequest{QueryLocal: true})
	if err != nil {
		return err
	}
	for _, message := range list.GetMessages() {
		for _, member := range message.GetMembers() {
			if etcd.FormatMemberID(member.GetId()) == own.TypedSpec().MemberID {
				return expect(member.GetHostname() == n.hostname, "its member has another name")
			}
		}
	}
	return errors.New("no member has its ID")
}

func runsTheDefaultEtcd(ctx context.Context, n *node) error {
	document, err := n.mainDocument(ctx)
	if err != nil {
		return err
	}
	if document.Cluster.Etcd.Image != "" {
		return skipError("the config names etcd's image")
	}
	status, err := n.etcdStatus(ctx)
	if err != nil {
		return err
	}
	// A release that is newer than the table may have a later patch.
	got, _ := release.EtcdOfImage(":" + status.GetProtocolVersion())
	want := n.version.Etcd()
	return expect(got.Minor == want.Minor && got.Patch >= want.Patch, "%s runs etcd %s, not %s", n.version, got, want)
}

func reportsStorageVersion(ctx context.Context, n *node) error {
	status, err := n.etcdStatus(ctx)
	if err != nil {
		return err
	}
	member, _ := release.EtcdOfImage(":" + status.GetProtocolVersion())
	storage, found := release.EtcdOfImage(":" + status.GetStorageVersion())
	return expect(found && storage.Minor <= member.Minor, "etcd %s has the storage version %q", member, status.GetStorageVersion())
}

func endsSnapshotsWithADigest(ctx context.Context, n *node) error {
	var tail []byte
	digest := sha256.New()
	stream, err := n.api.MachineClient.EtcdSnapshot(ctx, &machine.EtcdSnapshotRequest{})
	err = each(stream, err, func(data *common.Data) {
		tail = append(tail, data.GetBytes()...)
		body := max(0, len(tail)-sha256.Size)
		digest.Write(tail[:body])
		tail = slices.Delete(tail, 0, body)
	})
	return errors.Join(err, expect(bytes.Equal(tail, digest.Sum(nil)), "the digest does not match"))
}

func packsAKubeconfig(ctx context.Context, n *node) error {
	packed, err := collect(n.api.MachineClient.Kubeconfig(ctx, empty))
	if err != nil {
		return err
	}
	archive, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return err
	}
	header, err := tar.NewReader(archive).Next()
	if err != nil {
		return err
	}
	return expect(header.Name == "kubeconfig", "the file is %q", header.Name)
}

func reportsStaticPods(ctx context.Context, n *node) error {
	name, err := safe.StateGetByID[*k8s.Nodename](ctx, n.api.COSI, k8s.NodenameID)
	if err != nil {
		return err
	}
	return errorOf(n.get(ctx, k8s.NamespaceName, k8s.StaticPodStatusType, fmt.Sprint("kube-system/kube-apiserver-", name.TypedSpec().Nodename)))
}
