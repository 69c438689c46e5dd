package blank_test

import (
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster/blank"
	"daytwo.talos/internal/config/document"
)

func TestTheInstallDiskIsNeverAGuess(t *testing.T) {
	volumes := []block.DiscoveredVolumeSpec{
		{DevPath: "/dev/sda"},
		{DevPath: "/dev/sdb", Name: "gpt"},
		{DevPath: "/dev/sdb1", Parent: "sdb"},
		{DevPath: "/dev/sdc", Name: "lvm2-pv"},
		{DevPath: "/dev/sdd"},
		{DevPath: "/dev/nvme0n1", Name: "gpt"},
	}

	var machine blank.Machine

	for _, spec := range []block.DiskSpec{
		{DevPath: "/dev/sda", Transport: "sata", Size: 250e9, Serial: "A", Symlinks: []string{"/dev/disk/by-id/a"}},
		{DevPath: "/dev/sdb", Transport: "sata", Size: 4e12, Rotational: true, Serial: "B"},
		{DevPath: "/dev/sdc", Transport: "sata", Size: 4e12, Rotational: true, Serial: "C"},
		{DevPath: "/dev/sdd", Transport: "usb", Size: 16e9, Rotational: true},
		{DevPath: "/dev/sde", Transport: "sata", Size: 1e12, Rotational: true},
		{DevPath: "/dev/sr0", Transport: "ata", CDROM: true, Readonly: true},
		{DevPath: "/dev/nvme0n1", Transport: "nvme", Size: 500e9},
	} {
		machine.Disks = append(machine.Disks, blank.NewDisk(spec, volumes))
	}

	const unattended = "{}}\n---\n{apiVersion: v1alpha1, kind: UnattendedInstallConfig, provisioning: {diskSelector: {match: "

	for install, want := range map[string]string{
		"{disk: /dev/sda}}":                            "",
		"{disk: /dev/disk/by-id/a}}":                   "",
		"{disk: /dev/nvme0n1}}":                        "",
		"{diskSelector: {type: nvme}}}":                "",
		"{disk: /dev/sdb, diskSelector: {serial: A}}}": "",
		unattended + "'disk.serial == \"A\"'}}}":       "",
		"{}}":                                          "names no disk",
		"{disk: /dev/vda}}":                            "matches none",
		"{diskSelector: {size: '> 10TB'}}}":            "matches none",
		"{diskSelector: {type: ssd}}}":                 "matches 2",
		unattended + "'disk.size > 2u * TB'}}}":        "matches 2",
		unattended + "'disk.colour'}}}":                "not valid",
		"{disk: /dev/sr0}}":                            "cannot be written",
		"{diskSelector: {size: '< 20GB'}}}":            "removable",
		"{disk: /dev/sdb}}":                            "has data",
		"{disk: /dev/sda, diskSelector: {serial: C}}}": "has data",
		"{disk: /dev/sde}}":                            "not known yet",
	} {
		config, err := document.Load(document.Source{Name: "config", Data: []byte("version: v1alpha1\nmachine: {type: worker, install: " + install)})
		require.NoError(t, err, install)

		if findings := machine.CheckDisk("w1", config); want == "" {
			assert.Empty(t, findings, install)
		} else if assert.Len(t, findings, 1, install) {
			assert.Contains(t, findings[0].Message, want, install)
		}

		assert.Empty(t, blank.Machine{Installed: true}.CheckDisk("w1", config), "nothing is installed on a disk image")
	}
}
