package ansible

import (
	"fmt"
	"sync"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/base/vault"
)

// Call is one run of a module. Its methods are safe for concurrent use.
type Call struct {
	// Check is true in check mode, in which nothing may be written anywhere.
	Check bool
	// Diff is true if differences are to be shown, for a module that takes time to find them.
	Diff bool
	// Tracker holds changed, findings and steps, and shows progress.
	Tracker *progress.Tracker
	// Caller is the role that runs the module, if one of ours does.
	Caller remedy.Caller
	// HookOf names the role of ours whose hook the task is in.
	HookOf string
	// InventoryTalosconfig says that the talosconfig is the one that the inventory names.
	InventoryTalosconfig bool
	// Vault holds the run's Ansible Vault passwords.
	Vault vault.Keyring

	given   map[string]bool
	secrets masker
	// vaulted knows the values in vaulted configs and patches.
	vaulted masker

	mu      sync.Mutex
	summary string
	diff    any
}

type diff struct {
	BeforeHeader string `json:"before_header,omitempty"`
	AfterHeader  string `json:"after_header,omitempty"`
	Before       any    `json:"before"`
	After        any    `json:"after"`
}

// Given reports whether the task set the option, under any of its names, to
// something other than null or "". A suboption is named as delete_options.force.
func (c *Call) Given(option string) bool {
	return c.given[option]
}

// Summarize sets the msg of a successful run.
func (c *Call) Summarize(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.summary = fmt.Sprintf(format, args...)
}

// SetDiff sets what --diff shows. Each side is a string, a map or a struct.
func (c *Call) SetDiff(before, after any) {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.diff = diff{Before: before, After: after}
}

// AddDiff adds the diff of one subject among several, which makes the result's diff a list.
func (c *Call) AddDiff(subject string, before, after any) {
	c.mu.Lock()
	defer c.mu.Unlock()

	earlier, _ := c.diff.([]diff)
	earlier = append(earlier, diff{BeforeHeader: subject, AfterHeader: subject, Before: before, After: after})
	c.diff = earlier
}

// Mask keeps the secrets out of the result and of all later progress. A secret
// may be a whole document, in which case the keys and tokens in it are masked too.
func (c *Call) Mask(secrets ...string) {
	c.secrets.add(secrets...)
}

// Reveal lets a value of the result through unmasked if it is exactly this text, for an option that asks for secrets.
func (c *Call) Reveal(text string) {
	c.secrets.revealed.Store(text, true)
}
