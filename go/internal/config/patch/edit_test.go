package patch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

func TestBetweenWritesWhatAPersonWould(t *testing.T) {
	for name, test := range map[string]struct{ before, after, want string }{
		"an item with a name is deleted by it": {
			interfaces("[{interface: a}, {interface: b}]"), interfaces("[{interface: b}]"), interfaces("[{interface: a, $patch: delete}]"),
		},
		"an emptied list is deleted":      {sans("[a]"), sans("[]"), sans("{$patch: delete}")},
		"a list in another order is said": {sans("[a, b]"), sans("[b, a]"), sans("[{$patch: replace}, b, a]")},
		"empty fields are left out": {
			"debug: true", "debug: true\n" + interfaces(`[{interface: a, routes: [{network: n, gateway: ""}], addresses: []}]`),
			interfaces("[{interface: a, routes: [{network: n}]}]"),
		},
		"the last label goes by its name": {
			"machine: {type: worker, nodeLabels: {a: b}}", "machine: {type: worker}", "machine: {nodeLabels: {a: {$patch: delete}}}",
		},
		"a section that is gone goes whole": {
			"machine: {type: worker, kubelet: {image: a}}", "machine: {type: worker}", "machine: {kubelet: {$patch: delete}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := configtest.Load(t, test.before), configtest.Load(t, test.after)
			text := configtest.Text(t, patch.Between(before, after))

			assert.YAMLEq(t, test.want, text)
			requireSame(t, after, configtest.Patched(t, before, text))
		})
	}
}

func TestSharedEditsCanGoFirstAndKeepTheOrderOfLists(t *testing.T) {
	base := configtest.Load(t, "debug: true")
	node := func(own string) *document.Config {
		return configtest.Load(t, "debug: true\nmachine: {certSANs: [first, "+own+", last], network: {interfaces: "+
			"[{interface: e0, addresses: ["+own+"]}, {interface: e1, dhcp: true}]}}")
	}

	var shared, own []patch.Edit

	for _, edit := range patch.Edits(base, node("a")) {
		if slices.ContainsFunc(patch.Edits(base, node("b")), func(other patch.Edit) bool { return other.Setting == edit.Setting }) {
			shared = append(shared, edit)
		} else {
			own = append(own, edit)
		}
	}

	first, second := configtest.Text(t, patch.Compose(shared)), configtest.Text(t, patch.Compose(own, shared...))

	assert.YAMLEq(t, "machine: {certSANs: [first], network: {interfaces: [{interface: e0}, {interface: e1, dhcp: true}]}}", first)
	requireSame(t, node("a"), configtest.Patched(t, base, first, second))
}

func TestDocumentsThatTalosTriesInOrderKeepIt(t *testing.T) {
	authorizers := func(names ...string) *document.Config {
		text := "debug: true"
		for _, name := range names {
			text += "\n---\n" + configtest.Document("KubeAuthorizerConfig", "name: "+name+", type: "+name)
		}

		return configtest.Load(t, text)
	}

	before, after := authorizers("node", "rbac"), authorizers("webhook", "node", "rbac")
	patched := configtest.Patched(t, before, configtest.Text(t, patch.Between(before, after)))

	require.Equal(t, after.IDs(), patched.IDs())
	requireSame(t, after, patched)
}
