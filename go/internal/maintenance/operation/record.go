// Package operation keeps the record from which any machine can resume a run:
// what is under way, and which nodes were told to go down.
package operation

import (
	"encoding/json"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
)

// FormatVersion is the version of the stored record.
const FormatVersion = 1

// Unreadable is the reason given for a record that cannot be trusted.
var Unreadable = finding.Define("record_unreadable", "The operation record is damaged, or was written by a newer release.")

// Record is all that is stored.
type Record struct {
	Version int `json:"version"`
	// Operation is the role that is under way or was left unfinished. A module run by itself has none.
	Operation *Operation `json:"operation,omitempty"`
	// Disruptions are the nodes that may be down on our account.
	Disruptions []Disruption `json:"in_flight,omitempty"`
	// ExpectedImages holds, by node, the image that it should have come back with and did not.
	ExpectedImages map[string]Image `json:"owed,omitempty"`
	// RolledBack holds, by node, the boot that a rollback within one version led to. The version cannot show that it was done.
	RolledBack map[string]string `json:"rolled_back,omitempty"`
	// Installs holds, by node, the image that was installed apart from its reboot.
	Installs map[string]Install `json:"installs,omitempty"`
}

// Operation is one run of a role, with its reruns.
type Operation struct {
	Kind    string    `json:"kind"`
	Target  string    `json:"target,omitempty"`
	Started time.Time `json:"started"`
	// Baseline lists what was already unhealthy at the start. It is nil until that has been read.
	Baseline []string `json:"baseline"`
	// Done lists the nodes that went down and came back right.
	Done []string `json:"done,omitempty"`
	// Notes is progress that only this kind of operation understands.
	Notes map[string]string `json:"notes,omitempty"`
}

// Disruption is the intent to take a node down, written before the call that does it.
type Disruption struct {
	Node    string `json:"node"`
	Address string `json:"address"`
	Action  string `json:"action"`
	// MachineID tells the machine again if it comes back under another name.
	MachineID string `json:"machine_id,omitempty"`
	// BootID is the boot that is to end.
	BootID string          `json:"boot_id"`
	From   version.Version `json:"from"`
	Want   Image           `json:"want"`
	Since  time.Time       `json:"since"`
	// Owner is the cordon to lift once the node is right, if any is to be lifted.
	Owner string `json:"uncordon_owner,omitempty"`
}

// Is reports whether both are the same intent, and not merely of the same node.
func (d Disruption) Is(other Disruption) bool {
	return d.Node == other.Node && d.Since.Equal(other.Since)
}

// Install is the intent to install an image, written before the call that does it. It counts until the node reboots.
type Install struct {
	// BootID is the boot in which it is installed.
	BootID    string `json:"boot_id"`
	Installer string `json:"installer"`
	Want      Image  `json:"want"`
	// Done is set once the installer is known to have succeeded.
	Done bool `json:"done,omitempty"`
}

// Image is what a node should run. Empty fields are not checked.
type Image struct {
	Version version.Version `json:"version,omitzero"`
	// NotVersion is for a rollback, whose destination Talos does not tell.
	NotVersion version.Version `json:"not_version,omitzero"`
	Schematic  string          `json:"schematic,omitempty"`
	Extensions []string        `json:"extensions,omitempty"`
}

// Decode reads a stored record.
func Decode(text string) (Record, error) {
	var header struct {
		Version int `json:"version"`
	}

	var record Record

	err := json.Unmarshal([]byte(text), &header)
	if err == nil && header.Version > FormatVersion {
		return record, finding.Failf(Unreadable, "the operation record %s has format %d, and this release reads %d: use the newer release",
			location, header.Version, FormatVersion)
	}

	if err != nil || header.Version < 1 || json.Unmarshal([]byte(text), &record) != nil {
		return Record{}, finding.Failf(Unreadable, "the operation record %s is damaged. Make sure that no node is rebooting, then delete it", location)
	}

	return record, nil
}

// Disruption finds a node's disruption.
func (r *Record) Disruption(node string) (Disruption, bool) {
	if i := slices.IndexFunc(r.Disruptions, func(f Disruption) bool { return f.Node == node }); i >= 0 {
		return r.Disruptions[i], true
	}

	return Disruption{}, false
}

// ClearDisruption removes a node's disruption.
func (r *Record) ClearDisruption(node string) {
	r.Disruptions = slices.DeleteFunc(r.Disruptions, func(f Disruption) bool { return f.Node == node })
}

// Forget removes all that is known of a node, for one that leaves the cluster.
func (r *Record) Forget(node string) {
	r.ClearDisruption(node)
	delete(r.ExpectedImages, node)
	delete(r.RolledBack, node)
	delete(r.Installs, node)
}

func (r *Record) empty() bool {
	return r.Operation == nil && len(r.Disruptions) == 0 && len(r.ExpectedImages) == 0 && len(r.RolledBack) == 0 && len(r.Installs) == 0
}

// ExpectImage notes the image that a node should have.
func (r *Record) ExpectImage(node string, image Image) {
	if r.ExpectedImages == nil {
		r.ExpectedImages = map[string]Image{}
	}

	r.ExpectedImages[node] = image
}

// NoteInstall notes an install on a node.
func (r *Record) NoteInstall(node string, install Install) {
	if r.Installs == nil {
		r.Installs = map[string]Install{}
	}

	r.Installs[node] = install
}

// PendingInstall returns the install that was made in a node's present boot, or nil.
func (r *Record) PendingInstall(node, bootID string) *Install {
	if install, found := r.Installs[node]; found && install.BootID == bootID {
		return &install
	}

	return nil
}
