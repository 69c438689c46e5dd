// Package rolesettings checks a role's settings, and works out what they and the play's hosts mean for one run.
package rolesettings

// The groups of a role's settings. The role roll forwards each to the modules that take it.
const (
	Access    = "access"
	Lock      = "lock"
	Selection = "selection"
	Drain     = "drain"
	Gates     = "gates"
	Policy    = "policy"
	Schedule  = "schedule"
	Hooks     = "hooks"
	Request   = "request"
	Notify    = "notify"
	Silence   = "silence"
)

// HookFiles are task files by the moment at which they run. A text alone is a list of one.
type HookFiles struct {
	BeforeRun    []any `option:"before_run" json:"before_run" doc:"Runs once the lock is held and the gates have passed."`
	BeforeWave   []any `option:"before_wave" json:"before_wave" doc:"Runs before each wave's drain."`
	BeforeReboot []any `option:"before_reboot" json:"before_reboot" doc:"Runs between the drain and the reboot, in a wave that takes nodes down."`
	AfterWave    []any `option:"after_wave" json:"after_wave" doc:"Runs after each wave, also one that failed."`
	OnFailure    []any `option:"on_failure" json:"on_failure" doc:"Runs when the run has failed, and is told why in C(roll_failure)."`
	AfterRun     []any `option:"after_run" json:"after_run" doc:"Runs at the end, also after a failure."`
}
