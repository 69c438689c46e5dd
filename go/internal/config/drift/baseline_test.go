package drift_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/drift"
)

const applied = "machine: {token: first.token, certSANs: [a, b], sysctls: {x: one}, env: {password: weak}}"

func sans(list string) string { return "machine: {certSANs: " + list + "}" }

func TestUndoneTellsLiveChangesFromTheManifests(t *testing.T) {
	const (
		unchanged = "machine: {}"
		reversed  = "machine: {certSANs: [{$patch: replace}, b, a]}"
	)

	for name, test := range map[string]struct {
		live, manifest string
		want           []string
	}{
		"a change in the manifest alone":           {unchanged, "machine: {certSANs: [{$patch: replace}, c, a], sysctls: {x: two}}", nil},
		"a new order in the manifest alone":        {unchanged, reversed, nil},
		"a live change that was merged back":       {sans("[c]"), sans("[d, c]"), nil},
		"a live addition":                          {sans("[c]"), sans("[d]"), []string{"removes machine.certSANs[]: c"}},
		"a live edit":                              {"machine: {sysctls: {x: two}}", unchanged, []string{"changes machine.sysctls.x from two to one"}},
		"a live deletion":                          {"machine: {sysctls: {$patch: delete}}", unchanged, []string{"adds machine.sysctls.x: one"}},
		"a live change of order":                   {reversed, unchanged, []string{"reorders machine.certSANs"}},
		"a live edit and another in the manifest":  {"machine: {sysctls: {x: two}}", "machine: {sysctls: {x: three}}", []string{"changes machine.sysctls.x from two to three"}},
		"a live change of the token that is keyed": {"machine: {token: second.token}", unchanged, []string{"changes machine.token from (masked) to (masked) (changed)"}},
		"a live document of an unknown kind":       {"{apiVersion: v1, kind: Future}", unchanged, []string{"removes Future:apiVersion: v1"}},
	} {
		t.Run(name, func(t *testing.T) {
			config := configtest.Load(t, applied)

			undone, known := drift.Of("m", config).Undone(configtest.Patched(t, config, test.live), configtest.Patched(t, config, test.manifest))
			require.True(t, known)

			var got []string
			for _, change := range undone {
				got = append(got, change.String())
			}

			assert.Equal(t, test.want, got)
		})
	}
}

func TestABaselineIsUselessWithoutTheToken(t *testing.T) {
	config := configtest.Load(t, applied)
	stored, err := json.Marshal(drift.Of("m", config))
	require.NoError(t, err)
	assert.NotRegexp(t, `first\.token|password|certSANs`, string(stored))

	baseline, err := drift.Decode(stored)
	require.NoError(t, err)
	assert.True(t, baseline.Matches(config))
	assert.False(t, baseline.Matches(configtest.Patched(t, config, sans("[c]"))))

	other := configtest.Patched(t, config, "machine: {token: second.token}")
	_, known := baseline.Undone(other, other)
	assert.False(t, known)
}

func TestDecodeRefusesWhatItCannotRead(t *testing.T) {
	_, err := drift.Decode([]byte(`{"version": 2, "hashes": []}`))
	assert.Equal(t, drift.FormatUnknown, finding.Reason(err))

	_, err = drift.Decode([]byte("{}"))
	assert.EqualError(t, err, "it is damaged; delete it")
}
