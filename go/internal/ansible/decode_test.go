package ansible_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
)

func TestArgumentsAreCoerced(t *testing.T) {
	t.Setenv("HOME", "/home/ops")

	nodes := func(names ...string) func(*options) { return func(o *options) { o.Nodes = names } }

	for name, test := range map[string]struct {
		arguments string
		want      func(*options)
	}{
		"null and empty text are unset":     {`{"nodes": null, "mode": "", "drain": "", "surge": null, "version": "", "delete_options": ""}`, func(*options) {}},
		"Ansible's own keys are ignored":    {`{"_ansible_something_new": 1}`, func(*options) {}},
		"an alias is the option":            {`{"node": "a", "nodes": null}`, nodes("a")},
		"text is split at commas":           {`{"nodes": "a, b,"}`, nodes("a", "b")},
		"a list may be JSON text":           {`{"nodes": "[\"a\", \"b\"]"}`, nodes("a", "b")},
		"a list may be Python text":         {`{"nodes": "['a', \"it's\", 'x\\ny', 'None']"}`, nodes("a", "it's", "x\ny", "None")},
		"a list may have lost its quotes":   {`{"nodes": "[a,b]"}`, nodes("a", "b")},
		"IPv6 brackets are not a list":      {`{"nodes": "[::1]:50000,[::2]"}`, nodes("[::1]:50000", "[::2]")},
		"an item keeps its commas":          {`{"nodes": ["a,b"]}`, nodes("a,b")},
		"booleans are Ansible's":            {`{"drain": "No", "surge": 0}`, func(o *options) { o.Drain, o.Surge = false, new(false) }},
		"a bare duration is seconds":        {`{"timeout": 1.5}`, func(o *options) { o.Timeout = 1500 * time.Millisecond }},
		"seconds may be text":               {`{"timeout": "90"}`, func(o *options) { o.Timeout = 90 * time.Second }},
		"a duration may have units":         {`{"timeout": "1h10m"}`, func(o *options) { o.Timeout = 70 * time.Minute }},
		"a 64-bit number stays whole":       {`{"id": 18446744073709551615}`, func(o *options) { o.ID = math.MaxUint64 }},
		"a fraction may be text":            {`{"ratio": "0.5"}`, func(o *options) { o.Ratio = 0.5 }},
		"a whole number may stand for text": {`{"owner": 42}`, func(o *options) { o.Owner = "42" }},
		"a type parses itself":              {`{"version": "v1.9.6"}`, func(o *options) { o.Version.Text = "1.9.6" }},
		"a path's tilde is the home folder": {`{"talosconfig": "~/my config"}`, func(o *options) { o.Talosconfig = "/home/ops/my config" }},
		"content may have become a mapping": {`{"talosconfig_content": {"a": 1}}`, func(o *options) { o.Content = `{"a":1}` }},
		"any value passes untouched":        {`{"value": ["a,b", "[1]", 1, 1.5, "", null]}`, func(o *options) { o.Value = []any{"a,b", "[1]", int64(1), 1.5, "", nil} }},
		"a lone document is a list of one":  {`{"patches": "a: [1, 2]"}`, func(o *options) { o.Patches = []any{"a: [1, 2]"} }},
		"a lone mapping is a list of one":   {`{"gates": {"name": "a"}}`, func(o *options) { o.Gates = []gate{{Name: "a"}} }},
		"a map may be pairs":                {`{"labels": "a=1,b=x"}`, func(o *options) { o.Labels = map[string]string{"a": "1", "b": "x"} }},
		"a struct may be Python text":       {`{"delete_options": "{'force': True, 'retries': None}"}`, func(o *options) { o.Delete.Force = true }},
		"a fallback fills a gap":            {`{"_daytwo_fallbacks": {"node": "a", "unheard_of": 1}}`, nodes("a")},
		"a fallback yields to an alias":     {`{"node": "b", "_daytwo_fallbacks": {"nodes": "a"}}`, nodes("b")},
	} {
		t.Run(name, func(t *testing.T) {
			want := options{Mode: "default", Drain: true, Timeout: 30 * time.Minute, Delete: deleteOptions{Retries: 3}}
			test.want(&want)
			assert.Equal(t, want, decode(t, test.arguments))
		})
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"ndoes": "a"}`:                      "option ndoes is unknown. Did you mean nodes?",
		`{"zzzzzz": 1}`:                       "option zzzzzz is unknown. Known: accept, delete_options,",
		`{"delete_options": {"froce": 1}}`:    "option delete_options.froce is unknown. Did you mean force?",
		`{"node": "a", "nodes": "b"}`:         "option nodes is given twice, as nodes and as node",
		`{"nodes": ["a", ""]}`:                "option nodes[1] is empty",
		`{"nodes": " , "}`:                    "option nodes[0] is empty",
		`{"nodes": [{"ip": "a"}]}`:            "option nodes[0] must be text, not a dictionary",
		`{"gates": [{}]}`:                     "option gates[0].name is required",
		`{"mode": "hard"}`:                    `option mode must be one of default, powercycle, not "hard"`,
		`{"drain": "maybe"}`:                  `option drain must be true or false, not "maybe"`,
		`{"id": -1}`:                          "option id must be a whole number, zero or more, not -1",
		`{"ratio": "NaN"}`:                    "option ratio must be a number",
		`{"pin": "x1"}`:                       "option pin must be a whole number, not the text that was given",
		`{"timeout": "soon"}`:                 "option timeout must be seconds, or a duration",
		`{"timeout": -5}`:                     "option timeout must be seconds, or a duration",
		`{"timeout": 0}`:                      "option timeout must be longer than zero",
		`{"version": 1.1}`:                    "option version must be text, but YAML made a float of it (1.1), which loses digits: 1.10 becomes 1.1. Quote it",
		`{"owner": 2.0}`:                      "YAML made a float",
		`{"version": "new"}`:                  "option version is not valid: a release is written as 1.9.6",
		`{"labels": [1]}`:                     "option labels must be a dictionary, not a list",
		`{"talosconfig": "context: a\nb: c"}`: "option talosconfig must be the path of a file, and this looks like a file's content",
		`{"accept": "test_bloker"}`:           `option accept names "test_bloker", which is not a finding code. Did you mean test_blocker?`,
		`{"refuse": ["test_blocker:"]}`:       "with no object after the colon",
		`{"drain": 2, "mode": 3}`:             "did nothing:\n  option mode must be one of default, powercycle, not 3\n  option drain must be",
		`{"_ansible_check_mode": "yes"}`:      "_ansible_check_mode must be a bool",
		`{"_daytwo_module": "talos_tset"}`:    `there is no module named "talos_tset". Did you mean talos_test?`,
		`["nodes"]`:                           "not one JSON object",
		`{} {}`:                               "not one JSON object",
		`null`:                                "not one JSON object",
	} {
		t.Run(arguments, func(t *testing.T) {
			out := runner(func(context.Context, *ansible.Call, *options, *result) error {
				t.Error("the module ran")

				return nil
			}).Run(t.Context(), []byte(arguments))

			assert.Equal(t, "invalid_argument", out["reason"])
			assert.Contains(t, out["msg"], want)
		})
	}
}

func TestRequiredListMayNotBeEmpty(t *testing.T) {
	type required struct {
		Nodes []string `option:"nodes" required:"true"`
	}

	module := ansible.Module[required, result]{Name: "talos_test"}.Definition()

	for _, arguments := range []map[string]any{nil, {"nodes": ""}, {"nodes": []any{}}, {"nodes": "[]"}} {
		_, err := module.Decode(arguments)
		require.ErrorContains(t, err, "option nodes is required", "%v", arguments)
	}
}

func TestCallTellsWhatWasGiven(t *testing.T) {
	given := map[string]bool{}

	runner(func(_ context.Context, call *ansible.Call, _ *options, _ *result) error {
		for _, name := range []string{"nodes", "drain", "mode", "owner", "delete_options.force", "delete_options.retries"} {
			given[name] = call.Given(name)
		}

		return nil
	}).Run(t.Context(), []byte(`{"node": "a", "drain": true, "owner": "", "delete_options": {"force": false}}`))

	assert.Equal(t, map[string]bool{
		"nodes": true, "drain": true, "mode": false, "owner": false, "delete_options.force": true, "delete_options.retries": false,
	}, given)
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"a,b", "['a', None]", `{'a': '\x`, "[[", "a=1", "1e999", "~nobody-at-all/x"} {
		f.Add(seed)
	}

	const secret = "s3cr3t-0f-the-fuzzer"

	f.Fuzz(func(t *testing.T, text string) {
		for _, option := range []string{"nodes", "patches", "labels", "delete_options", "gates", "timeout", "id", "accept", "talosconfig", text} {
			for _, input := range []string{text, toJSON(t, map[string]string{option: text + secret, "talosconfig_content": secret})} {
				out := toJSON(t, runner(idle).Run(t.Context(), []byte(input)))
				require.NotContains(t, out, "This is a bug")

				if input != text {
					require.NotContains(t, out, secret)
				}
			}
		}
	})
}
