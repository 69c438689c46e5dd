package patch_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/configpatcher"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

type object = map[string]any

// author writes random patches. Items of lists are never repeated, since that is where we differ on purpose.
type author struct {
	t     *rapid.T
	count int
}

func (a *author) pick(values ...any) any { return rapid.SampledFrom(values).Draw(a.t, "value") }

func (a *author) fresh(format string) string {
	a.count++

	return fmt.Sprintf(format, a.count)
}

func (a *author) some(fields object) object {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if rapid.Bool().Draw(a.t, "leave out "+key) {
			delete(fields, key)
		}
	}

	return fields
}

func (a *author) strings() any {
	return a.some(object{"a": a.pick("x", "", 1), "b.c/d": a.pick("z", "yes"), "e": a.pick("1.10", " x\ny\n")})
}

func with(fields object, key string, value any) object {
	fields[key] = value

	return fields
}

func (a *author) device() object {
	device := a.some(object{
		"mtu": a.pick(0, 1500, 9000), "dhcp": a.pick(true, false), "addresses": []any{a.fresh("10.0.%d.1/24")},
		"routes": []any{object{"network": a.fresh("10.%d.0.0/16")}},
		"vlans":  []any{with(a.some(object{"mtu": a.pick(1400, 1500), "addresses": []any{a.fresh("10.1.%d.1/24")}}), "vlanId", a.pick(1, 2))},
	})

	if rapid.Bool().Draw(a.t, "by selector") {
		return with(device, "deviceSelector", object{"driver": a.pick("virtio", "e1000")})
	}

	return with(device, "interface", a.pick("eth0", "eth1"))
}

func (a *author) mainDocument() object {
	return object{
		"machine": a.some(object{
			"certSANs":   a.pick([]any{}, []any{a.fresh("h%d.example"), a.fresh("h%d.example")}, nil),
			"nodeLabels": a.strings(), "sysctls": a.strings(),
			"install": a.some(object{"image": a.pick("", "r.example/i:1"), "wipe": a.pick(true, false)}),
			"files":   []any{object{"path": a.fresh("/var/%d"), "content": "x\n", "permissions": 0o644, "op": "create"}},
			"network": a.some(object{"interfaces": []any{a.device()}, "hostname": a.pick("", "a", "b")}),
			"time":    a.some(object{"bootTimeout": a.pick("90s", "2m"), "disabled": a.pick(true, false)}),
			"kubelet": a.some(object{
				"extraArgs":   a.strings(),
				"extraConfig": a.some(object{"n": a.pick(0, 1, 2), "on": a.pick(true, false), "m": a.some(object{"l": []any{a.fresh("%d-")}, "s": a.pick("", "x")})}),
			}),
		}),
		"cluster": a.some(object{
			"network":         a.some(object{"podSubnets": []any{a.fresh("10.%d.0.0/16")}, "dnsDomain": a.pick("", "x.local")}),
			"inlineManifests": []any{object{"name": a.fresh("m%d"), "contents": "kind: X\n"}},
			"apiServer": a.some(object{
				"auditPolicy": object{a.fresh("k%d"): "v"},
				"admissionControl": []any{object{
					"name": a.pick("PodSecurity", "Other"), "configuration": object{"exemptions": object{"namespaces": []any{a.fresh("n%d")}}},
				}},
			}),
		}),
	}
}

func (a *author) strategic() string {
	documents := []any{a.mainDocument()}

	if rapid.Bool().Draw(a.t, "more documents") {
		documents = append(documents,
			object{
				"apiVersion": "v1alpha1", "kind": "ExtensionServiceConfig", "name": a.pick("a", "b"), "environment": []any{a.fresh("A=%d")},
				"configFiles": []any{object{"mountPath": a.pick("/a", "/b"), "content": a.pick("x", "z")}},
			},
			object{
				"apiVersion": "v1alpha1", "kind": "NetworkRuleConfig", "name": a.pick("a", "b"),
				"portSelector": object{"ports": []any{a.pick(80, 443)}, "protocol": "tcp"}, "ingress": []any{object{"subnet": a.fresh("10.%d.0.0/16")}},
			})
	}

	return a.text(documents...)
}

