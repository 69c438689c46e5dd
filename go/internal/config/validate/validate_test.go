package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/config/validate"
)

func TestCheck(t *testing.T) {
	const noEndpoint = "cluster: {controlPlane: {$patch: delete}}"

	for name, test := range map[string]struct {
		patch string
		opts  validate.Options
		want  []string
	}{
		"a generated config is valid": {patch: "machine: {}"},
		"every fault is listed": {
			patch: "machine: {type: bogus}\n" + noEndpoint,
			want:  []string{"blocker config_invalid cluster controlplane endpoint is required", `blocker config_invalid unknown machine type "bogus"`},
		},
		"metal needs a disk":        {patch: "machine: {install: {$patch: delete}}", opts: validate.Options{Platform: "metal"}, want: []string{"blocker config_invalid install instructions"}},
		"a cloud needs none":        {patch: "machine: {install: {$patch: delete}}", opts: validate.Options{Platform: "cloud"}},
		"a misspelt field":          {patch: "machine: {certSAN: [MARKER]}", want: []string{"blocker config_unknown_field machine.certSAN: "}},
		"a field of the future":     {patch: "machine: {certSAN: [MARKER]}", opts: validate.Options{Newer: true}, want: []string{"warning config_unknown_field machine.certSAN: "}},
		"a value of the wrong type": {patch: "machine: {time: {disabled: MARKER-password}}", want: []string{"blocker config_invalid v1alpha1: "}},
		"an unknown kind hides no fault elsewhere": {
			patch: noEndpoint + "\n---\n{apiVersion: v1alpha1, kind: FutureConfig, a: MARKER}",
			want:  []string{"warning config_not_validated FutureConfig: ", "blocker config_invalid cluster controlplane endpoint is required"},
		},
		"a setting that moved to a newer kind is not missed": {
			patch: noEndpoint + "\n---\n{apiVersion: v1alpha1, kind: KubeClusterConfig, endpoint: x}",
			want:  []string{"warning config_not_validated KubeClusterConfig: ", "a newer document may settle it"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := validate.Check(configtest.Patched(t, configtest.Load(t, configtest.Generated(t)), test.patch), test.opts)

			var lines []string
			for _, found := range report.Findings {
				lines = append(lines, fmt.Sprint(found.Severity, " ", found.Code, " ", found))
			}

			for _, want := range test.want {
				assert.Contains(t, strings.Join(lines, "\n"), want)
			}

			assert.Equal(t, test.want == nil, lines == nil, lines)
			assert.NotContains(t, strings.Join(lines, "\n"), "MARKER")
		})
	}
}

func TestFindingsNameTheLinesOfTheUsersFile(t *testing.T) {
	text := "# one\n# two\nmachine:\n\n  nope: 1\n---\n# seven\napiVersion: v1alpha1\nkind: ExtensionServiceConfig\n\nenvironment: 3\n"
	report := validate.Check(configtest.Load(t, text), validate.Options{File: "w.yaml"})

	require.Len(t, report.Findings, 2)
	assert.Contains(t, report.Findings[0].Message, "w.yaml, line 5")
	assert.Contains(t, report.Findings[1].Message, "w.yaml, line 11")
}

func TestWhatOnlyALaterTalosKnowsIsRefused(t *testing.T) {
	const list = "cluster: {apiServer: {extraArgs: {api-audiences: [a, b]}}}"

	environment := configtest.Document("EnvironmentConfig", "variables: {A: b}")
	sysctl := configtest.Document("SysctlConfig", "params: {a: b}")

	for name, test := range map[string]struct{ config, talos, want string }{
		"a kind of 1.13 for 1.12":   {environment, "1.12.6", "EnvironmentConfig"},
		"for a much older one":      {environment, "1.9.6", "EnvironmentConfig"},
		"for 1.13":                  {environment, "1.13.0", ""},
		"for no version":            {environment, "", ""},
		"a list of values for 1.12": {list, "1.12.6", "api-audiences"},
		"a list of values for 1.13": {list, "1.13.9", ""},
		"a kind of 1.14 for 1.13":   {sysctl, "1.13.9", "SysctlConfig"},
		"for 1.14":                  {sysctl, "1.14.0", ""},
	} {
		var got string

		for _, found := range validate.Check(configtest.Load(t, test.config), validate.Options{Talos: version.Of(test.talos)}).Findings {
			if found.Code == hazard.ConfigIncompatible {
				got += found.Object
			}
		}

		assert.Equal(t, test.want, got, name)
	}
}
