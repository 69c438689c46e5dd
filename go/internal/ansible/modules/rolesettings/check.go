package rolesettings

import (
	"errors"
	"fmt"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/webhook"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/wave"
)

// Check finds the mistakes that a module would otherwise meet only under the lock, or after the last wave.
// In check mode nothing is written, so it does not try whether it could be.
func Check(settings ansible.Settings, checkMode bool) error {
	var mistakes []error

	note := func(format string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s_"+format, settings.Role.Name, err))
		}
	}

	_, err := gate.Compile(ansible.Setting[[]gate.Spec](settings, Gates, "gates"))
	note("%w", err)

	if window := ansible.Setting[wave.WindowSpec](settings, Schedule, "window"); window.Start != "" {
		_, err := window.Parse()
		note("window: %w", err)
	}

	if !checkMode {
		note("report: %w", report.CheckWritable(ansible.Setting[string](settings, Schedule, "report")))
		note("report: %w", report.CheckWritable(ansible.Setting[string](settings, Request, "report")))

		for _, option := range []string{"snapshot_dest", "support_bundle"} {
			if dest := ansible.Setting[string](settings, Schedule, option); dest != "" && report.CheckWritable(dest+"/") != nil {
				note(option+": %w", fmt.Errorf("cannot write to %s. Nothing was changed", dest))
			}
		}
	}

	for group, variable := range map[string]string{Notify: "notify_url", Silence: "alertmanager_url"} {
		if address := ansible.Setting[string](settings, group, "url"); address != "" {
			_, err := webhook.Open(variable, address, nil, "")
			note("%w", err)
		}
	}

	for _, part := range settings.Parts {
		mistakes = append(mistakes, Check(part, checkMode))
	}

	if err := errors.Join(mistakes...); err != nil {
		return finding.Failf(finding.InvalidArgument, "%w", err)
	}

	return nil
}
