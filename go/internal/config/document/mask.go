package document

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Mask stands in for a secret.
const Mask = "(masked)"

// secretPlaces hold secrets, or text of the user's that often does.
var secretPlaces = []string{
	"machine.files.content", "machine.pods", "machine.baseRuntimeSpecOverrides",
	"cluster.inlineManifests.contents", "cluster.extraManifestHeaders",
	"ExtensionServiceConfig:configFiles.content",
}

// publicPlaces are unknown to machinery, but known to us to hold no secret.
// Every other unknown place is masked.
var publicPlaces = []string{
	"DiscoveryServiceConfig:", "FilesystemScrubConfig:",
	"FilesystemTrimConfig:", "HTTPProbeConfig:", "ImageCacheConfig:", "KernelModuleConfig:",
	"KubeAPIServerConfig:", "KubeAdmissionControlConfig:", "KubeAuditPolicyConfig:", "KubeClusterConfig:",
	"KubeControllerManagerConfig:", "KubeCoreDNSConfig:", "KubeFlannelCNIConfig:", "KubeNetworkConfig:", "KubeNodeConfig:",
	"KubePrismConfig:", "KubeProxyConfig:", "KubeSchedulerConfig:", "KubeTalosAPIAccessConfig:",
	"KubeletConfig:", "LVMLogicalVolumeConfig:", "LVMVolumeGroupConfig:", "RAIDArrayConfig:",
	"SecurityProfileConfig:", "SysctlConfig:", "SysfsConfig:", "UdevRulesConfig:",
	"UnattendedInstallConfig:", "VethConfig:", "ContainerConfig:image",
}

const secretWords = `secret|token|passw(or)?d|passphrase|credential|(private|preshared|api|auth|access)[-_.]?key`

var (
	secretKey = regexp.MustCompile(`(?i)` + secretWords + `|^(key|auth|env|environment|headers|authorization)$`)
	// secretText finds a URL with a password or a query, a setting such as token=..., and a private key.
	secretText = regexp.MustCompile(`(?i)://[^/\s]*@|://\S*\?|(` + secretWords + `)[\w.-]*=|PRIVATE KEY|talos\.(config\.inline|config\.early|environment)=`)
)

func (p Place) isSecret(scalar *yaml.Node) bool {
	tag, text := scalar.ShortTag(), Scalar(scalar)

	switch {
	case text == "" || tag == "!!bool" || p.LastKey() == "$patch":
		return false
	case len(p.keys) == 1 && slices.Contains([]string{"apiVersion", "kind", "name"}, p.keys[0]):
		return false
	case !p.Known() && !p.Within(publicPlaces...):
		return true
	default:
		return p.Within(secretPlaces...) || slices.ContainsFunc(p.keys, secretKey.MatchString) || secretText.MatchString(text)
	}
}

// visitSecrets calls visit with each scalar under the node that must not be shown.
func (p Place) visitSecrets(node *yaml.Node, visit func(Place, *yaml.Node)) {
	switch node.Kind { //nolint:exhaustive // the trees hold no aliases
	case yaml.MappingNode:
		for key, value := range Entries(node) {
			p.Key(key).visitSecrets(value, visit)
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			p.Item().visitSecrets(item, visit)
		}
	default:
		if p.isSecret(node) {
			visit(p, node)
		}
	}
}

func (p Place) masked(node *yaml.Node) *yaml.Node {
	node = Clone(node)
	p.visitSecrets(node, func(_ Place, secret *yaml.Node) { *secret = *Text(Mask) })

	return node
}

// Masked returns the config without its secrets, and without the values of
// kinds and fields of which we cannot tell.
func (c *Config) Masked() *Config {
	roots := make([]*yaml.Node, len(c.roots))
	for i, root := range c.roots {
		roots[i] = Root(IDOf(root).Kind).masked(root)
	}

	return New(roots...)
}

// MaskedLine is the line of the first value that was masked before the config was read, or 0.
func (c *Config) MaskedLine() int {
	return maskedLine(List(c.roots...))
}

func maskedLine(node *yaml.Node) int {
	if node.Value == Mask {
		return max(node.Line, 1)
	}

	for _, child := range node.Content {
		if line := maskedLine(child); line > 0 {
			return line
		}
	}

	return 0
}

// show is a value on one short line, without secrets.
func (p Place) show(node *yaml.Node) string {
	const longest = 160

	shown := []rune(p.oneLine(p.masked(node)))
	if len(shown) > longest {
		return string(shown[:longest]) + "..."
	}

	return string(shown)
}

func (p Place) oneLine(node *yaml.Node) string {
	var parts []string

	switch {
	case node.Kind == yaml.MappingNode:
		for key, value := range Entries(node) {
			parts = append(parts, key+": "+p.Key(key).oneLine(value))
		}

		return "{" + strings.Join(parts, ", ") + "}"
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, p.Item().oneLine(item))
		}

		return "[" + strings.Join(parts, ", ") + "]"
	case node.Value == "" || strings.ContainsAny(node.Value, "\n\r"):
		return quote(node.Value)
	default:
		return node.Value
	}
}
