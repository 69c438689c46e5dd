package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"
)

// Disk describes a block device.
type Disk struct {
	// Name is the kernel's, such as sda or nvme0n1.
	Name   string `json:"name"`
	Size   string `json:"size,omitempty"`
	Model  string `json:"model,omitempty"`
	Serial string `json:"serial,omitempty"`
	WWID   string `json:"wwid,omitempty"`
	// Transport is sata, nvme, virtio, mmc or usb.
	Transport  string `json:"transport,omitempty"`
	Rotational bool   `json:"rotational,omitempty"`
	ReadOnly   bool   `json:"readOnly,omitempty"`
	// Data is what a probe finds on it, such as xfs or lvm2-pv. With Partitioned, that is in a partition.
	Data        string `json:"data,omitempty"`
	Partitioned bool   `json:"partitioned,omitempty"`
}

// Bytes is the size of a disk that has been checked.
func (d Disk) Bytes() uint64 {
	size, _ := humanize.ParseBytes(d.Size)
	return size
}

// Path is the device's file.
func (d Disk) Path() string { return "/dev/" + d.Name }

var diskName = regexp.MustCompile(`^[a-z][a-z0-9]*$`)

// disks fills in the defaults. A machine that starts as a node has a second disk, for machine.disks and resets.
func disks(given []Disk, blank bool) ([]Disk, error) {
	switch {
	case given != nil && len(given) == 0:
		return nil, errors.New("a machine needs one")
	case given != nil:
	case blank:
		given = []Disk{{Name: "sda"}}
	default:
		given = []Disk{{Name: "sda"}, {Name: "sdb"}}
	}
	var all []Disk
	for _, disk := range given {
		disk.Size, disk.Transport, disk.Model = cmp.Or(disk.Size, "100GB"), cmp.Or(disk.Transport, "sata"), cmp.Or(disk.Model, "LAB DISK")
		switch {
		case !diskName.MatchString(disk.Name):
			return nil, fmt.Errorf("%q is not a name such as sda", disk.Name)
		case slices.ContainsFunc(all, func(other Disk) bool { return other.Name == disk.Name }):
			return nil, fmt.Errorf("%s is listed twice", disk.Name)
		case disk.Bytes() == 0:
			return nil, fmt.Errorf("%s: %q is not a size such as 100GB", disk.Name, disk.Size)
		}
		all = append(all, disk)
	}
	return all, nil
}
