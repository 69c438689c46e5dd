package credentials_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestCredentials(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Talos: "v1.12.6"})
	node := lab.Node(t, "cp1")
	lab.Fault(t, "cp1", "clock-behind", "5m")

	works := func(t *testing.T, talosconfig string, command ...string) bool {
		t.Helper()

		return lab.Run(t, "talosctl", append([]string{"--talosconfig", talosconfig, "-n", node}, command...)...).Code == 0
	}
	renewsOnce := func(t *testing.T, given args) labtest.Result {
		t.Helper()

		before, _ := os.ReadFile(given["dest"].(string))
		require.True(t, labtest.Module(t, "talos_credentials", labtest.Check(given)).OK(t).Changed)

		after, _ := os.ReadFile(given["dest"].(string))
		require.Equal(t, before, after, "check mode")
		require.True(t, labtest.Module(t, "talos_credentials", given).OK(t).Changed)
		require.True(t, works(t, given["dest"].(string), "version"))

		again := labtest.Module(t, "talos_credentials", given).OK(t)
		require.False(t, again.Changed)

		return again
	}

	t.Run("the report", func(t *testing.T) {
		report := lab.Module(t, "talos_credentials", args{"kubeconfig": lab.Kubeconfig}).OK(t)
		assert.False(t, report.Changed)
		assert.InDelta(t, 364, report.Get("days_left"), 1)

		for _, name := range []string{"talosconfig", "kubeconfig", "talos_ca", "kubernetes_ca", "etcd_ca", "aggregator_ca"} {
			assert.Contains(t, fmt.Sprint(report.Get("certificates")), "name:"+name)
		}

		lab.Module(t, "talos_credentials", args{"talosconfig": lab.TalosconfigFor("reader")}).OK(t)
		lab.Module(t, "talos_credentials", args{"talosconfig": lab.TalosconfigFor("expiring"), "refuse": []string{"certificate_expiring"}}).Fails(t, "certificate_expiring")
	})

	t.Run("chosen roles", func(t *testing.T) {
		dest := filepath.Join(t.TempDir(), "reader")
		assert.Contains(t, lab.Module(t, "talos_credentials", args{"dest": dest, "roles": "os:raeder"}).Fails(t, "invalid_argument").String(), "Did you mean os:reader?")
		require.NoFileExists(t, dest)

		assert.EqualValues(t, 1, renewsOnce(t, args{"talosconfig": lab.Talosconfig, "dest": dest, "roles": "os:reader", "ttl": "48h"}).Get("days_left"))
		assert.False(t, works(t, dest, "get", "machineconfig"))
	})

	t.Run("a file renews itself, and keeps its other contexts", func(t *testing.T) {
		other := "contexts:\n    other:\n        endpoints:\n            - other.invalid\n"
		dest := write(t, filepath.Join(t.TempDir(), "config"), strings.Replace(read(t, lab.TalosconfigFor("expiring")), "contexts:\n", other, 1))
		result := renewsOnce(t, args{"talosconfig": dest, "dest": dest, "kubeconfig_dest": dest + ".kube"})

		assert.Empty(t, result.Codes())
		assert.Contains(t, read(t, dest), "other.invalid")
		lab.Kubectl(t, "--kubeconfig", dest+".kube", "get", "nodes")
		lab.Module(t, "talos_credentials", args{"dest": dest, "context_name": "other"}).Fails(t, "talosconfig_conflict")
	})

	t.Run("an expired one is renewed from the bundle", func(t *testing.T) {
		dir := t.TempDir()
		dest := write(t, filepath.Join(dir, "config"), read(t, lab.TalosconfigFor("expired")))
		assert.Contains(t, labtest.Module(t, "talos_info", args{"talosconfig": dest}).Fails(t, "credentials").String(), "talos_credentials")

		foreign := filepath.Join(dir, "foreign.yaml")
		labtest.Module(t, "talos_secrets", args{"dest": foreign, "encryption": "plain"}).OK(t)
		labtest.Module(t, "talos_credentials", args{"talosconfig": dest, "dest": dest, "secrets": foreign}).Fails(t, "credentials")
		require.Equal(t, read(t, lab.TalosconfigFor("expired")), read(t, dest))

		bundle := filepath.Join(dir, "secrets.yaml")
		lab.Module(t, "talos_secrets", args{"dest": bundle, "recover": true, "encryption": "plain"}).OK(t)
		requireNoKey(t, read(t, bundle), renewsOnce(t, args{"talosconfig": dest, "dest": dest, "secrets": bundle}).String())
	})

	t.Run("the lab's clock is behind", func(t *testing.T) {
		dir := t.TempDir()
		lab.Module(t, "talos_secrets", args{"dest": dir + "/secrets.yaml", "recover": true, "encryption": "plain"}).OK(t)
		lab.Talosctl(t, "gen", "config", "lab", "https://"+node+":6443", "--with-secrets", dir+"/secrets.yaml", "-t", "talosconfig", "-o", dir+"/config")
		assert.False(t, works(t, dir+"/config", "-e", node, "version"), "talosctl's own certificate starts too late for it")
	})
}
