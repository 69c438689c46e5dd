package main

import (
	"context"
	"errors"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/lab/release"
)

// upgrades run on a worker, which has no etcd to stop it from going back. Each leaves it on its first version.
var upgrades = []assumption{
	{"LifecycleService refuses an image that was not pulled, and while idle refuses no image as InvalidArgument.", oneWorker, onDisk(from(13, func(ctx context.Context, n *node) error {
		return errors.Join(expectCode(errorOf(n.install(ctx, missingImage)), codes.Internal), expectCode(errorOf(n.install(ctx, "")), codes.InvalidArgument))
	}))},
	{"LifecycleService ends with an exit code, logs it, and does not reboot. The next boot runs the new image.", oneWorker, from(13, withInstaller(installsWithoutRebooting))},
	{"Before 1.18, Upgrade installs an image and boots it. Rollback boots the other system, each time that it is called.", oneWorker, withInstaller(upgradesAndToggles)},
}

func withInstaller(try func(ctx context.Context, n *node, target release.Version) error) func(context.Context, *node) error {
	return onDisk(func(ctx context.Context, n *node) error {
		target, err := release.OfImage(n.installer)
		if err != nil || target == n.version {
			return skipError("it needs an installer whose tag is another version")
		}
		return try(ctx, n, target)
	})
}

// install returns the last message of the installer's stream.
func (n *node) install(ctx context.Context, image string) (last *machine.LifecycleServiceInstallProgress, err error) {
	stream, err := n.api.LifecycleClient.Upgrade(ctx,
		&machine.LifecycleServiceUpgradeRequest{Containerd: systemImages, Source: &machine.InstallArtifactsSource{ImageName: image}})
	err = each(stream, err, func(reply *machine.LifecycleServiceUpgradeResponse) { last = reply.GetProgress() })
	return last, err
}

func installsWithoutRebooting(ctx context.Context, n *node, target release.Version) error {
	err := n.restartsInto(ctx, target, func(ctx context.Context) error {
		if err := n.pull(ctx, n.installer); err != nil {
			return err
		}
		last, err := n.install(ctx, n.installer)
		if err != nil {
			return err
		}
		if exit, ok := last.GetResponse().(*machine.LifecycleServiceInstallProgress_ExitCode); !ok || exit.ExitCode != 0 {
			return errors.New("the stream does not end with the exit code 0")
		}
		log, logErr := n.machinedLog(ctx)
		version, _, versionErr := n.running(ctx)
		logged := strings.Contains(log, "starting upgrade: installer_image="+n.installer+",") && strings.Contains(log, "upgrade completed successfully")

		// From 1.14 a line's fields are JSON.
		if version.Minor >= 14 {
			logged = strings.Contains(log, `"installer_image": "`+n.installer+`"`) && strings.Contains(log, "upgrade completed {")
		}
		return errors.Join(logErr, versionErr, n.checkReady(ctx),
			expect(logged, "machined's log does not show the install"),
			expect(version == n.version, "it reports %s before the reboot", version),
			n.reboot(ctx))
	})
	if err != nil {
		return err
	}
	return n.restartsInto(ctx, n.version, n.rollback)
}

func upgradesAndToggles(ctx context.Context, n *node, target release.Version) error {
	if n.version.Minor >= 18 {
		return skipError("the node is too new for it")
	}
	err := n.restartsInto(ctx, target, func(ctx context.Context) error {
		return errorOf(n.api.MachineClient.Upgrade(ctx, &machine.UpgradeRequest{Image: n.installer}))
	})
	for _, want := range []release.Version{n.version, target, n.version} {
		if err == nil {
			err = n.restartsInto(ctx, want, n.rollback)
		}
	}
	return err
}
