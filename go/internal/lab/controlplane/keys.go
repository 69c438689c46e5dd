package controlplane

import (
	"bytes"
	"errors"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
)

// ownName is what the lab's own clients ask the API server for.
const ownName = "lab.internal"

const noEncryption = `{"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": [{"resources": ["secrets"], "providers": [{"identity": {}}]}]}`

func (c *ControlPlane) writeOwnKeys() error {
	server, err := pki.Server(c.own, ownName)
	if err != nil {
		return err
	}
	files := map[string][]byte{"own.pem": slices.Concat(server.Crt, server.Key)}
	for name, user := range map[string]string{"direct": "admin", "nodes": nodeUser, "controllers": controllerUser} {
		cluster := api.Cluster{Server: "https://" + c.Address(), TLSServerName: ownName, CertificateAuthorityData: c.own.Crt}
		if files[name+".kubeconfig"], err = pki.Kubeconfig(c.own, "lab", cluster, user); err != nil {
			return err
		}
	}
	return c.write(files)
}

func (c *ControlPlane) write(files map[string][]byte) (err error) {
	for name, data := range files {
		err = errors.Join(err, layout.Write(c.file(name), data))
	}
	return err
}

// UseKeys gives the programs a node's keys. The API server's certificate is valid for names too.
// It reads its certificate and its authorities again by itself, and is restarted for the rest.
func (c *ControlPlane) UseKeys(keys *nodeconfig.KubernetesKeys, names []string) error {
	if keys.CA == nil || keys.ServiceAccount == nil {
		return errors.New("the config of the control plane lacks the keys of Kubernetes")
	}
	server, err := pki.Server(keys.CA, append([]string{c.address.String(), "localhost", "kubernetes"}, names...)...)
	if err != nil {
		return err
	}
	files := map[string][]byte{
		"ca.crt": keys.CA.Crt, "server.pem": slices.Concat(server.Crt, server.Key), "clients.crt": slices.Concat(c.own.Crt, bytes.Join(keys.ClientCAs, nil)),
		"service-account.key": keys.ServiceAccount, "service-account.all": slices.Concat(keys.ServiceAccount, keys.AcceptedKeys), "encryption.json": keys.Encryption,
	}
	if keys.Encryption == nil {
		files["encryption.json"] = []byte(noEncryption)
	}
	err = c.write(files)
	before := c.keys.Swap(keys)
	if before != nil && !bytes.Equal(before.CA.Crt, keys.CA.Crt) {
		c.restart("kube-controller-manager")
	}
	if before != nil && !bytes.Equal(slices.Concat(before.ServiceAccount, before.AcceptedKeys, before.Encryption), slices.Concat(keys.ServiceAccount, keys.AcceptedKeys, keys.Encryption)) {
		c.restart("kube-apiserver")
	}
	return err
}
