package etcd

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

func TestOnlyARefusalThatMayPassIsTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		guard, send error
		guards      int
		fails       bool
	}{
		"etcd is not ready for it":   {nil, errors.New("etcdserver: unhealthy cluster"), 3, true},
		"the role is too weak":       {nil, finding.Failf(finding.Credentials, "not authorized"), 1, true},
		"the node has no etcd":       {nil, status.Error(codes.Unimplemented, "only on control plane nodes"), 1, true},
		"quorum forbids it":          {finding.Failf(QuorumAtRisk, "too few voters"), nil, 1, true},
		"someone else has done that": {errDone, nil, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				guards := 0

				gaveUp, err := repeat(t.Context(), talos.GuardedWrite{
					Guard: func(context.Context) error {
						guards++

						return c.guard
					},
					Send: func(context.Context) error { return c.send },
				}, 3)

				assert.Equal(t, c.guards, guards)
				assert.Equal(t, c.fails, err != nil)
				assert.Equal(t, c.guards == 3, gaveUp)
			})
		})
	}
}
