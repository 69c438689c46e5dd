package config_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/labtest"
)

func TestAConfigWithoutTheKeyOfStoredSecretsIsRefusedInEveryMode(t *testing.T) {
	n := use(t, "cp1")
	dropped := writeFile(t, regexp.MustCompile(`(?m)^ *secretboxEncryptionSecret:.*\n`).ReplaceAllString(readFile(t, n.original), ""))

	for _, mode := range []string{"auto", "no_reboot", "reboot", "staged", "try"} {
		assert.Contains(t, n.config(args{"src": dropped, "mode": mode}).Fails(t, "identity_change").Msg, "could no longer be read")
	}

	n.config(args{"patches": "cluster: {secretboxEncryptionSecret: {$patch: delete}}"}).Fails(t, "identity_change")
	labtest.Module(t, "talos_config_validate", args{"src": dropped, "previous": n.original, "platform": "cloud"}).Fails(t, "identity_change")
	assert.Zero(t, n.applies())
}

func TestANodeIsNotRenamedByAccident(t *testing.T) {
	n := use(t, "w1")
	named := func(name string) string { return "machine: {network: {hostname: " + name + "}}" }

	n.config(args{"patches": named("w9")}).Fails(t, "node_renamed")
	n.config(args{"src": n.original, "patches": named("w2"), "accept": []string{"config_wrong_node", "node_renamed"}}).Fails(t, "config_wrong_node")
	assert.Zero(t, n.applies())

	assert.True(t, n.changes(args{"src": n.original, "patches": named("w1")}))
	n.config(args{"src": n.original}).Fails(t, "node_renamed")
}

func TestWhatTakesEffectLaterIsSaidNow(t *testing.T) {
	n := use(t, "cp1")

	const (
		etcdFlag = "cluster: {etcd: {extraArgs: {heartbeat-interval: '200'}}}"
		badFile  = "machine: {files: [{op: create, path: /etc/motd, content: a, permissions: 0o644}]}"
	)

	n.config(args{"patches": etcdFlag, "mode": "no_reboot"}).Fails(t, "reboot_required")
	n.config(args{"patches": badFile, "mode": "staged"}).Fails(t, "config_unusable")
	labtest.Module(t, "talos_config_validate", args{"src": n.original, "patches": badFile, "platform": "cloud"}).Fails(t, "config_unusable")

	moved := n.config(labtest.Check(args{"patches": "cluster: {controlPlane: {endpoint: 'https://api.example:6443'}}", "refuse": "endpoint_change"}))
	assert.Contains(t, moved.Fails(t, "endpoint_change").Msg, "also the issuer of service account tokens")
	assert.Zero(t, n.applies())
}

func TestAFirstConfigSucceedsOnlyOnceTheNodeRunsFromItsDisk(t *testing.T) {
	n := use(t, "w3")
	n.Replace(t, n.name, "--maintenance")
	first := args{"nodes": n.ip, "src": n.original, "maintenance": true, "cert_fingerprints": n.fingerprint(), "reboot_timeout": "2m"}

	n.fault("install-fails")
	n.config(first).Fails(t, "install_failed")
	n.ClearFault(t, n.name, "install-fails")

	n.Replace(t, n.name, "--maintenance")
	first["cert_fingerprints"] = n.fingerprint()
	boots := n.reboots()

	assert.True(t, n.changes(first))
	assert.Equal(t, boots+1, n.reboots())
	n.WaitReady(t)
}
