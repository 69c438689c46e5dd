package kubeconfig_test

import (
	"testing"
	"time"

	"github.com/siderolabs/crypto/x509"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/kubeconfig"
)

const year = 365 * 24 * time.Hour

// issuer returns a function that issues kubeconfigs as the nodes of one cluster do.
func issuer(t *testing.T, name, server string) func(lifetime time.Duration) []byte {
	t.Helper()

	ca, err := x509.NewSelfSignedCertificateAuthority(x509.ECDSA(true), x509.NotAfter(time.Now().Add(10*year)))
	require.NoError(t, err)

	return func(lifetime time.Duration) []byte {
		pair, err := x509.NewKeyPair(ca, x509.CommonName("admin"), x509.NotAfter(time.Now().Add(lifetime)))
		require.NoError(t, err)

		admin := "admin@" + name
		data, err := clientcmd.Write(api.Config{
			CurrentContext: admin,
			Contexts:       map[string]*api.Context{admin: {Cluster: name, AuthInfo: admin}},
			Clusters:       map[string]*api.Cluster{name: {Server: server, CertificateAuthorityData: ca.CrtPEM}},
			AuthInfos:      map[string]*api.AuthInfo{admin: {ClientCertificateData: pair.CrtPEM, ClientKeyData: pair.KeyPEM}},
		})
		require.NoError(t, err)

		return data
	}
}

func TestUpdate(t *testing.T) {
	ours := issuer(t, "demo", "https://192.0.2.1:6443")
	namesake := issuer(t, "demo", "https://192.0.2.2:6443")(year)
	other := issuer(t, "other", "https://192.0.2.3:6443")(year)

	for name, test := range map[string]struct {
		existing     []byte
		lifetime     time.Duration
		opts         kubeconfig.Options
		wantKept     bool
		wantContexts int
		wantCurrent  string
		wantReason   finding.Code
	}{
		"a new file is made":                   {opts: kubeconfig.Options{Merge: true}, wantContexts: 1, wantCurrent: "admin@demo"},
		"good credentials are kept":            {existing: ours(year), wantKept: true},
		"a short-lived certificate is kept":    {existing: ours(time.Hour), lifetime: time.Hour, wantKept: true},
		"an ending certificate is renewed":     {existing: ours(time.Hour), wantContexts: 1, wantCurrent: "admin@demo"},
		"another server is written":            {existing: ours(year), opts: kubeconfig.Options{Merge: true, Server: "https://api.example"}, wantContexts: 1, wantCurrent: "admin@demo"},
		"a rebuilt cluster replaces its entry": {existing: issuer(t, "demo", "https://192.0.2.1:6443")(year), opts: kubeconfig.Options{Merge: true}, wantContexts: 1, wantCurrent: "admin@demo"},
		"other clusters stay, and stay chosen": {existing: other, opts: kubeconfig.Options{Merge: true}, wantContexts: 2, wantCurrent: "admin@other"},
		"without merge they go":                {existing: other, wantContexts: 1, wantCurrent: "admin@demo"},
		"a namesake is not overwritten":        {existing: namesake, opts: kubeconfig.Options{Merge: true}, wantReason: kubeconfig.Conflict},
		"another name gets round a namesake":   {existing: namesake, opts: kubeconfig.Options{Merge: true, Name: "prod"}, wantContexts: 2, wantCurrent: "admin@demo"},
		"another kind of file is left alone":   {existing: []byte("- a list"), opts: kubeconfig.Options{Merge: true}, wantReason: finding.InvalidArgument},
	} {
		t.Run(name, func(t *testing.T) {
			if test.lifetime == 0 {
				test.lifetime = year
			}

			test.opts.Now, test.opts.RenewBefore = time.Now(), 720*time.Hour

			result, err := kubeconfig.Update(test.existing, ours(test.lifetime), test.opts)
			if test.wantReason != "" {
				require.Equal(t, test.wantReason, finding.Reason(err))

				return
			}

			require.NoError(t, err)
			assert.WithinDuration(t, time.Now().Add(test.lifetime), result.Expires, 30*time.Minute)
			require.Equal(t, test.wantKept, string(test.existing) == string(result.Data))

			if !test.wantKept {
				file, err := clientcmd.Load(result.Data)
				require.NoError(t, err)
				assert.Len(t, file.Contexts, test.wantContexts)
				assert.Equal(t, test.wantCurrent, file.CurrentContext)
			}
		})
	}
}
