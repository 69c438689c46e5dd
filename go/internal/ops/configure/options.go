// Package configure changes the configs of nodes: it plans a change, tries it, and reboots where that is needed.
package configure

import (
	"time"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
)

// Mode is how a config takes effect.
type Mode string

// The modes. None is never asked for, only reported.
const (
	Auto     Mode = "auto"
	NoReboot Mode = "no_reboot"
	Reboot   Mode = "reboot"
	Staged   Mode = "staged"
	Try      Mode = "try"
	None     Mode = "none"
)

// Options describe a change of config.
type Options struct {
	Layers *Layers
	Mode   Mode
	Check  bool
	// BaselineOnly changes no node, and records the drift baseline of each that has its whole config.
	BaselineOnly bool
	// ReleaseCordon lifts the cordon that an earlier run left on a node, once the node has its config and is ready.
	ReleaseCordon bool
	// WithUpgrade is set where an upgrade follows. A change that needs a reboot is left to its Carrier,
	// and one that the node rejects to a later version.
	WithUpgrade bool
	// RepairsUpgrades lets a new config mend a node that came back unhealthy from an upgrade, which may have brought the bad one.
	RepairsUpgrades bool
	// BatchSize is the most workers that reboot together.
	BatchSize wave.Size

	// SafetyNet tries a change that needs no reboot, and confirms it only if the node stays well for SettleTime.
	SafetyNet  bool
	TryTimeout time.Duration
	SettleTime time.Duration

	// BackupDir, if set, receives the node's configs before they change.
	BackupDir  string
	TrackDrift bool

	Maintenance maintenance.Options
}

// Outcome is what was done to one node, or in check mode what would be.
type Outcome struct {
	Name             string             `json:"name" doc:"The Kubernetes node name, or the address of a node in maintenance mode."`
	Status           maintenance.Status `json:"status" doc:"V(unchanged); V(pending) if the change has yet to be made, as in check mode; V(done); V(released) if only our cordon was left to lift; or V(failed)."`
	Action           string             `json:"action,omitempty" returned:"from talos_config_restore" doc:"V(rollback)."`
	Changed          bool               `json:"changed" doc:"Whether its config was changed as asked, or in check mode would be."`
	Mode             Mode               `json:"mode" doc:"How: V(no_reboot), V(reboot), V(staged), V(try), or V(none) if there was nothing to do. A refused change may still say V(auto)."`
	Changes          []document.Change  `json:"changes" doc:"What differs, by path."`
	MergeBack        string             `json:"merge_back" doc:"For O(patches) on the live config: their net effect as a strategic merge patch, to add to the config that you keep. Secrets are masked."`
	BackupFile       string             `json:"backup_file" doc:"The copy of the config that was active."`
	StagedBackupFile string             `json:"staged_backup_file" doc:"The copy of the config that was staged, if one was."`
}
