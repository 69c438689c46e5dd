package support

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/document"
)

func masked(t require.TestingT, secrets []string, text string, chunk int) string {
	var out strings.Builder

	writer := &maskingWriter{masks: newMasks(secrets), out: &out}

	for part := range slices.Chunk([]byte(text), chunk) {
		_, err := writer.Write(part)
		require.NoError(t, err)
	}

	require.NoError(t, writer.flush())

	return out.String()
}

func TestASecretIsMaskedHoweverItIsCutOrEncoded(t *testing.T) {
	const secret = "correct-horse"

	for before := range 6 {
		for _, chunk := range []int{1, 7, 1000} {
			line := strings.Repeat("x", before) + secret + " and more"
			assert.Equal(t, strings.Replace(line, secret, document.Mask, 1)+"\n", masked(t, []string{secret}, line+"\n", chunk))

			encoded := base64.StdEncoding.EncodeToString([]byte(line))
			got := masked(t, []string{secret}, encoded, chunk)
			assert.GreaterOrEqual(t, len(encoded)-len(strings.Replace(got, document.Mask, "", 1)), 16, "the secret's own characters are gone from %s", got)
		}
	}

	long := strings.Repeat("x ", longestLine/2+3) + strings.Repeat(secret+" ", 1000)
	assert.Equal(t, strings.ReplaceAll(long, secret, document.Mask), masked(t, []string{secret}, long, 5))
}

func TestWhatNoConfigHas(t *testing.T) {
	for text, want := range map[string]string{
		"ready: true\n":                    "ready: true\n",
		"login password=hunter2 failed\n":  "login password=******** failed\n",
		"https://me:hunter2@example.com\n": "https://me:********@example.com\n",
	} {
		assert.Equal(t, want, masked(t, []string{"true"}, text, 4))
	}

	got := masked(t, nil, "-----BEGIN EC PRIVATE KEY-----\naaaabbbbccccddddeeee\nQQ==\nthe log goes on\n", 4)
	assert.NotRegexp(t, "aaaa|QQ", got)
	assert.Contains(t, got, "the log goes on")
}

func TestANodesNamesStayInItsFolder(t *testing.T) {
	assert.Equal(t, []string{"_", ".._.._etc", "a_b"}, []string{safeName(".."), safeName("../../etc"), safeName(`a\b`)})
}
