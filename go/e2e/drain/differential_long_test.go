//go:build long

package drain_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestForecastAgreesWithTheSchedulerAtLength(t *testing.T) {
	score := compare(t, 100, 60)
	require.GreaterOrEqual(t, score.placements, 500)
	require.GreaterOrEqual(t, score.agreement(), 0.99)
}
