package operation_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/client/kube/kubetest"
	"daytwo.talos/internal/maintenance/operation"
)

func TestAStoreNeverActsOnAVersionThatHasBeenReplaced(t *testing.T) {
	add := func(node string) func(*operation.Record) error {
		return func(record *operation.Record) error {
			record.Disruptions = append(record.Disruptions, operation.Disruption{Node: node})

			return nil
		}
	}

	for name, c := range map[string]struct {
		change func(*operation.Record) error
		want   int
	}{
		"a write":                         {add("w3"), 3},
		"a change that seems to be empty": {func(record *operation.Record) error { record.ClearDisruption("w2"); return nil }, 1},
		"a refusal": {func(record *operation.Record) error {
			if _, found := record.Disruption("w2"); !found {
				return errors.New("w2 is missing")
			}

			return nil
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			client := (&kubetest.Server{}).Client()
			store := operation.NewStore(client)

			_, err := store.Update(t.Context(), add("w1"))
			require.NoError(t, err)

			_, err = operation.Update(t.Context(), client, add("w2"))
			require.NoError(t, err)

			_, err = store.Update(t.Context(), c.change)
			require.NoError(t, err)

			record, err := operation.Read(t.Context(), client)
			require.NoError(t, err)
			assert.Len(t, record.Disruptions, c.want)
		})
	}
}
