package generate

import (
	"fmt"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/images"
	"daytwo.talos/internal/config/validate"
)

// ImageOverridden is raised where a patch and the description both speak of the installer.
var ImageOverridden = finding.Define("install_image_overridden", "A patch sets another install image than the description does. It counts only for a new machine.")

// RenderChecked is Render, and finds where a node's patches have no effect or contradict its description.
func (g *Generator) RenderChecked(node folder.Node) (*document.Config, []finding.Finding, error) {
	rendered, err := g.Render(node)
	if err != nil {
		return nil, nil, err
	}

	return rendered.Config, append(g.contradictions(node, rendered.Config), rendered.Findings()...), nil
}

func (g *Generator) contradictions(node folder.Node, config *document.Config) (findings []finding.Finding) {
	if name := identity.NodeName(config); name != "" && name != node.Name {
		remedy := "Take the hostname out of the patches, or call the node " + name + "."
		if strings.HasPrefix(node.Name, name+".") {
			remedy = fmt.Sprintf("Call the node %s, with hostname: %s. Or have the kubelet register with its FQDN.", name, node.Name)
		}

		findings = append(findings, finding.Finding{
			Code: identity.Changed, Severity: finding.Warning, Node: node.Name, Message: "with its config it registers as " + name + ".", Remedy: remedy,
		})
	}

	if role := config.Role(); role != node.Role() {
		findings = append(findings, finding.Finding{
			Code: identity.WrongRole, Severity: finding.Blocker, Final: true, Node: node.Name,
			Message: fmt.Sprintf("its role is %s, and a patch changes machine.type.", node.Role()), Remedy: "Take that out of the patch. The key role sets it.",
		})
	}

	if image := images.Install.Get(config); image != "" && image != g.folder.Installer(node) {
		findings = append(findings, finding.Finding{
			Code: ImageOverridden, Severity: finding.Warning, Node: node.Name,
			Message: "a patch sets " + images.Install.In(config) + ". Upgrades follow the description, and not that.",
			Remedy:  "Take it out of the patch, and give the node extensions, schematic or image.",
		})
	}

	return findings
}

// Validate judges a config as far as that can be done without a node. A missing disk is left to the plan for a new machine.
func Validate(node folder.Node, config *document.Config) []finding.Finding {
	newer := node.Talos.Minor > version.Of(validate.SchemaVersion+".0").Minor

	var findings []finding.Finding

	for _, found := range validate.Check(config, validate.Options{Platform: "cloud", Talos: node.Talos, Newer: newer}).Findings {
		// These hold for what a newer Talos itself generates, and say nothing about this config.
		if !newer || found.Code != validate.NotValidated && found.Object != "ResolverConfig:hostDNS" {
			found.Node = node.Name
			findings = append(findings, found)
		}
	}

	return findings
}
