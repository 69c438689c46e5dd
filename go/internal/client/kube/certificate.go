package kube

import (
	"crypto/x509"

	"k8s.io/client-go/rest"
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
