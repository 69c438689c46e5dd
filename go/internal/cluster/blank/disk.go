package blank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	blockpb "github.com/siderolabs/talos/pkg/machinery/api/resource/definitions/block"
	"github.com/siderolabs/talos/pkg/machinery/cel"
	"github.com/siderolabs/talos/pkg/machinery/cel/celenv"
	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/proto"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/config/document"
)

// DiskUnsafe is the code for an install whose disk would be a guess.
var DiskUnsafe = finding.Define("install_disk_unsafe", "The install disk of a new machine matches no disk, several, removable media or a disk with data.")

// CheckDisk judges the disk that Talos would overwrite with this config. Talos itself takes the first match, whatever it holds.
func (m Machine) CheckDisk(node string, config *document.Config) []finding.Finding {
	if m.Installed {
		return nil
	}

	unsafe := func(final bool, remedy, format string, args ...any) []finding.Finding {
		return []finding.Finding{{
			Code: DiskUnsafe, Severity: finding.Blocker, Final: final, Node: node, Remedy: remedy,
			Message: fmt.Sprintf(format, args...) + "\n" + strings.Join(m.DiskTable(), "\n"),
		}}
	}

	const choose = "Give the node a disk that matches one of these, best by its serial or wwid."

	override := fmt.Sprintf("Choose another disk. To overwrite this one, accept: [%s:%s].", DiskUnsafe, node)

	switch matched, choice, err := m.match(config); {
	case err != nil:
		return unsafe(true, choose, "its disk selector is not valid: %v.", err)
	case choice == "":
		return unsafe(true, choose, "its config names no disk to install on.")
	case len(matched) == 0:
		return unsafe(true, choose, "%s matches none of its disks.", choice)
	case len(matched) > 1:
		return unsafe(true, choose, "%s matches %d of its disks, and Talos would take whichever comes first.", choice, len(matched))
	case matched[0].ReadOnly:
		return unsafe(true, choose, "%s cannot be written.", matched[0].Path)
	case matched[0].Removable:
		return unsafe(false, override, "%s is removable media, and may be what it booted from.", matched[0].Path)
	case len(matched[0].Contents) > 0:
		return unsafe(false, override, "%s has data on it, which the install would destroy.", matched[0].Path)
	default:
		return nil
	}
}

// InstallDisk is the path of the disk that a config chooses, or empty unless it chooses just one.
func (m Machine) InstallDisk(config *document.Config) string {
	if matched, _, _ := m.match(config); len(matched) == 1 {
		return matched[0].Path
	}

	return ""
}

// match lists the disks that a config chooses, and says how it does. The choice is empty if it makes none.
func (m Machine) match(config *document.Config) (matched []Disk, choice string, err error) {
	expression, err := selectorOf(config)
	if err != nil {
		return nil, "", err
	}

	if expression == nil {
		path := config.Get(document.V1Alpha1, "machine.install.disk")

		return slices.DeleteFunc(slices.Clone(m.Disks), func(d Disk) bool { return d.Path != path && !slices.Contains(d.Symlinks, path) }), path, nil
	}

	for _, disk := range m.Disks {
		resource := block.NewDisk(block.NamespaceName, disk.Path)
		*resource.TypedSpec() = disk.spec

		var spec blockpb.DiskSpec
		if err := proto.ResourceSpecToProto(resource, &spec); err != nil {
			return nil, "", err
		}

		matches, err := expression.EvalBool(celenv.DiskLocator(), map[string]any{"disk": &spec, "system_disk": false})
		if err != nil {
			return nil, "", err
		}

		if matches {
			matched = append(matched, disk)
		}
	}

	return matched, "its disk selector", nil
}

// selectorOf is nil for a config that has no selector.
func selectorOf(config *document.Config) (*cel.Expression, error) {
	if match := config.Get("UnattendedInstallConfig", "provisioning.diskSelector.match"); match != "" {
		expression, err := cel.ParseBooleanExpression(match, celenv.DiskLocator())

		return &expression, err
	}

	var install v1alpha1.InstallConfig

	for _, root := range config.Roots() {
		if selector := document.Child(root, "machine", "install", "diskSelector"); !document.IsNull(selector) {
			if err := selector.Decode(&install.InstallDiskSelector); err != nil {
				return nil, err
			}
		}
	}

	return install.DiskMatchExpression()
}

// DiskTable shows the disks as lines of text.
func (m Machine) DiskTable() []string {
	rows := [][]string{{"DISK", "SIZE", "TRANSPORT", "MODEL", "SERIAL", "WWID", "HOLDS"}}

	for _, disk := range m.Disks {
		rows = append(rows, []string{
			disk.Path, humanize.Bytes(disk.Size), cmp.Or(disk.Transport, "-"), cmp.Or(disk.Model, "-"), cmp.Or(disk.Serial, "-"), cmp.Or(disk.WWID, "-"),
			cmp.Or(strings.Join(disk.Contents, ", "), "nothing"),
		})
	}

	return report.Table(rows)
}
