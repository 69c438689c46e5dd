// Package blank reads machines in maintenance mode, and judges the disk that a config would install on.
package blank

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/nethelpers"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	"github.com/siderolabs/talos/pkg/machinery/resources/hardware"
	"github.com/siderolabs/talos/pkg/machinery/resources/network"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// Machine is what a machine without a config shows of itself.
type Machine struct {
	Address      string   `json:"address" doc:"Where it was reached."`
	Fingerprint  string   `json:"cert_fingerprint" doc:"That of its certificate, to compare with its console. It changes with each boot."`
	Version      string   `json:"version" doc:"The Talos that it booted. Empty before 1.10, which does not say."`
	Schematic    string   `json:"schematic" doc:"The Image Factory schematic that it booted, if any."`
	Extensions   []string `json:"extensions" doc:"The extensions that it booted."`
	Platform     string   `json:"platform" doc:"Such as V(metal)."`
	Hostname     string   `json:"hostname" doc:"The name that DHCP, the platform or Talos has given it."`
	UUID         string   `json:"uuid" doc:"The hardware's UUID."`
	Manufacturer string   `json:"manufacturer" doc:"Who made it."`
	Serial       string   `json:"serial" doc:"Its serial number."`
	Installed    bool     `json:"installed" doc:"Whether a disk has Talos already. A config then installs nothing, and the machine keeps what it booted."`
	Disks        []Disk   `json:"disks" doc:"Its disks, without loop devices."`
	Links        []Link   `json:"links" doc:"Its physical network links."`
}

// Disk is a block device.
type Disk struct {
	Path       string   `json:"path" doc:"Such as V(/dev/sda)."`
	Size       uint64   `json:"size" doc:"In bytes."`
	Model      string   `json:"model" doc:"Its model."`
	Serial     string   `json:"serial" doc:"Its serial number."`
	WWID       string   `json:"wwid" doc:"Its world wide ID."`
	Transport  string   `json:"transport" doc:"Such as V(sata), V(nvme) or V(usb)."`
	Rotational bool     `json:"rotational" doc:"Whether it spins."`
	Removable  bool     `json:"removable" doc:"Whether it is on USB, or a CD-ROM."`
	ReadOnly   bool     `json:"read_only" doc:"Whether it cannot be written."`
	Symlinks   []string `json:"symlinks" doc:"Its paths under C(/dev/disk)."`
	Contents   []string `json:"contents" doc:"The file systems and partitions on it. Empty for a blank disk."`

	spec block.DiskSpec
}

// Link is a network interface.
type Link struct {
	Name      string   `json:"name" doc:"Such as V(eth0)."`
	MAC       string   `json:"mac" doc:"Its hardware address."`
	Driver    string   `json:"driver" doc:"Its kernel driver."`
	Up        bool     `json:"up" doc:"Whether it has a carrier."`
	Addresses []string `json:"addresses" doc:"Its addresses, with their prefix lengths."`
}

// Inspect reads the machine at an address. It sends no credentials.
func Inspect(ctx context.Context, address string) (Machine, error) {
	m := Machine{Address: address}

	fingerprint, err := talos.ReadUnconfigured(ctx, address, func(api talos.Unconfigured) error {
		return errors.Join(m.readSystem(ctx, api), m.readDisks(ctx, api), m.readLinks(ctx, api))
	})
	if err != nil {
		return m, finding.Failf(finding.Unreachable, "%s does not answer in maintenance mode: %w", address, err)
	}

	m.Fingerprint = fingerprint.String()

	return m, nil
}

