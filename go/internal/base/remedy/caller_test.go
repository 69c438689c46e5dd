package remedy_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/remedy"
)

func role(name string, options ...string) remedy.Caller {
	caller := remedy.Caller{Role: name}
	for _, option := range options {
		caller.Variables = append(caller.Variables, name+"_"+option)
	}

	return caller
}

func TestARemedyNamesOnlyVariablesThatTheRoleHas(t *testing.T) {
	caller := role("replace_node", "accept", "member_id", "surge", "mode", "start_over", "delete_options", "config")

	for advice, want := range map[string]string{
		"To drop them: accept: [extensions_lost].":      "To drop them: replace_node_accept: [extensions_lost].",
		`Give member_id: "8e9e", or set start_over.`:    `Give replace_node_member_id: "8e9e", or set replace_node_start_over.`,
		"Set delete_options.force, or use mode: auto.":  "Set replace_node_delete_options.force, or use replace_node_mode: auto.",
		"Set keep_available: true, or surge: true.":     "Set keep_available: true, or replace_node_surge: true.",
		"Correct the config, or accept it.":             "Correct the config, or accept it.",
		"See shop/member_id, member_id/x, [start_over]": "See shop/member_id, member_id/x, [start_over]",
	} {
		assert.Equal(t, want, caller.Remedy(advice))
		assert.Equal(t, want, caller.Remedy(want), "a second pass changes nothing")
		assert.Equal(t, advice, remedy.Caller{}.Remedy(advice), "a module called alone keeps its options")
	}

	assert.Equal(t, "Set etcd_recover_on.", role("etcd_recover", "on").Remedy("Set recover_on."))
}

func TestAMessageKeepsTheClustersOwnWords(t *testing.T) {
	caller := role("rolling_upgrade", "skip", "stage", "accept")

	assert.Equal(t, `rolling_upgrade_skip: "w9" is not a node`, caller.Message(`skip: "w9" is not a node`))
	assert.Equal(t, "event: stage: booting. Or rolling_upgrade_accept: [x].", caller.Message("event: stage: booting. Or accept: [x]."))
}

func TestAShellReadsACommandBackAsItWasMeant(t *testing.T) {
	caller := remedy.Caller{Arguments: []string{"-i", "Jo's prod/hosts $HOME.ini"}}

	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+caller.Playbook("status", "a=b")).Output()
	require.NoError(t, err)
	assert.Equal(t, "ansible-playbook\ndaytwo.talos.status\n-i\nJo's prod/hosts $HOME.ini\n-e\na=b\n", string(words))
}

func TestSkippingOneMoreNodeKeepsThoseSkippedAlready(t *testing.T) {
	caller := role("rolling_reboot", "skip")
	caller.Skip = map[string][]string{"rolling_reboot": {"w9"}}

	assert.Equal(t, "-e rolling_reboot_skip=w1,w9", caller.SkipFlag("w1"))
	assert.Empty(t, role("remove_node").SkipFlag("w1"))
}
