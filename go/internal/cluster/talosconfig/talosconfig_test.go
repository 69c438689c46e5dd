package talosconfig_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster/talosconfig"
	"daytwo.talos/internal/config/secrets"
)

func TestWhenACertificateIsDue(t *testing.T) {
	const day = 24 * time.Hour

	own, err := secrets.StandIn()
	require.NoError(t, err)

	other, err := secrets.StandIn()
	require.NoError(t, err)

	for name, c := range map[string]struct {
		issuer    *secrets.Bundle
		left, ttl time.Duration
		roles     []string
		due       bool
	}{
		"far from its end":            {own, 100 * day, 365 * day, nil, false},
		"near its end":                {own, 20 * day, 365 * day, nil, true},
		"expired":                     {own, -time.Minute, 365 * day, nil, true},
		"short, and just issued":      {own, 2 * day, 2 * day, nil, false},
		"short, and past half":        {own, day / 2, 2 * day, nil, true},
		"of other roles":              {own, 100 * day, 365 * day, []string{"os:operator"}, true},
		"of the CA before a rotation": {other, 100 * day, 365 * day, nil, true},
	} {
		existing, err := c.issuer.Issue(secrets.Client{Name: "mine", Endpoints: []string{"127.0.0.1"}, Roles: []string{"os:reader"}, TTL: c.left})
		require.NoError(t, err)

		file, err := talosconfig.Open(existing, talosconfig.Wanted{
			ClusterName: "lab", Endpoints: []string{"127.0.0.1:50000"}, Authorities: own.Certs.OS.Crt, Roles: c.roles, TTL: c.ttl, RenewBefore: 30 * day, Now: time.Now(),
		})
		require.NoError(t, err)
		assert.Equal(t, c.due, file.Due, name)
		assert.Equal(t, "mine", file.Name, name)

		if c.roles == nil {
			assert.Equal(t, []string{"os:reader"}, file.Roles, "a renewal never raises the roles")
		}
	}
}

func TestAFileThatWouldLoseSomethingIsRefused(t *testing.T) {
	for _, text := range []string{"apiVersion: v1\nkind: Config\n", "contexts: {a: {newSetting: 1}}\n", "{"} {
		_, err := talosconfig.Open([]byte(text), talosconfig.Wanted{})
		assert.ErrorContains(t, err, "left as it is", text)
	}
}
