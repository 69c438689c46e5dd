// Package replacement sees one node through being made anew, in steps between which a role recreates the machine.
//
// Every step observes the cluster before it trusts the journal, so that a rerun never destroys the replacement.
package replacement

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance/operation"
)

// Kind is the operation that a replacement runs under.
const Kind = "replace_node"

const (
	noteKey       = "replacement"
	journalFormat = 1
)

// Stage is the last thing that was begun or seen to end.
type Stage string

// The stages, in order.
const (
	TakingOut  Stage = "taking_out"
	Out        Stage = "out"
	Recreating Stage = "recreating"
	Recreated  Stage = "recreated"
)

// Journal is a replacement's progress and evidence. It is kept in the notes of the operation record.
type Journal struct {
	Format  int       `json:"format"`
	Stage   Stage     `json:"stage"`
	Started time.Time `json:"started"`

	Name         string      `json:"name"`
	Address      string      `json:"address"`
	ControlPlane bool        `json:"control_plane"`
	Old          Identifiers `json:"old"`
	// EarlierMembers are the etcd members that the node had before the replacement was started over.
	EarlierMembers []string `json:"earlier_members,omitempty"`
	// WaitedUnconfigured is set if the old machine sat in maintenance mode, where it looks like a new one.
	WaitedUnconfigured bool `json:"waited_unconfigured,omitempty"`
	// RecreatingRun is the lock token of the run that began to make the machine, by which another knows that it was cut off.
	RecreatingRun string `json:"recreating_run,omitempty"`

	// Storage lists the other nodes that hold data.
	Storage       []string          `json:"storage_nodes,omitempty"`
	MembersBefore []etcd.Member     `json:"members_before"`
	Workloads     []string          `json:"workloads,omitempty"`
	Evidence      map[string]any    `json:"evidence,omitempty"`
	Findings      []finding.Finding `json:"findings,omitempty"`
}

// Identifiers tell one machine from the next. Each field is empty if it could not be read.
type Identifiers struct {
	Reachable    bool   `json:"reachable"`
	Installation string `json:"talos_node_id,omitempty"`
	MachineID    string `json:"machine_id,omitempty"`
	UUID         string `json:"uuid,omitempty"`
	MemberID     string `json:"member_id,omitempty"`
	Version      string `json:"version,omitempty"`
	Schematic    string `json:"schematic,omitempty"`
}

// imageOf notes what a machine runs.
func imageOf(node cluster.Node) Identifiers {
	if node.Err != nil {
		return Identifiers{}
	}

	return Identifiers{Version: node.Version.String(), Schematic: node.Schematic}
}

func (j *Journal) addEvidence(evidence map[string]any) {
	if j.Evidence == nil {
		j.Evidence = map[string]any{}
	}

	maps.Copy(j.Evidence, evidence)
}

func (j *Journal) member() cluster.Member {
	return cluster.Member{Name: j.Name, Address: j.Address, ControlPlane: j.ControlPlane}
}

// readJournal returns nil if no replacement is under way.
func readJournal(ctx context.Context, client *kube.Client) (*Journal, error) {
	record, err := operation.Read(ctx, client)
	if err != nil || record.Operation == nil || record.Operation.Kind != Kind || record.Operation.Notes[noteKey] == "" {
		return nil, err
	}

	var journal Journal

	switch err := json.Unmarshal([]byte(record.Operation.Notes[noteKey]), &journal); {
	case journal.Format > journalFormat:
		return nil, finding.Failf(operation.Unreadable, "the replacement under way has format %d, and this release reads %d: use the newer release", journal.Format, journalFormat)
	case err != nil, journal.Format < 1:
		return nil, finding.Failf(operation.Unreadable, "the notes of the replacement under way are damaged. Finish it by hand, then delete the operation record")
	default:
		return &journal, nil
	}
}

func (j *Journal) write(ctx context.Context, client *kube.Client) error {
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}

	_, err = operation.Update(ctx, client, func(record *operation.Record) error {
		if !record.Operation.Is(Kind, j.Name) {
			return finding.Failf(OutOfOrder, "no replacement of %s is open. Take the lock first, with operation: %s and target: %s", j.Name, Kind, j.Name)
		}

		if record.Operation.Notes == nil {
			record.Operation.Notes = map[string]string{}
		}

		record.Operation.Notes[noteKey] = string(text)

		return nil
	})

	return err
}
