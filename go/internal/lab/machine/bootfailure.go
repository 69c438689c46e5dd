package machine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/lab/fault"
)

// What Talos does with a config only at boot, and so cannot refuse when it is applied. Everything here needs the lock.

// applyAtBoot returns the task that failed, and why.
func (b *boot) applyAtBoot() (task string, err error) {
	if b.harms(fault.ConfigFailsBoot) {
		return "writeUserFiles", fmt.Errorf("the fault %s is in force", fault.ConfigFailsBoot)
	}
	for _, disk := range b.config.Machine().Disks() {
		if b.drive(disk.Device()) == nil || disk.Device() == b.disk.device {
			return "mountUserDisks", fmt.Errorf("lstat %s: no such file or directory", disk.Device())
		}
	}
	return "writeUserFiles", b.writeUserFiles()
}

// writeUserFiles takes every file outside /var to exist, and under /var only those that a config has created.
func (b *boot) writeUserFiles() error {
	files, err := b.config.Machine().Files()
	if err != nil {
		return err
	}
	for _, file := range files {
		name, op := file.Path(), file.Op()
		inVar := strings.HasPrefix(strings.TrimLeft(name, "/"), "var/")
		special := path.Dir(name) == constants.ManifestsDirectory || name == path.Join("/etc", constants.CRICustomizationConfigPart)
		switch {
		case !slices.Contains([]string{"create", "overwrite", "append"}, op):
			return fmt.Errorf("unknown operation for file %q: %q", name, op)
		case op == "create" && !inVar && !special:
			return fmt.Errorf("create operation not allowed outside of /var: %q", name)
		case op == "create":
			b.disk.files = append(b.disk.files, name)
		case inVar && !slices.Contains(b.disk.files, name):
			return fmt.Errorf("file must exist: %q", name)
		}
	}
	return nil
}

// pauseOnFailure leaves only the Talos API up, so that the config can be mended, and reboots after a while.
func (b *boot) pauseOnFailure(task string, err error) {
	b.say("%s failed, rebooting in %.0f minutes. You can use talosctl apply-config or talosctl edit mc to fix the issues, error:\n%v",
		task, constants.FailurePauseTimeout.Minutes(), err)
	b.after(constants.FailurePauseTimeout, func() {
		if b.disk.fallback {
			b.switchBootEntry()
		}
		b.request("reboot", "", nil, (*sequence).reboot)
	})
}
