package kube

import (
	"crypto/x509"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// Certificate is the client certificate, or nil if the kubeconfig signs in another way.
func (c *Client) Certificate() *x509.Certificate {
	// An unusable one fails the first call, with a better message.
	config := rest.CopyConfig(c.Config)
	if rest.LoadTLSFiles(config) != nil {
		return nil
	}

	chain, err := cert.ParseCertsPEM(config.CertData)
	if err != nil {
		return nil
	}

	return chain[0]
}

// CertificateOf reads a kubeconfig's client certificate. It is nil if there is none, or no such kubeconfig.
func CertificateOf(opts Options) *x509.Certificate {
	config, err := opts.restConfig()
	if err != nil {
		return nil
	}

	return (&Client{Config: config}).Certificate()
}

// ServerOnly keeps no more than the way to the API server, which may be a tunnel, for credentials from elsewhere.
func (o Options) ServerOnly() Options {
	kept := Options{IgnoreEnvironment: true}

	if config, err := o.restConfig(); o.Explicit() && err == nil {
		kept.Server = api.Cluster{Server: config.Host, TLSServerName: config.ServerName}
	}

	return kept
}
