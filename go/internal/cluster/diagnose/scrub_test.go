package diagnose_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
)

func written(lines int, chunks ...string) *diagnose.Writer {
	writer := diagnose.NewWriter(lines)
	for _, chunk := range chunks {
		_, _ = writer.Write([]byte(chunk))
	}

	return writer
}

func TestScrubHidesWhatHasTheShapeOfASecret(t *testing.T) {
	for _, text := range []string{
		"password: marker", `{"password":"a marker b"}`, `msg="{\"token\":\"marker\"}"`, "TS_AUTHKEY=marker", "privateKey: marker",
		"siderolink.api=https://omni.example?jointoken=marker&x=1", "https://user:marker@registry.example/v2",
		"Authorization: Bearer marker.0123456789", "joined with marker.0123456789abcdef",
		"MINIO_SECRET_KEY=marker", "passwd=marker", "cloudflared tunnel run --token marker", `args: ["--auth-key", "marker"]`,
		"rejected eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.marker-_",
		"-----BEGIN EC PRIVATE KEY-----\nmarker\n-----END EC PRIVATE KEY-----",
	} {
		assert.NotContains(t, diagnose.Scrub(text), "marker", text)
	}
}

func TestScrubLeavesOrdinaryLinesAlone(t *testing.T) {
	for _, text := range []string{
		"pulling factory.talos.dev/installer/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba:v1.9.6",
		"mounting /var/lib/kubelet/plugins/kubernetes/volumeDevices/publish/staging/pvc",
		"kubelet --token-auth-file /etc/tokens", "flag --token --help", "the token has expired",
		"dial https://192.0.2.1:6443/api/v1/nodes: connection refused",
	} {
		assert.Equal(t, text, diagnose.Scrub(text))
	}
}

func TestNoKeyOfAGeneratedConfigSurvivesInALog(t *testing.T) {
	text := configtest.Generated(t)
	writer := written(diagnose.MostLines, text)
	shown := strings.Join(writer.Tail().Lines, "\n")

	assert.True(t, writer.MachineConfig())

	for _, path := range []string{
		"machine.token", "machine.ca.key", "cluster.token", "cluster.secret", "cluster.secretboxEncryptionSecret",
		"cluster.ca.key", "cluster.aggregatorCA.key", "cluster.serviceAccount.key", "cluster.etcd.ca.key",
	} {
		secret := configtest.Load(t, text).Get(document.V1Alpha1, path)
		require.NotEmpty(t, secret, path)
		assert.NotContains(t, shown, secret[len(secret)-20:], path)

		if pem, err := base64.StdEncoding.DecodeString(secret); err == nil && strings.HasPrefix(string(pem), "-----") {
			lines := strings.Split(strings.TrimSpace(string(pem)), "\n")
			assert.NotContains(t, strings.Join(written(2, string(pem)).Tail().Lines, ""), lines[len(lines)-2], "the end of the decoded "+path)
		}
	}
}

func TestTail(t *testing.T) {
	t.Run("keeps the last lines, however the chunks fall", func(t *testing.T) {
		assert.Equal(t, diagnose.Tail{Lines: []string{"two", "three"}, Truncated: true}, written(2, "one\nt", "wo\r\nthr", "ee").Tail())
	})

	t.Run("is bounded in the length of a line and of the whole", func(t *testing.T) {
		tail := written(diagnose.MostLines, strings.Repeat(strings.Repeat("a ", 50_000)+"\n", 200)).Tail()

		assert.True(t, tail.Truncated)
		assert.Less(t, len(tail.Lines[0]), 2100)
	})

	t.Run("knows a machine config by a line that it does not keep", func(t *testing.T) {
		assert.True(t, written(1, "version: v1alpha1\nmachine:\n  type: worker\n").MachineConfig())
		assert.False(t, written(1, "apiVersion: kubelet.config.k8s.io/v1beta1\n").MachineConfig())
	})

	t.Run("knows what is not text", func(t *testing.T) {
		assert.True(t, written(1, "a\x00b\n").Binary())
		assert.False(t, written(1, "größe\n").Binary())
	})
}

func TestFoldersOfKeysAreKnownByAnyPath(t *testing.T) {
	assert.True(t, diagnose.HoldsKeys("/proc/1/root/system/secrets/etcd/../kubernetes/x"))
	assert.True(t, diagnose.HoldsKeys("/var/lib/kubelet/pods/1/volumes/kubernetes.io~secret/db/password"))
	assert.True(t, diagnose.HoldsKeys("/var/lib/kubelet/pods/1/volumes/kubernetes.io~projected/api/token"))
	assert.False(t, diagnose.HoldsKeys("/system/statement"))
}

func TestOnlyServicesInTroubleAreFailing(t *testing.T) {
	events := &machine.ServiceEvents{Events: []*machine.ServiceEvent{{Msg: "started"}, {Msg: "waiting for cri"}}}

	assert.Equal(t, []diagnose.Service{{Name: "etcd", State: "Running", Message: "no quorum"}, {Name: "kubelet", State: "Waiting", Message: "waiting for cri"}},
		diagnose.Failing([]*machine.ServiceInfo{
			{Id: "apid", State: "Running", Health: &machine.ServiceHealth{Healthy: true}},
			{Id: "dashboard", State: "Running", Health: &machine.ServiceHealth{Unknown: true}},
			{Id: "ext-once", State: "Finished"},
			{Id: "etcd", State: "Running", Health: &machine.ServiceHealth{LastMessage: "no quorum"}, Events: events},
			{Id: "kubelet", State: "Waiting", Events: events},
		}))
}

func FuzzTail(f *testing.F) {
	f.Add("token: x\n", "\xff", 3)
	f.Add("-----BEGIN PRIVATE KEY-----", "-----END", 1)

	f.Fuzz(func(t *testing.T, before, after string, lines int) {
		const secret = "abcdef.0123456789abcdef"

		most := lines&7 + 1
		tail := written(most, before, fmt.Sprintf("\n%s\n", secret), after).Tail()

		require.LessOrEqual(t, len(tail.Lines), most)

		for _, line := range tail.Lines {
			require.NotEqual(t, secret, line)
			require.True(t, utf8.ValidString(line))
		}
	})
}
