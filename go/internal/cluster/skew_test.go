package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
)

func TestSkew(t *testing.T) {
	for name, c := range map[string]struct{ versions, want []string }{
		"no node, no skew":              {},
		"one version is no skew":        {versions: []string{"1.10.9", "1.10.9"}},
		"a node that lags is named":     {[]string{"1.10.9", "1.8.3", "1.10.9"}, []string{"n1"}},
		"so is one that is ahead":       {[]string{"1.10.9", "1.11.6", "1.10.9"}, []string{"n1"}},
		"in a tie the older is the odd": {[]string{"1.8.3", "1.10.9"}, []string{"n0"}},
	} {
		t.Run(name, func(t *testing.T) {
			versions := map[string]version.Version{}
			for i, text := range c.versions {
				versions[fmt.Sprint("n", i)] = version.MustParse(text)
			}

			var named []string
			for _, found := range cluster.Skew(versions) {
				named = append(named, found.Node)
			}

			assert.Equal(t, c.want, named)
		})
	}
}
