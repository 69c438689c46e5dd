package configure

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/validate"
)

// belongs checks that a config is for a node of this cluster and this role.
func belongs(node string, live, config *document.Config) []finding.Finding {
	if config.Role() == "" {
		return []finding.Finding{notWhole(node)}
	}

	blocker := finding.Finding{Severity: finding.Blocker, Node: node}

	var findings []finding.Finding

	if role := config.Role(); role != live.Role() && (role == "controlplane" || role == "worker") {
		wrong := blocker
		wrong.Code, wrong.Final = WrongRole, true
		wrong.Message = fmt.Sprintf("the node is a %s, and the config is for a %s", live.Role(), role)
		wrong.Remedy = "Give the config for its role. To change a node's role, remove it from the cluster and install it anew."
		findings = append(findings, wrong)
	}

	if foreign := foreignParts(live, config); len(foreign) > 0 {
		blocker.Code = ForeignConfig
		blocker.Message = "the config seems to be of another cluster: it differs in " + finding.Names(foreign)
		blocker.Remedy = "Give this cluster's config. To rotate a CA, list the new one under acceptedCAs first."
		findings = append(findings, blocker)
	}

	return findings
}

func notWhole(node string) finding.Finding {
	return finding.Finding{
		Code: validate.Invalid, Severity: finding.Blocker, Final: true, Node: node,
		Message: "the config has no machine.type, so it is not a whole one", Remedy: "If it is a patch, give it under patches.",
	}
}

var clusterID = machineconfig.Setting{Main: "cluster.id", Kind: "DiscoveryIdentityConfig", Path: "clusterID"}

// authority is where a CA's certificate is, and where a rotation announces the next one.
type authority struct {
	name     string
	issuing  machineconfig.Setting
	accepted string
}

var authorities = []authority{
	{name: "the Talos CA", issuing: machineconfig.Setting{Main: "machine.ca.crt"}, accepted: "machine.acceptedCAs"},
	{name: "the Kubernetes CA", issuing: machineconfig.Setting{Main: "cluster.ca.crt", Kind: "KubeAPIServerCAConfig", Path: "issuingCA.cert"}, accepted: "cluster.acceptedCAs"},
	{name: "the etcd CA", issuing: machineconfig.Setting{Main: "cluster.etcd.ca.crt"}},
}

func foreignParts(live, config *document.Config) []string {
	var parts []string

	if was, is := clusterID.Get(live), clusterID.Get(config); was != "" && is != "" && was != is {
		parts = append(parts, "the cluster ID")
	}

	for _, ca := range authorities {
		if was, is := ca.issuing.Get(live), ca.issuing.Get(config); was != "" && is != "" && !slices.Contains(ca.trusted(live), asPEM(is)) {
			parts = append(parts, ca.name)
		}
	}

	return parts
}

// trusted lists the certificates that a config issues from or accepts. A list that cannot be read adds none.
func (ca authority) trusted(config *document.Config) []string {
	var (
		inMain     []struct{ Crt string }
		inDocument []string
	)

	_ = config.Decode(document.V1Alpha1, ca.accepted, &inMain)
	_ = config.Decode(ca.issuing.Kind, "acceptedCAs", &inDocument)

	certificates := append([]string{ca.issuing.Get(config)}, inDocument...)
	for _, accepted := range inMain {
		certificates = append(certificates, accepted.Crt)
	}

	for i, certificate := range certificates {
		certificates[i] = asPEM(certificate)
	}

	return certificates
}

// asPEM undoes the base64 of the main document, which the documents of Talos 1.14 do without.
func asPEM(certificate string) string {
	if decoded, err := base64.StdEncoding.DecodeString(certificate); err == nil {
		certificate = string(decoded)
	}

	return strings.TrimSpace(certificate)
}
