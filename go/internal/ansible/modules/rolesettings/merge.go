package rolesettings

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/maintenance/wave"
)

// Timing is when waves run, and what runs around them.
type Timing struct {
	Confirm      bool      `json:"confirm" doc:"Whether to ask before starting."`
	ConfirmWaves bool      `json:"confirm_waves" doc:"Whether to ask before each wave."`
	Window       any       `json:"window" doc:"The maintenance window, or an empty dictionary."`
	Report       string    `json:"report" doc:"Where to write the report."`
	SnapshotDest string    `json:"snapshot_dest" doc:"The folder for a snapshot before the first change."`
	SupportDest  string    `json:"support_bundle" doc:"The folder for a support bundle after a failed wave."`
	Soak         string    `json:"soak" doc:"How long the cluster must stay healthy after a wave."`
	Timeout      string    `json:"health_timeout" doc:"How long the gates may take to pass."`
	Hooks        HookFiles `json:"hooks" doc:"The task files to run."`
}

// Merged is the settings of a role and its parts, added up.
type Merged struct {
	Policy    map[string][]string `json:"policy" doc:"The options C(accept) and C(refuse), with those of the role's parts."`
	Gates     []any               `json:"gates" doc:"The gates, with those of the role's parts."`
	Schedules map[string]Timing   `json:"schedules" doc:"By role, what applies to its waves. The entry of the role itself applies to the run too."`
	Tasks     string              `json:"tasks" doc:"The task file of the user's that does part of a wave, if the role has one."`
	Attended  bool                `json:"attended" doc:"Whether there is a hook, a window, a prompt, a snapshot, a silence or a notification to see to."`
}

// Merge adds up the settings of a role and its parts.
func Merge(settings ansible.Settings) Merged {
	var r Merged

	all := append([]ansible.Settings{settings}, settings.Parts...)
	r.Policy = map[string][]string{"accept": nil, "refuse": nil}

	for _, each := range all {
		for option, entries := range r.Policy {
			r.Policy[option] = union(entries, ansible.Setting[[]string](each, Policy, option))
		}

		r.Gates = union(r.Gates, each.RawList(Gates, "gates"))
	}

	r.Tasks = ansible.Setting[string](settings, Request, "tasks")

	whole := scheduleOf(all...)
	r.Schedules = map[string]Timing{}

	for _, part := range settings.Parts {
		r.Schedules[part.Role.Name] = scheduleOf(settings, part)
	}

	r.Attended = whole.Confirm || whole.ConfirmWaves || whole.SnapshotDest != "" || whole.hasWindow() || !reflect.ValueOf(whole.Hooks).IsZero() ||
		whole.SupportDest != "" || ansible.Setting[string](settings, Notify, "url") != "" || ansible.Setting[string](settings, Silence, "url") != ""

	// A part's window holds back that part's waves alone.
	whole.Window = scheduleOf(settings).Window
	r.Schedules[settings.Role.Name] = whole

	return r
}

func (s Timing) hasWindow() bool { return !reflect.DeepEqual(s.Window, map[string]any{}) }

// scheduleOf takes each path and window from the first that has one, the longest soak, the first timeout that is not the default, and the hooks from all.
func scheduleOf(all ...ansible.Settings) Timing {
	var soak, timeout time.Duration

	merged := Timing{Window: map[string]any{}}

	for _, s := range all {
		merged.Confirm = merged.Confirm || ansible.Setting[bool](s, Schedule, "confirm")
		merged.ConfirmWaves = merged.ConfirmWaves || ansible.Setting[bool](s, Schedule, "confirm_waves")
		merged.Report = cmp.Or(merged.Report, ansible.Setting[string](s, Schedule, "report"))
		merged.SnapshotDest = cmp.Or(merged.SnapshotDest, ansible.Setting[string](s, Schedule, "snapshot_dest"))
		merged.SupportDest = cmp.Or(merged.SupportDest, ansible.Setting[string](s, Schedule, "support_bundle"))
		merged.Hooks.add(ansible.Setting[HookFiles](s, Hooks, "hooks"))
		soak = max(soak, ansible.Setting[time.Duration](s, Gates, "soak"))

		if given := ansible.Setting[time.Duration](s, Gates, "timeout"); timeout == 0 || timeout == defaultHealthTimeout {
			timeout = given
		}

		if !merged.hasWindow() && ansible.Setting[wave.WindowSpec](s, Schedule, "window").Start != "" {
			merged.Window = s.Raw(Schedule, "window")
		}
	}

	merged.Soak, merged.Timeout = soak.String(), cmp.Or(timeout, defaultHealthTimeout).String()

	return merged
}

const defaultHealthTimeout = 10 * time.Minute

func (h *HookFiles) add(other HookFiles) {
	h.BeforeRun, h.AfterRun = union(h.BeforeRun, other.BeforeRun), union(h.AfterRun, other.AfterRun)
	h.BeforeWave, h.AfterWave = union(h.BeforeWave, other.BeforeWave), union(h.AfterWave, other.AfterWave)
	h.BeforeReboot, h.OnFailure = union(h.BeforeReboot, other.BeforeReboot), union(h.OnFailure, other.OnFailure)
}

// union adds what the list lacks, since a shared variable such as talos_hooks reaches a role and each of its parts.
func union[T any](list, more []T) []T {
	earlier := list

	for _, item := range more {
		if !slices.ContainsFunc(earlier, func(known T) bool { return reflect.DeepEqual(known, item) }) {
			list = append(list, item)
		}
	}

	return list
}
