package machine

import (
	"errors"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/nethelpers"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	"github.com/siderolabs/talos/pkg/machinery/resources/network"

	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/scenario"
)

// A machine's block devices and links. Everything in this file needs the lock.

var errNoDiskMatched = errors.New("no disks matched the expression")

func (m *Machine) drive(device string) *scenario.Disk {
	for i, drive := range m.drives {
		if drive.Path() == device || slices.Contains(m.symlinks(drive), device) {
			return &m.drives[i]
		}
	}
	return nil
}

func (m *Machine) symlinks(drive scenario.Disk) []string {
	links := []string{"/dev/disk/by-path/pci-0000:00:05.0-" + drive.Name}
	if drive.Serial != "" {
		links = append(links, "/dev/disk/by-id/"+drive.Transport+"-"+strings.ReplaceAll(drive.Model, " ", "_")+"_"+drive.Serial)
	}
	return links
}

func (b *boot) publishDisks() {
	// The root file system is a loop device, and is listed like any disk.
	root := block.NewDisk(block.NamespaceName, "loop0")
	*root.TypedSpec() = block.DiskSpec{DevPath: "/dev/loop0", Readonly: true, BusPath: "/virtual"}
	root.TypedSpec().SetSize(74 << 20)
	resources := []resource.Resource{root, volume("loop0", "", block.DiscoveredVolumeSpec{Name: "squashfs"})}
	for _, drive := range b.drives {
		disk := block.NewDisk(block.NamespaceName, drive.Name)
		*disk.TypedSpec() = block.DiskSpec{
			DevPath: drive.Path(), Model: drive.Model, Serial: drive.Serial, WWID: drive.WWID, Transport: drive.Transport,
			Rotational: drive.Rotational, Readonly: drive.ReadOnly, BusPath: "/pci0000:00/0000:00:05.0/" + drive.Name, SubSystem: "/sys/class/block",
		}
		disk.TypedSpec().SetSize(drive.Bytes())
		if b.system.Version.Minor >= 10 {
			disk.TypedSpec().Symlinks = b.symlinks(drive)
		}
		resources = append(append(resources, disk), b.volumesOf(drive)...)
	}
	if !b.disk.empty {
		system := block.NewSystemDisk(block.NamespaceName, block.SystemDiskID)
		*system.TypedSpec() = block.SystemDiskSpec{DiskID: path.Base(b.disk.device), DevPath: b.disk.device}
		resources = append(resources, system)
	}
	b.store.Publish("disks", resources...)
}

// volumesOf gives one volume for the disk itself, whatever it holds, and one for each partition.
func (b *boot) volumesOf(drive scenario.Disk) []resource.Resource {
	whole := block.DiscoveredVolumeSpec{Name: drive.Data, Size: drive.Bytes()}
	var partitions []block.DiscoveredVolumeSpec
	switch {
	case !b.disk.empty && drive.Path() == b.disk.device:
		whole.Name, partitions = "gpt", []block.DiscoveredVolumeSpec{
			{Name: "vfat", PartitionLabel: constants.EFIPartitionLabel},
			{Name: "talosmeta", PartitionLabel: constants.MetaPartitionLabel},
			{Name: "xfs", PartitionLabel: statePartition},
			{Name: "xfs", PartitionLabel: ephemeralPartition},
		}
	case drive.Partitioned && drive.Data != "":
		whole.Name, partitions = "gpt", []block.DiscoveredVolumeSpec{{Name: drive.Data, PartitionLabel: "data"}}
	case drive.Partitioned:
		whole.Name = "gpt"
	}
	volumes := []resource.Resource{volume(drive.Name, "", whole)}
	separator := ""
	if strings.ContainsAny(drive.Name[len(drive.Name)-1:], "0123456789") {
		separator = "p"
	}
	for i, partition := range partitions {
		partition.PartitionIndex = uint(i + 1)
		volumes = append(volumes, volume(drive.Name+separator+strconv.Itoa(i+1), drive.Name, partition))
	}
	return volumes
}

