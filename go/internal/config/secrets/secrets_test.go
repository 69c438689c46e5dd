package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/siderolabs/crypto/x509"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/secrets"
)

func saved(t *testing.T) (*secrets.Bundle, string) {
	t.Helper()

	bundle, err := secrets.StandIn()
	require.NoError(t, err)

	text, err := bundle.Encode()
	require.NoError(t, err)

	return bundle, string(text)
}

func TestTheTerraformProvidersSecretsAreReadAsTheyAre(t *testing.T) {
	bundle, _ := saved(t)

	type object = map[string]any

	pair := func(p *x509.PEMEncodedCertificateAndKey) object {
		return object{"cert": base64.StdEncoding.EncodeToString(p.Crt), "key": base64.StdEncoding.EncodeToString(p.Key)}
	}
	value := object{
		"cluster":    object{"id": bundle.Cluster.ID, "secret": bundle.Cluster.Secret},
		"secrets":    object{"bootstrap_token": bundle.Secrets.BootstrapToken, "secretbox_encryption_secret": bundle.Secrets.SecretboxEncryptionSecret, "aescbc_encryption_secret": nil},
		"trustdinfo": object{"token": bundle.TrustdInfo.Token},
		"certs": object{
			"etcd": pair(bundle.Certs.Etcd), "k8s": pair(bundle.Certs.K8s), "k8s_aggregator": pair(bundle.Certs.K8sAggregator), "os": pair(bundle.Certs.OS),
			"k8s_serviceaccount": object{"key": base64.StdEncoding.EncodeToString(bundle.Certs.K8sServiceAccount.Key)},
		},
	}

	for name, printed := range map[string]any{
		"one output":  value,
		"all outputs": object{"machine_secrets": object{"sensitive": true, "value": value}},
		"the state":   object{"resources": []any{object{"type": "talos_machine_secrets", "instances": []any{object{"attributes": object{"machine_secrets": value}}}}}},
	} {
		text, err := json.Marshal(printed)
		require.NoError(t, err)

		read, err := secrets.Parse(text)
		require.NoError(t, err, name)
		assert.Empty(t, read.Differences(bundle), name)
	}
}

func TestADamagedBundleIsRefusedWithoutShowingIt(t *testing.T) {
	bundle, text := saved(t)
	other, _ := saved(t)
	key := base64.StdEncoding.EncodeToString(bundle.Certs.OS.Key)

	read, err := secrets.Parse([]byte("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")))
	require.NoError(t, err)
	assert.Empty(t, read.Differences(bundle))

	for name, damaged := range map[string]string{
		"empty":               "",
		"cut short":           strings.Split(text, "    os:")[0],
		"a key cut short":     strings.Replace(text, key, key[:41], 1),
		"another CA's key":    strings.Replace(text, key, base64.StdEncoding.EncodeToString(other.Certs.OS.Key), 1),
		"no encryption key":   strings.Replace(text, "    secretboxencryptionsecret: "+bundle.Secrets.SecretboxEncryptionSecret+"\n", "", 1),
		"a merge's conflicts": "<<<<<<< HEAD\n" + text,
	} {
		_, err := secrets.Parse([]byte(damaged))
		require.Error(t, err, name)

		for _, secret := range append(bundle.Values(), key[:41]) {
			assert.NotContains(t, err.Error(), secret, name)
		}
	}
}
