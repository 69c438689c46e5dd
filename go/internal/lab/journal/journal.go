package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"sync"
	"time"
)

// Journal appends entries to a file. It is safe for concurrent use.
type Journal struct {
	mu       sync.Mutex
	out      io.Writer
	seq      int
	observer func(Entry)
}

// New returns a journal that writes to out, and then shows each entry to observer.
func New(out io.Writer, observer func(Entry)) *Journal {
	return &Journal{out: out, observer: observer}
}

// Record numbers an entry and writes it.
func (j *Journal) Record(entry Entry) {
	j.mu.Lock()
	j.seq++
	entry.Format, entry.Seq = Format, j.seq
	if entry.Time.IsZero() {
		entry.Time = time.Now().UTC()
	}
	if err := json.NewEncoder(j.out).Encode(entry); err != nil {
		log.Printf("journal: %v", err)
	}
	j.mu.Unlock()
	j.observer(entry)
}

// Parse reads a journal. A last line that is still being written is left out.
func Parse(data []byte) ([]Entry, error) {
	var entries []Entry
	for line := range bytes.Lines(data) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, fmt.Errorf("journal line %d: %w", len(entries)+1, err)
		}
		if entry.Format > Format {
			return nil, fmt.Errorf("journal line %d has format %d, and this talos-lab reads up to %d", len(entries)+1, entry.Format, Format)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
