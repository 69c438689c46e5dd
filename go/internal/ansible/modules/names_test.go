package modules_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible/modules"
)

func TestOneThingHasOneNameInEveryModule(t *testing.T) {
	// A module with an option on the left must also know it by the name on the right.
	common := map[string]string{"nodes": "node", "name": "node", "id": "member_id", "exclude": "skip", "from_version": "from"}

	for name, module := range modules.All() {
		var names []string
		for _, option := range module.Options() {
			names = append(append(names, option.Name), option.Aliases...)

			if want, ok := common[option.Name]; ok {
				assert.Contains(t, option.Aliases, want, "%s: %s", name, option.Name)
			}

			assert.NotEqual(t, reflect.TypeFor[time.Time](), option.Type, "%s: %s must be an instant", name, option.Name)
		}

		if module.Group() != "" {
			assert.Subset(t, names, []string{"talosconfig", "talos_context", "endpoints", "kubeconfig", "kube_context", "connect_timeout"}, name)
		}
	}
}

func TestTimesAreReadAsAnsiblePrintsThem(t *testing.T) {
	_, err := modules.All()["roll_report"].Decode(map[string]any{"operation": "upgrade", "started": "2030-01-31 22:00:00+00:00"})
	require.NoError(t, err)

	_, err = modules.All()["talos_health"].Decode(map[string]any{"since": "2030-01-31 22:00:00"})
	assert.ErrorContains(t, err, "is not a time with its zone")
}

func TestThePlanOfAClusterUpgradeTakesTheUpgradeAPI(t *testing.T) {
	decode := func(api string) error {
		_, err := modules.All()["talos_upgrade_cluster_plan"].Decode(map[string]any{
			"talos_version": "v1.14.0", "kubernetes_version": "v1.36.0", "talos": map[string]any{"api": api},
		})

		return err
	}

	require.NoError(t, decode("lifecycle"))
	assert.ErrorContains(t, decode("other"), "lifecycle")
}