func volume(name, parent string, spec block.DiscoveredVolumeSpec) resource.Resource {
	spec.DevPath, spec.Type = "/dev/"+name, "disk"
	if parent != "" {
		spec.Type, spec.Parent, spec.ParentDevPath = "partition", parent, "/dev/"+parent
	}
	found := block.NewDiscoveredVolume(block.NamespaceName, name)
	*found.TypedSpec() = spec
	return found
}

func (b *boot) publishLinks() {
	loopback, ethernet := network.NewLinkStatus(network.NamespaceName, "lo"), network.NewLinkStatus(network.NamespaceName, "eth0")
	*loopback.TypedSpec() = network.LinkStatusSpec{Index: 1, Type: nethelpers.LinkLoopbck, MTU: 65536, LinkState: true}
	mac, _ := net.ParseMAC(fmt.Sprintf("52:54:00:%s:%s:%s", b.uuid[:2], b.uuid[2:4], b.uuid[4:6])) // a UUID starts with hex digits
	*ethernet.TypedSpec() = network.LinkStatusSpec{
		Index: 2, Type: nethelpers.LinkEther, MTU: 1500, LinkState: true, OperationalState: nethelpers.OperStateUp, SpeedMegabits: 1000,
		HardwareAddr: nethelpers.HardwareAddr(mac), PermanentAddr: nethelpers.HardwareAddr(mac), Driver: "virtio_net", BusPath: "0000:00:03.0",
	}
	resources := []resource.Resource{loopback, ethernet}
	for _, prefix := range b.prefixes() {
		address := network.NewAddressStatus(network.NamespaceName, "eth0/"+prefix.String())
		*address.TypedSpec() = network.AddressStatusSpec{Address: prefix, LinkIndex: 2, LinkName: "eth0", Family: nethelpers.FamilyInet4}
		if prefix.Addr().Is6() {
			address.TypedSpec().Family = nethelpers.FamilyInet6
		}
		resources = append(resources, address)
	}
	b.store.Publish("links", resources...)
}

// installDisk is the first disk that the selector matches, or else the one that is named. What is on it does not count.
func (b *boot) installDisk(cfg *nodeconfig.Config) (string, error) {
	selector, err := cfg.InstallSelector()
	if err != nil {
		return "", fmt.Errorf("install disk selector is invalid: %w", err)
	}
	if selector == nil {
		return cfg.Machine().Install().Disk(), nil
	}
	matched, err := b.store.MatchDisks(selector)
	switch {
	case err != nil:
		return "", err
	case len(matched) == 0:
		return "", fmt.Errorf("%w: %s", errNoDiskMatched, selector)
	}
	return matched[0], nil
}

// checkInstall is the part of validation that an empty machine adds. A disk that is named is not looked for yet.
func (b *boot) checkInstall(cfg *nodeconfig.Config) error {
	device, err := b.installDisk(cfg)
	switch {
	case cfg.InstallsUnattended() && errors.Is(err, errNoDiskMatched):
		return nil
	case err == nil && device == "":
		return errors.New("either install disk or diskSelector should be defined")
	}
	return err
}

// claimDisk chooses the disk of a first install.
func (b *boot) claimDisk() error {
	device, err := b.installDisk(b.config)
	if err != nil {
		return err
	}
	switch drive := b.drive(device); {
	case drive == nil:
		return fmt.Errorf("lstat %s: no such file or directory", device)
	case drive.ReadOnly:
		return fmt.Errorf("open %s: read-only file system", device)
	default:
		b.disk.device = drive.Path()
	}
	return nil
}

// overwrite clears the disk of a first install, and returns what the audit needs to know of it.
func (m *Machine) overwrite() (details []string) {
	if !m.disk.empty {
		return nil
	}
	drive := m.drive(m.disk.device)
	details = []string{"disk", drive.Path(), "overwrote", drive.Data, "removable", strconv.FormatBool(drive.Transport == "usb")}
	drive.Data, drive.Partitioned = "", false
	return details
}
