package converge

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster/access"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance/operation"
)

// A machine that is starting or installing answers no more than one that is off. So a run notes which
// machines it has set going, and a rerun waits for those. The notes only lengthen waits, and no safety rule rests on them.

const expectedNote = "expected/"

// noteExpected adds nodes to the open operation's notes, or takes them out.
func noteExpected(ctx context.Context, client *kube.Client, names []string, expected bool) error {
	_, err := operation.Update(ctx, client, func(record *operation.Record) error {
		if record.Operation == nil {
			return nil
		}

		if record.Operation.Notes == nil {
			record.Operation.Notes = map[string]string{}
		}

		for _, name := range names {
			if delete(record.Operation.Notes, expectedNote+name); expected {
				record.Operation.Notes[expectedNote+name] = "true"
			}
		}

		return nil
	})

	return err
}

func expectedIn(record operation.Record) (names []string) {
	if record.Operation == nil {
		return nil
	}

	for key := range record.Operation.Notes {
		if name, found := strings.CutPrefix(key, expectedNote); found {
			names = append(names, name)
		}
	}

	return names
}

const creationFormat = 1

// creation is the notes of a cluster that has no Kubernetes yet to keep them in.
type creation struct {
	Format   int      `json:"format"`
	Expected []string `json:"expected"`
	// Bootstrap is the node that was asked, or was about to be.
	Bootstrap string `json:"bootstrap,omitempty"`
}

func (o Options) creationPath() string {
	return filepath.Join(o.Folder.Dir, folder.AccessDir, "creation.json")
}

// readCreation is zero if there are no notes, or none that can be read.
func (o Options) readCreation() (notes creation) {
	text, err := os.ReadFile(o.creationPath())
	if err != nil || json.Unmarshal(text, &notes) != nil || notes.Format != creationFormat {
		return creation{}
	}

	return notes
}

func (o Options) noteCreation(expected []string, bootstrap string) error {
	notes := o.readCreation()
	notes.Format, notes.Expected = creationFormat, slices.Compact(slices.Sorted(slices.Values(append(notes.Expected, expected...))))

	if bootstrap != "" {
		notes.Bootstrap = bootstrap
	}

	return o.writeCreation(notes)
}

// noteJoined takes nodes out of the notes of a creation that was cut off, so that no later plan waits for them.
func (o Options) noteJoined(names []string) error {
	notes := o.readCreation()
	if len(notes.Expected) == 0 {
		return nil
	}

	notes.Expected = slices.DeleteFunc(notes.Expected, func(name string) bool { return slices.Contains(names, name) })

	return o.writeCreation(notes)
}

func (o Options) writeCreation(notes creation) error {
	text, err := json.Marshal(notes)
	if err != nil {
		return err
	}

	return errors.Join(access.MakeDir(o.Folder.Dir), atomicfile.Write(o.creationPath(), text))
}

func (o Options) forgetCreation() error {
	if err := os.Remove(o.creationPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	return nil
}
