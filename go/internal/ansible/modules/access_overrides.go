package modules

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/kube"
)

// kubeOverrides are the authentication options of kubernetes.core, under its names and with its environment variables.
type kubeOverrides struct {
	Host              string   `option:"host" doc:"URL of the API server. The default is E(K8S_AUTH_HOST), then the kubeconfig's."`
	APIKey            string   `option:"api_key" secret:"true" doc:"Bearer token. The default is E(K8S_AUTH_API_KEY)."`
	Username          string   `option:"username" doc:"User for basic authentication. The default is E(K8S_AUTH_USERNAME)."`
	Password          string   `option:"password" secret:"true" doc:"Password for basic authentication. The default is E(K8S_AUTH_PASSWORD)."`
	CACert            string   `option:"ca_cert" aliases:"ssl_ca_cert" path:"true" file:"credentials" doc:"Path of the API server's CA certificate. The default is E(K8S_AUTH_SSL_CA_CERT)."`
	ClientCert        string   `option:"client_cert" aliases:"cert_file" path:"true" file:"credentials" doc:"Path of a client certificate. The default is E(K8S_AUTH_CERT_FILE)."`
	ClientKey         string   `option:"client_key" aliases:"key_file" path:"true" file:"credentials" doc:"Path of its key. The default is E(K8S_AUTH_KEY_FILE)."`
	ValidateCerts     *bool    `option:"validate_certs" aliases:"verify_ssl" doc:"Whether to verify the API server's certificate. The default is E(K8S_AUTH_VERIFY_SSL), then the kubeconfig's setting."`
	Proxy             string   `option:"proxy" secret:"true" doc:"URL of an HTTP proxy. The default is E(K8S_AUTH_PROXY)."`
	PersistConfig     bool     `option:"persist_config" doc:"Accepted and ignored: a kubeconfig is never written."`
	ImpersonateUser   string   `option:"impersonate_user" doc:"User to act as. The default is E(K8S_AUTH_IMPERSONATE_USER)."`
	ImpersonateGroups []string `option:"impersonate_groups" doc:"Groups to act as."`
}

func (a kubeAccess) kubeOptions(call *ansible.Call) (kube.Options, error) {
	options := kube.Options{Content: a.KubeconfigContent, Context: orAuthEnv(a.Context, "CONTEXT"), Overrides: a.overrides()}
	call.Mask(options.Overrides.AuthInfo.Token, options.Overrides.AuthInfo.Password)

	// Errors quote these, and the environment's values have not been through the decoder.
	for _, value := range []string{options.Context, options.Overrides.ClusterInfo.Server, options.Overrides.AuthInfo.Username, options.Overrides.AuthInfo.Impersonate} {
		if text.HoldsPrivateKey(value) {
			return options, finding.Failf(finding.Credentials, "a K8S_AUTH_ variable that takes a name holds a private key. Give credentials as kubeconfig_content")
		}
	}

	if server, err := url.Parse(options.Overrides.ClusterInfo.Server); err == nil {
		password, _ := server.User.Password()
		call.Mask(password)
	}

	switch given := a.Kubeconfig.(type) {
	case nil:
	case string:
		// Older versions of Ansible turn a templated dictionary into text.
		if strings.HasPrefix(given, "{") || strings.Contains(given, "\n") {
			options.Content = given
		} else {
			options.Path = given
		}
	case map[string]any:
		content, err := json.Marshal(given)
		if err != nil {
			return options, finding.Failf(finding.InvalidArgument, "kubeconfig: %w", err)
		}

		options.Content = string(content)
	default:
		return options, finding.Failf(finding.InvalidArgument, "kubeconfig must be a path or a dictionary")
	}

	call.Mask(options.Content)

	return options, nil
}

func (o kubeOverrides) overrides() clientcmd.ConfigOverrides {
	insecure := slices.Contains([]string{"false", "no", "0"}, strings.ToLower(orAuthEnv("", "VERIFY_SSL")))
	if o.ValidateCerts != nil {
		insecure = !*o.ValidateCerts
	}

	return clientcmd.ConfigOverrides{
		ClusterInfo: api.Cluster{
			Server:                orAuthEnv(o.Host, "HOST"),
			CertificateAuthority:  orAuthEnv(o.CACert, "SSL_CA_CERT"),
			InsecureSkipTLSVerify: insecure,
			ProxyURL:              orAuthEnv(o.Proxy, "PROXY"),
		},
		AuthInfo: api.AuthInfo{
			Token:             orAuthEnv(o.APIKey, "API_KEY"),
			Username:          orAuthEnv(o.Username, "USERNAME"),
			Password:          orAuthEnv(o.Password, "PASSWORD"),
			ClientCertificate: orAuthEnv(o.ClientCert, "CERT_FILE"),
			ClientKey:         orAuthEnv(o.ClientKey, "KEY_FILE"),
			Impersonate:       orAuthEnv(o.ImpersonateUser, "IMPERSONATE_USER"),
			ImpersonateGroups: o.ImpersonateGroups,
		},
	}
}

func orAuthEnv(value, name string) string {
	return cmp.Or(value, os.Getenv("K8S_AUTH_"+name))
}
