package patch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

func FuzzAnErrorQuotesNoSecretOfTheConfig(f *testing.F) {
	const secret = "Zq8hunter2Zq8"

	for _, test := range cases {
		f.Add(test.patch)
	}

	f.Add(`[{"op":"test","path":"/machine/token","value":"x"}]`)
	f.Add(`[{"op":"add","path":"/machine/token/a","value":"x"}]`)
	f.Add(`machine: {token: {a: b}, files: [{path: /a, content: [x]}]}`)

	config := configtest.Load(f, "version: v1alpha1\nmachine: {type: worker, token: "+secret+", files: [{path: /a, content: "+secret+"}]}"+future+"x: "+secret)

	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := patch.Load(document.Source{Data: []byte(text)})
		if err != nil {
			return
		}

		if _, err := patch.Apply(config, []patch.Patch{loaded}); err != nil {
			require.NotContains(t, err.Error(), secret)
		}
	})
}
