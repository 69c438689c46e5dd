// Package output_test reads what the playbooks print, as an operator would, and runs the commands that they offer.
package output_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

const (
	upgrade = "daytwo.talos.rolling_upgrade"
	target  = "v1.9.6"
)

func nonBlank(text string) []string {
	var lines []string

	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			lines = append(lines, line)
		}
	}

	return lines
}

// requireReadable holds output to what a person can take in.
func requireReadable(t *testing.T, output labtest.Output) {
	t.Helper()
	t.Log(output.String())

	for _, line := range nonBlank(output.String()) {
		assert.Less(t, len(line), 600, line)
		assert.NotRegexp(t, `rpc error|desc = |transport:|context deadline`, line)

		if regexp.MustCompile(`\S  +(controlplane|worker|ROLE)  `).MatchString(line) {
			assert.LessOrEqual(t, len(line), 100, line)
			assert.NotContains(t, line, `"`)
		}
	}
}

// offered finds the command that follows a purpose, such as "to replace it".
func offered(t *testing.T, output labtest.Output, purpose string) string {
	t.Helper()

	match := regexp.MustCompile(regexp.QuoteMeta(purpose) + `: (.*)`).FindStringSubmatch(output.Stdout)
	require.NotNil(t, match, "%q is not offered in:\n%s", purpose, output)

	return match[1]
}

// paste runs a command line in a shell, and logs how long it took.
func paste(t *testing.T, command string) labtest.Output {
	t.Helper()

	began := time.Now()
	output := labtest.StartProcess(t, labtest.AnsibleEnv(t), "sh", "-c", command).Wait(t)
	t.Logf("%s\ntook %.1f s", command, time.Since(began).Seconds())
	requireReadable(t, output)

	return output
}

func command(lab *labtest.Lab, playbook string, variables ...string) string {
	line := "ansible-playbook -i " + lab.Inventory + " " + playbook
	for _, variable := range variables {
		line += " -e " + variable
	}

	return line
}

// loseInUpgrade runs an upgrade from which the node never returns.
func loseInUpgrade(t *testing.T, lab *labtest.Lab, node string, variables ...string) labtest.Output {
	t.Helper()
	lab.Fault(t, node, "never-returns")

	output := paste(t, command(lab, upgrade, append(variables, "talos_version="+target, "rolling_upgrade_reboot_timeout=15s")...))
	require.NotZero(t, output.Code)

	return output
}

func versions(t *testing.T, lab *labtest.Lab) map[string]string {
	t.Helper()

	var status struct {
		Nodes []struct{ Name, Version string }
	}

	lab.Module(t, "talos_status", nil).OK(t).Decode(t, &status)

	running := map[string]string{}
	for _, node := range status.Nodes {
		running[node.Name] = node.Version
	}

	return running
}
