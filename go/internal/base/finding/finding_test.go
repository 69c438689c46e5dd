package finding_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
)

func TestPolicy(t *testing.T) {
	blocker := finding.Finding{Code: "stuck", Severity: finding.Blocker, Node: "w1", Object: "shop/api"}
	warning, final := blocker, blocker
	warning.Severity, final.Final = finding.Warning, true

	for name, c := range map[string]struct {
		given  finding.Finding
		policy finding.Policy
		want   finding.Severity
	}{
		"a code accepts every object":          {blocker, finding.Policy{Accept: []string{"stuck"}}, finding.Warning},
		"an object accepts itself":             {blocker, finding.Policy{Accept: []string{"stuck:shop/api"}}, finding.Warning},
		"a node accepts what is on it":         {blocker, finding.Policy{Accept: []string{"stuck:w1"}}, finding.Warning},
		"another object accepts nothing":       {blocker, finding.Policy{Accept: []string{"stuck:shop/web", "stuck:", "other"}}, finding.Blocker},
		"what cannot work cannot be accepted":  {final, finding.Policy{Accept: []string{"stuck"}}, finding.Blocker},
		"a refused warning blocks":             {warning, finding.Policy{Refuse: []string{"stuck"}}, finding.Blocker},
		"refusal wins a tie":                   {blocker, finding.Policy{Accept: []string{"stuck"}, Refuse: []string{"stuck"}}, finding.Blocker},
		"an accepted object outranks its code": {warning, finding.Policy{Accept: []string{"stuck:shop/api"}, Refuse: []string{"stuck"}}, finding.Warning},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, c.policy.Apply([]finding.Finding{c.given})[0].Severity)
		})
	}
}

func TestRefusalListsAFewBlockersAndCountsTheRest(t *testing.T) {
	findings := []finding.Finding{{Code: "mild", Severity: finding.Warning, Message: "only a warning"}}
	require.NoError(t, finding.Refusal("Stopped.", findings))

	for i := range 10 {
		findings = append(findings, finding.Finding{Code: "stuck", Severity: finding.Blocker, Object: fmt.Sprint("pod", i), Message: "held.", Remedy: "Free it."})
	}

	err := finding.Refusal("Stopped.", append(findings, findings...))

	assert.Equal(t, finding.Code("stuck"), finding.Reason(err))
	assert.Regexp(t, `^Stopped\.\n(  pod\d: held\.\n    Free it\.\n){8}  and 2 more, listed under findings\.$`, err.Error())
}

func TestReason(t *testing.T) {
	assert.Equal(t, finding.Timeout, finding.Reason(fmt.Errorf("waiting: %w", context.DeadlineExceeded)))
	assert.Equal(t, finding.Interrupted, finding.Reason(context.Canceled))
	assert.Equal(t, finding.Unreachable, finding.Reason(finding.Failf(finding.Unreachable, "no answer: %w", context.DeadlineExceeded)))
	assert.Equal(t, finding.Unexpected, finding.Reason(assert.AnError))
}

func TestShortenKeepsLettersWhole(t *testing.T) {
	assert.Equal(t, "café", finding.Shorten("café", 5))
	assert.Equal(t, "caf...", finding.Shorten("café", 4))
}