func (a *author) deletion() string {
	gone := object{"$patch": "delete"}

	return a.text(a.pick(
		object{"machine": object{"nodeLabels": object{"a": gone}}},
		object{"machine": object{"kubelet": gone}},
		object{"machine": object{"kubelet": object{"extraConfig": object{"m": gone}}}},
		object{"machine": object{"network": object{"interfaces": []any{object{"interface": "eth0", "$patch": "delete"}}}}},
		object{"cluster": object{"apiServer": object{"admissionControl": []any{object{"name": "PodSecurity", "$patch": "delete"}}}}},
	))
}

func (a *author) operations() string {
	return a.text([]any{a.pick(
		object{"op": "add", "path": "/machine/certSANs/-", "value": a.fresh("h%d.example")},
		object{"op": "add", "path": "/machine/certSANs/0", "value": a.fresh("h%d.example")},
		object{"op": "add", "path": "/machine/nodeLabels/b.c~1d", "value": ""},
		object{"op": "replace", "path": "/machine/certSANs", "value": []any{a.fresh("h%d.example")}},
		object{"op": "replace", "path": "/machine/network/interfaces/0/mtu", "value": 1280},
		object{"op": "remove", "path": "/machine/sysctls/a"},
		object{"op": "copy", "from": "/machine/nodeLabels", "path": "/machine/nodeAnnotations"},
		object{"op": "move", "from": "/machine/sysctls", "path": "/machine/sysfs"},
	)})
}

func (a *author) text(documents ...any) string {
	parts := make([]string, len(documents))

	for i, part := range documents {
		encoded, err := json.Marshal(part)
		require.NoError(a.t, err)

		parts[i] = string(encoded)
	}

	return strings.Join(parts, "\n---\n")
}

func byMachinery(config, text string) (string, error) {
	loaded, err := configpatcher.LoadPatch([]byte(text))
	if err != nil {
		return "", err
	}

	output, err := configpatcher.Apply(configpatcher.WithBytes([]byte(config)), []configpatcher.Patch{loaded})
	if err != nil {
		return "", err
	}

	patched, err := output.Bytes()

	return string(patched), err
}

// asTalosReads does without our own comparison, which could hide a mistake.
func asTalosReads(t require.TestingT, text string) string {
	loaded, err := configloader.NewFromBytes([]byte(text))
	require.NoError(t, err)

	encoded, err := loaded.EncodeString(encoder.WithComments(encoder.CommentsDisabled))
	require.NoError(t, err)

	return encoded
}

func TestApplyAgreesWithMachinery(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "6902"))
	}

	compared := map[string]int{}

	rapid.Check(t, func(t *rapid.T) {
		write, config := &author{t: t}, configtest.Generated(t)
		formats := map[string]func() string{"strategic": write.strategic, "deletion": write.deletion, "operations": write.operations}

		for range 3 {
			format := rapid.SampledFrom([]string{"strategic", "operations", "deletion"}).Draw(t, "format")
			text, before := formats[format](), configtest.Load(t, config)

			theirs, err := byMachinery(config, text)
			if err != nil {
				require.NotEqual(t, "strategic", format, err)

				continue
			}

			ours := configtest.Patched(t, before, text)
			require.Equal(t, asTalosReads(t, theirs), asTalosReads(t, configtest.Text(t, ours)), text)
			requireSame(t, configtest.Load(t, theirs), ours)
			requireSame(t, ours, configtest.Patched(t, ours, text))
			requireSame(t, ours, configtest.Patched(t, before, configtest.Text(t, patch.Between(before, ours))))
			require.Equal(t, len(document.Diff(before, ours)) == 0, document.Equal(before, ours))

			config = theirs
			compared[format]++
		}
	})

	t.Log(compared)
	require.Len(t, compared, 3)
}
