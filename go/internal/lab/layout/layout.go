// Package layout names the files in a lab's directory.
package layout

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Roles of a node.
const (
	ControlPlane = "controlplane"
	Worker       = "worker"
)

// Node is an entry of nodes.json.
type Node struct {
	Name string `json:"name"`
	IP   string `json:"ip"`
	Role string `json:"role"`
}

// Dir is a lab's directory.
type Dir string

// Path joins names to the directory.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Talosconfig is the administrator's talosconfig.
func (d Dir) Talosconfig() string { return d.Path("talosconfig") }

// TalosconfigFor is a talosconfig with lesser credentials: reader, operator, backup, expired or foreign.
func (d Dir) TalosconfigFor(kind string) string { return d.Path("talosconfigs", kind) }

// Kubeconfig is the administrator's kubeconfig.
func (d Dir) Kubeconfig() string { return d.Path("kubeconfig") }

// Inventory is the Ansible inventory.
func (d Dir) Inventory() string { return d.Path("inventory.ini") }

// NodeList is the file that Nodes reads.
func (d Dir) NodeList() string { return d.Path("nodes.json") }

// MachineConfig is the config that a node was made from.
func (d Dir) MachineConfig(node string) string { return d.Path("configs", node+".yaml") }

// Journal is the file of JSON lines.
func (d Dir) Journal() string { return d.Path("journal.jsonl") }

// Log is the log of the lab or of a Kubernetes program.
func (d Dir) Log(program string) string { return d.Path("logs", program+".log") }

// VIP is the file that holds the shared address, in a lab that has one.
func (d Dir) VIP() string { return d.Path("vip") }

// Factory is the file that holds the URL of the Image Factory.
func (d Dir) Factory() string { return d.Path("factory") }

// Nodes reads the list of nodes.
func (d Dir) Nodes() ([]Node, error) {
	data, err := os.ReadFile(d.NodeList())
	if err != nil {
		return nil, err
	}
	var nodes []Node
	if err := json.Unmarshal(data, &nodes); err != nil {
		return nil, fmt.Errorf("%s: %w", d.NodeList(), err)
	}
	return nodes, nil
}

// Write replaces a file in one step, so that a reader never sees half of it. Only the owner may read it.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
