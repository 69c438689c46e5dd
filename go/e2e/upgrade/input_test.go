package upgrade_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func checkInput(t *testing.T, s *site) {
	t.Helper()

	s.step(t, "a node is found by every form of its address, and once", func(t *testing.T) {
		w1, w3 := s.Node(t, "w1"), s.Node(t, "w3")

		for nodes, want := range map[string][]any{
			w1: {"w1"}, w1 + ":50000": {"w1"}, "w1": {"w1"}, "::1": {"w3"}, "[::1]:50000": {"w3"},
			w1 + ", w2": {"w1", "w2"}, w3 + ",::1,w3": {"w3"},
		} {
			var found []any

			result := s.Module(t, "talos_info", args{"nodes": nodes}).OK(t)
			for _, node := range result.Get("nodes").([]any) {
				found = append(found, node.(map[string]any)["name"])
			}

			assert.Equal(t, want, found, nodes)
			assert.Equal(t, true, result.Get("nodes.0.reachable"), nodes)
		}
	})

	s.step(t, "a worker, an IPv6 address or a URL serves as the endpoint", func(t *testing.T) {
		for _, endpoint := range []string{s.Node(t, "w1"), "[::1]:50000", "https://" + s.Node(t, "cp1") + ":50000"} {
			assert.Equal(t, "4 of 4 nodes answered.", s.Module(t, "talos_info", args{"endpoints": endpoint}).OK(t).Msg, endpoint)
		}
	})

	s.step(t, "a form that cannot work fails at once, naming the option", func(t *testing.T) {
		for option, bad := range map[string]any{"nodes": s.Node(t, "w1") + ":50001", "endpoints": "127.0.0.256", "version": 1.1, "batch_size": "0%"} {
			request := args{"nodes": "w1", "version": "v1.9.6"}
			request[option] = bad

			assert.Contains(t, s.Module(t, "talos_upgrade", request).Fails(t, "invalid_argument").Msg, option)
		}

		assert.Contains(t, s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": 1.1}).Msg, "Quote it")
		assert.Contains(t, s.Module(t, "talos_reboot_plan", args{"skip": "w11"}).Fails(t, "invalid_argument").Msg, `"w11" is not a node`)
		assert.Contains(t, s.Module(t, "talos_reboot_plan", args{"nodes": []args{{"name": "w1", "ip": s.Node(t, "w2")}}}).
			Fails(t, "invalid_argument").Msg, "is the address of w2")
		s.requireUntouched(t)
	})

	s.step(t, "bad credentials are named, not waited for, and create no file", func(t *testing.T) {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "empty"), nil, 0o600))

		for cause, request := range map[string]args{
			"does not exist":          {"talosconfig": filepath.Join(folder, "missing")},
			"is empty":                {"talosconfig": filepath.Join(folder, "empty")},
			"expired on":              {"talosconfig": s.TalosconfigFor("expired")},
			"another cluster's":       {"talosconfig": s.TalosconfigFor("foreign")},
			`no context "nope"`:       {"context": "nope"},
			"needs the role os:admin": {"talosconfig": s.TalosconfigFor("operator")},
		} {
			// Were it retried as a rebooting node is, it would outlast the harness's patience.
			request["nodes"], request["version"], request["connect_timeout"] = "w1", "v1.9.6", time.Hour.String()

			assert.Contains(t, s.Module(t, "talos_upgrade", request).Fails(t, "credentials").Msg, cause)
		}

		assert.NoFileExists(t, filepath.Join(folder, "missing"))
		s.requireUntouched(t)
	})

	s.step(t, "a reader can describe the cluster", func(t *testing.T) {
		result := s.Module(t, "talos_info", args{"talosconfig": s.TalosconfigFor("reader")}).OK(t)

		assert.Equal(t, "4 of 4 nodes answered.", result.Msg)
		assert.Equal(t, "v1.9.0", result.Get("nodes.0.version"))
		assert.Len(t, result.Get("nodes.0.etcd_member"), 16)
		assert.Equal(t, result.Get("nodes.0.etcd_member"), result.Get("nodes.0.member_id"))
	})
}
