package image

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestOnlyAPassingFailureOfAPullIsRetried(t *testing.T) {
	hiccup := status.Error(codes.Unknown, "unexpected status: 503 Service Unavailable")

	for name, c := range map[string]struct {
		failure            error
		failures, attempts int
	}{
		"one hiccup is passed over":       {hiccup, 1, 2},
		"a registry that stays down ends": {hiccup, 9, 4},
		"a missing image ends at once":    {status.Error(codes.NotFound, "error pulling image"), 9, 1},
		"so does a refusal":               {status.Error(codes.Unknown, "401 Unauthorized"), 9, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attempts := 0

				err := retryPull(t.Context(), func() error {
					if attempts++; attempts > c.failures {
						return nil
					}

					return c.failure
				})

				assert.Equal(t, c.attempts, attempts)
				assert.Equal(t, attempts > c.failures, err == nil)
			})
		})
	}
}
