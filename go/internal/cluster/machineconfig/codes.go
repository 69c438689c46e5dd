package machineconfig

import "daytwo.talos/internal/base/finding"

// The findings and failures of work on a node's config.
var (
	DriftNotChecked = finding.Define("drift_not_checked", "There is no baseline to tell live changes by, or it could not be read or written.")
	OnTrial         = finding.Define("config_on_trial", "The node runs a config that was applied in try mode, and has neither been confirmed nor reverted.")
	NotApplied      = finding.Define("config_not_applied", "The node does not hold the config that it was sent.")
	Superseded      = finding.Define("config_superseded", "Someone else changed the node's config after the change was planned.")
	RebootRequired  = finding.Define("reboot_required", "The change needs a reboot, which the mode does not allow.")
	Unconfigured    = finding.Define("maintenance_mode", "The node is in maintenance mode, and has no config yet.")
)
