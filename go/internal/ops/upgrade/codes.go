package upgrade

import "daytwo.talos/internal/base/finding"

// Codes of an upgrade.
var (
	SchematicChanged   = finding.Define("schematic_changed", "The node gets another schematic, and with it that schematic's extensions.")
	CustomImage        = finding.Define("custom_image", "The installer is not from an Image Factory, so its extensions cannot be known beforehand.")
	SecureBootMismatch = finding.Define("secure_boot_mismatch", "The installer's Secure Boot signing does not suit the node.")
	PlatformMismatch   = finding.Define("platform_mismatch", "The installer is built for another platform than the node's.")
	Staged             = finding.Define("upgrade_staged", "The upgrade installs in an extra boot, which skips Talos's own drain.")
	EtcdPatchPlanned   = finding.Define("etcd_patch_planned", "A control plane node passes through the last patch of its minor, because the next etcd minor needs that.")
	NothingToRollBack  = finding.Define("not_on_from_version", "The node does not run the version that was to be rolled back, so it is left alone.")
)
