package validate_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/validate"
)

func TestWhatTalosChecksOnlyLaterIsFoundNow(t *testing.T) {
	doc := configtest.Document
	file := func(op, path string) string {
		return "machine: {files: [{op: '" + op + "', path: " + path + ", content: a}]}"
	}
	flag := func(section, name string) string { return "cluster: {" + section + ": {extraArgs: {" + name + ": a}}}" }
	withParameters := base64.StdEncoding.EncodeToString([]byte("-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n" +
		identity.PEM(configtest.Load(t, configtest.Generated(t)).Get(document.V1Alpha1, "cluster.ca.key"))))

	for name, test := range map[string]struct {
		patch, talos string
		split        bool
		// want is the object of the only finding.
		want string
	}{
		"a generated config":         {},
		"in the form of 1.14":        {split: true},
		"a file outside /var":        {patch: file("create", "/etc/motd"), want: "machine.files[/etc/motd]"},
		"a file with no op":          {patch: file("", "/var/a"), want: "machine.files[/var/a]"},
		"a file below /var":          {patch: file("create", "/var/a")},
		"the CRI's own file":         {patch: file("create", "/etc/cri/conf.d/20-customization.part")},
		"a static pod":               {patch: file("create", "/etc/kubernetes/manifests/a.yaml")},
		"a file that Talos ships":    {patch: file("overwrite", "/etc/nfsmount.conf")},
		"a reserved flag of etcd":    {patch: flag("etcd", "listen-client-urls"), want: "cluster.etcd.extraArgs.listen-client-urls"},
		"a free flag of etcd":        {patch: flag("etcd", "listen-metrics-urls")},
		"which a worker never runs":  {patch: "machine: {type: worker}\n" + flag("etcd", "name")},
		"a flag with its dashes":     {patch: flag("scheduler", "--v"), want: "cluster.scheduler.extraArgs.--v"},
		"a flag that 1.8 allows":     {patch: flag("apiServer", "authorization-config"), talos: "1.8.4"},
		"and 1.9 does not":           {patch: flag("apiServer", "authorization-config"), talos: "1.9.0", want: "cluster.apiServer.extraArgs.authorization-config"},
		"a flag that 1.13 allows":    {patch: flag("etcd", "feature-gates")},
		"and 1.14 does not":          {patch: flag("etcd", "feature-gates"), split: true, want: "cluster.etcd.extraArgs.feature-gates"},
		"a flag that etcd 3.7 lacks": {patch: flag("etcd", "experimental-memory-mlock"), talos: "1.14.0", want: "cluster.etcd.extraArgs.experimental-memory-mlock"},
		"and a pinned 3.6 has":       {patch: "cluster: {etcd: {image: 'etcd:v3.6.12', extraArgs: {experimental-memory-mlock: a}}}", talos: "1.14.0"},
		"a disabled scheduler":       {patch: "machine: {controlPlane: {scheduler: {disabled: true}}}\n" + flag("scheduler", "config")},
		"kube-proxy's own file":      {patch: doc("KubeProxyConfig", "extraArgs: {config: a, kubeconfig: a}"), split: true, want: "KubeProxyConfig:extraArgs.config"},
		"a flag in a document":       {patch: doc("KubeletConfig", "extraArgs: {cert-dir: [a]}"), split: true, want: "KubeletConfig:extraArgs.cert-dir"},
		"a misspelt kubelet field":   {patch: "machine: {kubelet: {extraConfig: {maxpods: 200}}}", want: "machine.kubelet.extraConfig.maxpods"},
		"one of the wrong type":      {patch: doc("KubeletConfig", "config: {maxPods: many}"), split: true, want: "KubeletConfig:config.maxPods"},
		"right ones": {
			patch: "machine: {kubelet: {extraConfig: {maxPods: 200, shutdownGracePeriod: 30s, featureGates: {A: true}, memoryThrottlingFactor: 1, systemReserved: {cpu: 1m}}}}",
		},
		"a CA with another's key":       {patch: "cluster: {etcd: {ca: {key: " + configtest.Stranger(t, "cluster.etcd.ca.key") + "}}}", want: "cluster.etcd.ca.crt"},
		"a CA without its key":          {patch: "[{op: remove, path: /machine/ca/key}]", want: "machine.ca.crt"},
		"a worker without a CA":         {patch: "machine: {type: worker}\ncluster: {ca: {$patch: delete}}", want: "cluster.ca.crt"},
		"a damaged signing key":         {patch: doc("KubeServiceAccountConfig", "issuer: {privateKey: cut}"), split: true, want: "KubeServiceAccountConfig:issuer.privateKey"},
		"a short encryption key":        {patch: "cluster: {secretboxEncryptionSecret: c2hvcnQ=}", want: "cluster.secretboxEncryptionSecret"},
		"a key after its EC PARAMETERS": {patch: "cluster: {ca: {key: " + withParameters + "}}", want: "cluster.ca.crt"},
		"an Ed25519 signing key":        {patch: "cluster: {serviceAccount: {key: " + configtest.Stranger(t, "machine.ca.key") + "}}", want: "cluster.serviceAccount.key"},
		"an ECDSA one":                  {patch: "cluster: {serviceAccount: {key: " + configtest.Stranger(t, "cluster.ca.key") + "}}"},
		"no room for the DNS server":    {patch: "cluster: {network: {serviceSubnets: [10.96.0.0/29]}}", want: "cluster.network.serviceSubnets"},
		"just enough":                   {patch: "cluster: {network: {serviceSubnets: [10.96.0.0/28, 'fd00::/112']}}"},
		"two of one family":             {patch: "cluster: {network: {serviceSubnets: [10.96.0.0/16, 10.97.0.0/16]}}", want: "cluster.network.serviceSubnets"},
		"two in one entry":              {patch: "cluster: {network: {serviceSubnets: ['10.96.0.0/16,fd00::/112']}}", want: "cluster.network.serviceSubnets"},
		"a subnet that is none":         {patch: "cluster: {network: {podSubnets: [10.244.0.0]}}", want: "cluster.network.podSubnets"},
	} {
		t.Run(name, func(t *testing.T) {
			config := configtest.Load(t, configtest.Generated(t))
			if test.split {
				config = configtest.Split(t)
			}

			var talos version.Version
			if test.talos != "" {
				talos = version.MustParse(test.talos)
			}

			var got string

			for _, found := range validate.Check(configtest.Patched(t, config, test.patch), validate.Options{Talos: talos}).Findings {
				if found.Code == validate.Unusable {
					got += found.Object
				}
			}

			assert.Equal(t, test.want, got)
		})
	}
}
