package cluster

import (
	"crypto/x509"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/role"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/machine"
	"daytwo.talos/internal/lab/pki"
)

// writeClientFiles writes what an operator would have. stranger is the authority of some other cluster.
func (l *lab) writeClientFiles(network machine.Network, bundle *secrets.Bundle, stranger *pki.Pair) (err error) {
	if l.plan.VIP {
		err = layout.Write(l.dir.VIP(), fmt.Appendln(nil, network.VIP()))
	}
	if err != nil || l.plan.Blank {
		return err
	}
	var endpoints []string
	for _, node := range l.plan.Machines[:l.plan.ControlPlanes] {
		endpoints = append(endpoints, network.Of(node).String())
	}
	files := map[string][]byte{
		l.dir.Inventory(): fmt.Appendf(nil, "[talos]\nlocalhost ansible_connection=local\n\n[talos:vars]\nkubeconfig=%s\ntalosconfig=%s\n",
			iniValue(l.dir.Kubeconfig()), iniValue(l.dir.Talosconfig())),
	}
	server := api.Cluster{Server: network.Endpoint(l.plan), CertificateAuthorityData: bundle.Certs.K8s.Crt}
	if files[l.dir.Kubeconfig()], err = pki.Kubeconfig(bundle.Certs.K8s, l.plan.Name, server, "admin"); err != nil {
		return err
	}
	own := bundle.Certs.OS
	for path, client := range map[string]struct {
		authority *pki.Pair
		role      role.Role
		life      time.Duration
	}{
		l.dir.Talosconfig():              {own, role.Admin, pki.Year},
		l.dir.TalosconfigFor("reader"):   {own, role.Reader, pki.Year},
		l.dir.TalosconfigFor("operator"): {own, role.Operator, pki.Year},
		l.dir.TalosconfigFor("backup"):   {own, role.EtcdBackup, pki.Year},
		l.dir.TalosconfigFor("expired"):  {own, role.Admin, -30 * time.Minute},
		l.dir.TalosconfigFor("expiring"): {own, role.Admin, 48 * time.Hour},
		l.dir.TalosconfigFor("foreign"):  {stranger, role.Admin, pki.Year},
	} {
		if files[path], err = pki.Talosconfig(client.authority, l.plan.Name, endpoints, string(client.role), client.life); err != nil {
			return err
		}
	}
	files[l.dir.TalosconfigFor("dual-use")], err = pki.Talosconfig(own, l.plan.Name, endpoints, string(role.Admin), pki.Year, x509.ExtKeyUsageServerAuth)
	if err != nil {
		return err
	}
	for path, data := range files {
		if err := layout.Write(path, data); err != nil {
			return err
		}
	}
	return nil
}

func iniValue(path string) string {
	if strings.ContainsAny(path, " #;") {
		return strconv.Quote(path)
	}
	return path
}
