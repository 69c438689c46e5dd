package machine

import (
	"fmt"
	"slices"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/release"
)

// lifecycleUpgrade is the call's name in faults.
const lifecycleUpgrade = "LifecycleService.Upgrade"

// lifecycleService is the LifecycleService of Talos 1.13 and later.
type lifecycleService struct {
	machineapi.UnimplementedLifecycleServiceServer
	boot *boot
}

// Upgrade only runs the installer. It checks nothing, starts no sequence, and goes on when the client has gone.
func (l lifecycleService) Upgrade(req *machineapi.LifecycleServiceUpgradeRequest, stream grpc.ServerStreamingServer[machineapi.LifecycleServiceUpgradeResponse]) error {
	b := l.boot
	if !b.installing.TryLock() {
		return status.Error(codes.FailedPrecondition, "another installation/upgrade is already in progress")
	}
	defer b.installing.Unlock()
	var image string
	var err error
	var loseReply bool
	b.locked(func() {
		if image, err = b.admitInstall(req); err == nil {
			loseReply = b.loses(fault.DropReply, lifecycleUpgrade)
		}
	})
	if err != nil {
		return err
	}
	send := func(progress *machineapi.LifecycleServiceInstallProgress) {
		_ = stream.Send(&machineapi.LifecycleServiceUpgradeResponse{Progress: progress}) // the installer does not need its client
	}
	code := b.runInstaller(image, func(text string) {
		send(&machineapi.LifecycleServiceInstallProgress{Response: &machineapi.LifecycleServiceInstallProgress_Message{Message: text + "\n"}})
	})
	if loseReply || b.ctx.Err() != nil {
		return apid.ErrConnectionLost
	}
	send(&machineapi.LifecycleServiceInstallProgress{Response: &machineapi.LifecycleServiceInstallProgress_ExitCode{ExitCode: code}})
	return nil
}

// admitInstall returns the name under which the image was pulled, which tells its version. It needs the lock.
func (b *boot) admitInstall(req *machineapi.LifecycleServiceUpgradeRequest) (string, error) {
	image := req.GetSource().GetImageName()
	switch {
	case b.disk.empty:
		return "", status.Error(codes.FailedPrecondition, "machine is not installed")
	case image == "":
		return "", status.Error(codes.InvalidArgument, "installer image name is required")
	}
	b.logLifecycle("starting upgrade: installer_image=%s, disk=%s", `starting upgrade {%s, "installer_image": %q, "disk": %q}`, image, b.disk.device)
	store, err := storeOf(req.GetContainerd())
	if err != nil {
		return "", status.Errorf(codes.Internal, "upgrade failed: %v", err)
	}
	images := *b.imagesOf(store)
	found := slices.IndexFunc(images, func(pulled pulledImage) bool { return pulled.is(store, image) })
	if found < 0 {
		return "", status.Errorf(codes.Internal, "upgrade failed: installer image %q not found in containerd store: not found", image)
	}
	image = images[found].source
	target, _ := release.ParseInstaller(image) // another kind of image fails when it is run
	b.noteChange(journal.Upgrade, image, nil, append(b.upgradeDetails(target), "api", "lifecycle")...)
	b.metaStale = true
	return image, nil
}

// runInstaller returns the exit code.
func (b *boot) runInstaller(image string, report func(string)) (code int32) {
	report("running Talos installer")
	err := b.install(b.ctx, image, b.system.Version)
	if err != nil {
		report(fmt.Sprint("Error: ", err))
		code = 1
	} else {
		report("installation complete")
	}
	b.locked(func() {
		if err != nil {
			b.logLifecycle("upgrade failed: exit_code=%d", `upgrade failed {%s, "exit_code": %d}`, code)
		} else {
			b.logLifecycle("upgrade completed successfully: exit_code=%d", `upgrade completed {%s, "exit_code": %d}`, code)
		}
	})
	return code
}

// logLifecycle writes to machined's log and the kernel's. From 1.14 a line's fields are JSON. It needs the lock.
func (b *boot) logLifecycle(plain, structured string, args ...any) {
	format := plain
	if b.system.Version.Minor >= 14 {
		format, args = structured, append([]any{`"component": "machined", "service": "lifecycle"`}, args...)
	}

	b.say(format, args...)
	b.services["machined"].log.Printf("%s %s", time.Now().UTC().Format("2006/01/02 15:04:05.000000"), fmt.Sprintf(format, args...))
}