func (m *Machine) readSystem(ctx context.Context, api talos.Unconfigured) error {
	versions, versionErr := talos.ListUnconfigured[*runtime.Version](ctx, api)
	for _, each := range versions {
		m.Version = cmp.Or(m.Version, each.TypedSpec().Version)
	}

	platforms, platformErr := talos.ListUnconfigured[*runtime.PlatformMetadata](ctx, api)
	for _, each := range platforms {
		m.Platform = each.TypedSpec().Platform
	}

	names, nameErr := talos.ListUnconfigured[*network.HostnameStatus](ctx, api)
	for _, each := range names {
		m.Hostname = each.TypedSpec().Hostname
	}

	systems, systemErr := talos.ListUnconfigured[*hardware.SystemInformation](ctx, api)
	for _, each := range systems {
		m.UUID, m.Manufacturer, m.Serial = each.TypedSpec().UUID, each.TypedSpec().Manufacturer, each.TypedSpec().SerialNumber
	}

	layers, layerErr := talos.ListUnconfigured[*runtime.ExtensionStatus](ctx, api)
	for _, layer := range layers {
		switch metadata := layer.TypedSpec().Metadata; metadata.Name {
		case "schematic":
			m.Schematic = metadata.Version
		case "modules.dep": // The imager's own layer.
		default:
			m.Extensions = append(m.Extensions, metadata.Name)
		}
	}

	return errors.Join(versionErr, platformErr, nameErr, systemErr, layerErr)
}

func (m *Machine) readDisks(ctx context.Context, api talos.Unconfigured) error {
	disks, diskErr := talos.ListUnconfigured[*block.Disk](ctx, api)
	volumes, volumeErr := talos.ListUnconfigured[*block.DiscoveredVolume](ctx, api)

	specs := make([]block.DiscoveredVolumeSpec, len(volumes))
	for i, volume := range volumes {
		specs[i] = *volume.TypedSpec()
		m.Installed = m.Installed || specs[i].PartitionLabel == constants.MetaPartitionLabel
	}

	for _, disk := range disks {
		if disk.TypedSpec().BusPath != "/virtual" {
			m.Disks = append(m.Disks, NewDisk(*disk.TypedSpec(), specs))
		}
	}

	return errors.Join(diskErr, volumeErr)
}

// NewDisk describes a disk with those of the machine's volumes that are on it.
func NewDisk(spec block.DiskSpec, volumes []block.DiscoveredVolumeSpec) Disk {
	disk := Disk{
		Path: spec.DevPath, Size: spec.Size, Model: spec.Model, Serial: spec.Serial, WWID: spec.WWID, Transport: spec.Transport, Rotational: spec.Rotational,
		Removable: spec.Transport == "usb" || spec.CDROM, ReadOnly: spec.Readonly, Symlinks: spec.Symlinks, spec: spec,
	}

	probed := false

	for _, volume := range volumes {
		switch {
		case volume.ParentDevPath == spec.DevPath, "/dev/"+volume.Parent == spec.DevPath:
			disk.Contents = append(disk.Contents, cmp.Or(volume.Name, "a partition"))
		case volume.DevPath != spec.DevPath:
		case volume.Name == "", volume.Name == "gpt": // A table with no partition holds nothing.
			probed = true
		default:
			probed, disk.Contents = true, append(disk.Contents, volume.Name)
		}
	}

	// Talos lists a disk before it has looked at it.
	if !probed && !disk.ReadOnly && len(disk.Contents) == 0 {
		disk.Contents = []string{"not known yet"}
	}

	disk.Contents = slices.Compact(disk.Contents)

	return disk
}

func (m *Machine) readLinks(ctx context.Context, api talos.Unconfigured) error {
	links, linkErr := talos.ListUnconfigured[*network.LinkStatus](ctx, api)
	addresses, addressErr := talos.ListUnconfigured[*network.AddressStatus](ctx, api)

	for _, status := range links {
		spec := status.TypedSpec()
		if spec.Type != nethelpers.LinkEther || spec.Kind != "" {
			continue
		}

		link := Link{Name: status.Metadata().ID(), MAC: spec.HardwareAddr.String(), Driver: spec.Driver, Up: spec.LinkState}

		for _, address := range addresses {
			if address.TypedSpec().LinkName == link.Name {
				link.Addresses = append(link.Addresses, address.TypedSpec().Address.String())
			}
		}

		m.Links = append(m.Links, link)
	}

	return errors.Join(linkErr, addressErr)
}
