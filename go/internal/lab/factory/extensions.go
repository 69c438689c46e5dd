package factory

import (
	"slices"
	"strings"
)

const official = "siderolabs/"

// catalogue has what siderolabs/extensions builds for the last release of each minor. A last minor of 0 is open.
var catalogue = []struct {
	first, last int
	names       string
}{
	{8, 8, "amdgpu-firmware i915-ucode"},
	{8, 0, `amd-ucode binfmt-misc bnx2-bnx2x btrfs chelsio-drivers chelsio-firmware crun drbd ecr-credential-provider fuse3 gasket-driver gvisor
		gvisor-debug hello-world-service intel-ice-firmware intel-ucode iscsi-tools kata-containers mdadm mei nonfree-kmod-nvidia-lts
		nonfree-kmod-nvidia-production nut-client nvidia-container-toolkit-lts nvidia-container-toolkit-production nvidia-fabricmanager-lts
		nvidia-fabricmanager-production nvidia-open-gpu-kernel-modules-lts nvidia-open-gpu-kernel-modules-production qemu-guest-agent
		qlogic-firmware realtek-firmware spin stargz-snapshotter tailscale thunderbolt uinput usb-modem-drivers util-linux-tools
		v4l-uvc-drivers vmtoolsd-guest-agent wasmedge xen-guest-agent zfs`},
	{9, 0, "amdgpu cloudflared dvb-cx23885 glibc i915 lldpd metal-agent"},
	{10, 0, "amazon-ena ctr nebula nfsd nvme-cli panfrost revpi-firmware vc4 xdma-driver youki zerotier"},
	{11, 0, "dvb-m88ds3103 hailort newt nfsrahead tenstorrent"},
	{12, 0, `bird2 gpio-pinctrl mellanox-mstflint multipath-tools netbird nfs-utils nvidia-gdrdrv-device soci-snapshotter trident-iscsi-tools
		usb-audio-drivers xe`},
	{13, 0, "intel-npu joydev px-fuse rockchip-rknn uhid"},
	{14, 0, "harbor-credential-provider hyperv-guest-agent kata-containers-snp"},
}

// aliases are names that the factory builds and does not list.
var aliases = map[string]string{
	"amdgpu-firmware": "amdgpu", "gasket": "gasket-driver", "i915-ucode": "i915", "nonfree-kmod-nvidia": "nonfree-kmod-nvidia-lts",
	"nvidia-container-toolkit": "nvidia-container-toolkit-lts", "nvidia-fabricmanager": "nvidia-fabric-manager-lts",
	"nvidia-open-gpu-kernel-modules": "nvidia-open-gpu-kernel-modules-lts", "talos-vmtoolsd": "vmtoolsd-guest-agent",
	"usb-modem": "usb-modem-drivers", "v4l-uvc": "v4l-uvc-drivers", "xe-guest-utilities": "xen-guest-agent",
}

// overlays maps a few boards to their images.
var overlays = map[string]string{"rpi_generic": "sbc-raspberrypi", "rock64": "sbc-rockchip", "rockpi4": "sbc-rockchip", "jetson_nano": "sbc-jetson"}

func extensionsOf(minor int) (names []string) {
	for _, group := range catalogue {
		if minor >= group.first && (group.last == 0 || minor <= group.last) {
			names = append(names, strings.Fields(group.names)...)
		}
	}
	slices.Sort(names)
	return names
}

// builtFor is the name that a node reports for a schematic's entry, or empty if the minor has no such extension.
func builtFor(entry string, minor int) string {
	name, isOfficial := strings.CutPrefix(entry, official)
	for _, candidate := range []string{name, aliases[name]} {
		if isOfficial && slices.Contains(extensionsOf(minor), candidate) {
			return candidate
		}
	}
	return ""
}
