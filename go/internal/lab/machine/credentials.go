package machine

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/role"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
)

// Kubeconfig issues an administrator's certificate, for the endpoint in the node's config.
func (b *boot) Kubeconfig(_ *emptypb.Empty, stream dataStream) error {
	if err := b.onControlPlane("kubeconfig"); err != nil {
		return err
	}
	var name, server string
	var authority *pki.Pair
	var trusted nodeconfig.Authorities
	b.locked(func() {
		cluster := b.config.Cluster()
		name, server, authority = cluster.Name(), cluster.Endpoint().String(), cluster.IssuingCA()
		trusted = b.config.KubernetesCAs()
	})
	kubeconfig, err := pki.Kubeconfig(authority, name, api.Cluster{Server: server, CertificateAuthorityData: bytes.Join(trusted, nil)}, "admin")
	if err != nil {
		return err
	}
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	headerErr := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: "kubeconfig", Size: int64(len(kubeconfig)), Mode: 0o600})
	_, err = archive.Write(kubeconfig)
	if err := errors.Join(headerErr, err, archive.Close(), compressed.Close()); err != nil {
		return err
	}
	return stream.Send(&common.Data{Bytes: out.Bytes()})
}

// GenerateClientConfiguration signs whatever roles it is given, and names no endpoint.
func (b *boot) GenerateClientConfiguration(
	_ context.Context, req *machineapi.GenerateClientConfigurationRequest,
) (*machineapi.GenerateClientConfigurationResponse, error) {
	if err := b.onControlPlane("client configuration"); err != nil && b.system.Version.Minor >= 13 {
		return nil, err
	} else if err != nil {
		return nil, status.Error(codes.FailedPrecondition, "client configuration (talosconfig) can't be generated on worker nodes")
	}
	if req.GetCrtTtl().AsDuration() <= 0 {
		return nil, status.Error(codes.InvalidArgument, "crt_ttl should be positive")
	}
	var name string
	var authority *pki.Pair
	b.locked(func() { name, authority = b.config.Cluster().Name(), b.config.Machine().Security().IssuingCA() })
	roles, _ := role.Parse(req.GetRoles())
	client, err := secrets.NewAdminCertificateAndKey(b.now(), authority, roles, req.GetCrtTtl().AsDuration())
	if err != nil {
		return nil, err
	}
	talosconfig, err := clientconfig.NewConfig(name, nil, authority.Crt, client).Bytes()
	return &machineapi.GenerateClientConfigurationResponse{
		Messages: []*machineapi.GenerateClientConfiguration{{Ca: authority.Crt, Crt: client.Crt, Key: client.Key, Talosconfig: talosconfig}},
	}, err
}
