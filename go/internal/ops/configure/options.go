// Package configure changes the configs of nodes: it plans a change, tries it, and reboots where that is needed.
package configure

import (
	"time"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/maintenance"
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
	// Config is a whole config, with its patches already applied. If it is nil, Patches go onto the live one.
	Config  *document.Config
	Patches []patch.Patch
	Mode    Mode
	Check   bool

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
	Name             string            `json:"name" doc:"The Kubernetes node name, or the address of a node in maintenance mode."`
	Changed          bool              `json:"changed" doc:"Whether its config was changed as asked, or in check mode would be."`
	Mode             Mode              `json:"mode" doc:"How: V(no_reboot), V(reboot), V(staged), V(try), or V(none) if there was nothing to do. A refused change may still say V(auto)."`
	Changes          []document.Change `json:"changes" doc:"What differs, by path."`
	MergeBack        string            `json:"merge_back" doc:"For O(patches) on the live config: their net effect as a strategic merge patch, to add to the config that you keep. Secrets are masked."`
	BackupFile       string            `json:"backup_file" doc:"The copy of the config that was active."`
	StagedBackupFile string            `json:"staged_backup_file" doc:"The copy of the config that was staged, if one was."`
}
