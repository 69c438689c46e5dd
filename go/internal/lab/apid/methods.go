package apid

import (
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/release"
)

var (
	servicesFrom113 = []string{"machine.LifecycleService", "machine.ImageService"}
	// Talos's API marks these for removal in 1.18.
	callsBefore118 = []string{"Upgrade", "ImagePull", "ImageList"}
)

// CallName names service/method as faults do: Reboot, but ImageService.Pull.
func CallName(method string) string {
	service, name, _ := strings.Cut(method, "/")
	if slices.Contains(servicesFrom113, service) {
		return strings.TrimPrefix(service, "machine.") + "." + name
	}
	return name
}

// CheckServed returns gRPC's refusal of a service/method that a node of that version lacks.
func CheckServed(method string, version release.Version) error {
	switch service, name, _ := strings.Cut(method, "/"); {
	case version.Minor < 13 && slices.Contains(servicesFrom113, service):
		return status.Errorf(codes.Unimplemented, "unknown service %s", service)
	case version.Minor >= 18 && slices.Contains(callsBefore118, CallName(method)):
		return status.Errorf(codes.Unimplemented, "unknown method %s for service %s", name, service)
	}
	return nil
}
