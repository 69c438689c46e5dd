package ansible

import (
	"bytes"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/text"
)

const (
	// Shorter values are words such as true, and masking them would garble a diff.
	shortestVaultedValue = 6
	// longestShown is how much of a value a list of changes shows.
	longestShown = 160
)

// supplyFiles hands what the action plugin found to the readers, and keeps what it decrypted out of the output.
func (c *Call) supplyFiles(files map[string]text.Supplied) {
	text.Supply(files)

	for _, file := range files {
		if decoded, err := text.Decode(file.Content, text.MachineConfig); file.Vaulted && err == nil {
			c.MaskDecrypted(decoded)
		}
	}
}

// MaskDecrypted is Mask for a file that was encrypted. All of its values are also hidden wherever configs are compared.
func (c *Call) MaskDecrypted(decoded []byte) {
	c.secrets.add(string(decoded))

	decoder := yaml.NewDecoder(bytes.NewReader(decoded))
	for document := (yaml.Node{}); decoder.Decode(&document) == nil; document = (yaml.Node{}) {
		c.maskVaultedValues(&document)
	}
}

func (c *Call) maskVaultedValues(node *yaml.Node) {
	for line := range strings.Lines(node.Value) {
		if line = strings.TrimSpace(line); len(line) >= shortestVaultedValue {
			c.vaulted.add(line, line[:min(len(line), longestShown)])
			// This is how Talos quotes a value that it rejects.
			c.secrets.add(strconv.Quote(line))
		}
	}

	for i, child := range node.Content {
		switch {
		case node.Kind != yaml.MappingNode:
			c.maskVaultedValues(child)
		case i%2 == 1 && !publicKeys[node.Content[i-1].Value]:
			c.maskVaultedValues(child)
		}
	}
}

// publicKeys hold the words of a patch's own grammar, or credentials, whose names and addresses no diff has from there.
var publicKeys = map[string]bool{
	"op": true, "path": true, "kind": true, "apiVersion": true, "$patch": true,
	"context": true, "contexts": true, "current-context": true, "clusters": true, "users": true,
}

// maskVaulted hides the values of vaulted files wherever a result compares configs.
// Elsewhere they stay, since a node's name or address may be one of them.
func (c *Call) maskVaulted(value any) {
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			c.maskVaulted(item)
		}
	case map[string]any:
		for key, item := range typed {
			if key == "before" || key == "after" {
				typed[key] = c.vaulted.maskValue(item)
			} else {
				c.maskVaulted(item)
			}
		}
	}
}
