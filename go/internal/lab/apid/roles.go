package apid

import (
	"context"
	"slices"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/role"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/release"
)

// ErrNotAuthorized is the answer to a caller who lacks a role.
var ErrNotAuthorized = status.Error(codes.PermissionDenied, "not authorized")

type allRolesKey struct{}

// Roles returns the caller's roles. One without a certificate, as in maintenance mode, is a reader.
func Roles(ctx context.Context) role.Set {
	if ctx.Value(allRolesKey{}) != nil {
		return role.All
	}
	if caller, ok := peer.FromContext(ctx); ok {
		if info, ok := caller.AuthInfo.(credentials.TLSInfo); ok && len(info.State.PeerCertificates) > 0 {
			roles, _ := role.Parse(info.State.PeerCertificates[0].Subject.Organization) // unknown roles grant nothing
			return roles
		}
	}
	return role.MakeSet(role.Reader)
}

var (
	readerMethods = strings.Fields(`Version Hostname Events ServiceList Logs LogsContainers Dmesg List Memory Mounts
		Containers DiskStats Processes ControllerRuntimeDependencies
		ImageList ImageService.List ImageService.Verify EtcdMemberList`)
	operatorMethods = strings.Fields(`Reboot Shutdown ServiceStart ServiceStop ServiceRestart ImagePull EtcdSnapshot
		EtcdDefragment EtcdAlarmDisarm EtcdStatus EtcdAlarmList ImageService.Pull`)
	etcdReadMethods = strings.Fields(`EtcdMemberList EtcdStatus EtcdAlarmList`)
)

// Authorize judges a call to service/method on a node of that version.
func Authorize(roles role.Set, method string, version release.Version) error {
	name := CallName(method)
	allowed := []role.Role{role.Admin}
	switch {
	case slices.Contains(etcdReadMethods, name) && version.Since(release.At(9, 6), release.At(10, 1)):
		allowed = append(allowed, role.Operator, role.Reader, role.EtcdBackup)
	case strings.HasPrefix(method, "cosi."), slices.Contains(readerMethods, name):
		allowed = append(allowed, role.Operator, role.Reader)
	case name == "EtcdSnapshot":
		allowed = append(allowed, role.Operator, role.EtcdBackup)
	case slices.Contains(operatorMethods, name):
		allowed = append(allowed, role.Operator)
	}
	if !roles.IncludesAny(role.MakeSet(allowed...)) {
		return ErrNotAuthorized
	}
	return nil
}
