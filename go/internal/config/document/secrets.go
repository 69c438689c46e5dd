package document

import "go.yaml.in/yaml/v3"

// Secrets lists the config's secret values, in each form in which other text may repeat them or a part of them.
func (c *Config) Secrets() (secrets []string) {
	for _, root := range c.roots {
		Root(IDOf(root).Kind).visitSecrets(root, func(_ Place, secret *yaml.Node) {
			secrets = append(secrets, spellings(secret.Value)...)
		})
	}

	return secrets
}
