package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/address"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]struct{ node, endpoint string }{
		"192.0.2.1":                {"192.0.2.1", "192.0.2.1:50000"},
		" 192.0.2.1:50000":         {"192.0.2.1", "192.0.2.1:50000"},
		"192.0.2.1:443":            {"", "192.0.2.1:443"},
		"2001:DB8:0::1":            {"2001:db8::1", "[2001:db8::1]:50000"},
		"[::1]":                    {"::1", "[::1]:50000"},
		"[::1]:50000":              {"::1", "[::1]:50000"},
		"w1.example":               {"w1.example", "w1.example:50000"},
		"https://omni.example":     {"", "omni.example:443"},
		"https://omni.example:81/": {"", "omni.example:81"},
		"":                         {},
		"192.0.2.256":              {},
		"192.0.2.0/24":             {},
		"w1 w2":                    {},
		"w1:":                      {},
		"w1:70000":                 {},
	} {
		t.Run(text, func(t *testing.T) {
			node, err := address.ParseNode(text)
			require.Equal(t, want.node == "", err != nil, err)
			assert.Equal(t, want.node, node)

			endpoint, err := address.ParseEndpoint(text)
			require.Equal(t, want.endpoint == "", err != nil, err)
			assert.Equal(t, want.endpoint, endpoint)
		})
	}
}
