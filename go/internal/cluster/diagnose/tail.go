package diagnose

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	longestLine = 2000
	// A line is scrubbed before it is shortened, so more of it is kept than is shown.
	longestRawLine = 4 * longestLine
	largestTail    = 1 << 20
)

var configHeader = regexp.MustCompile(`^\{?\s*"?(?:version|apiVersion)"?:\s*["']?v1alpha1\b`)

// Tail is the end of a log or a file.
type Tail struct {
	Lines []string
	// Truncated is set if earlier lines were left out.
	Truncated bool
}

// Writer keeps the last lines written to it, in bounded memory.
type Writer struct {
	most    int
	lines   []string
	size    int
	partial []byte

	truncated, insideKey, config, binary bool
}

// NewWriter returns a writer that keeps so many lines.
func NewWriter(lines int) *Writer { return &Writer{most: min(lines, MostLines)} }

// Write implements io.Writer. It never fails.
func (w *Writer) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.partial = append(w.partial, piece[:min(len(piece), longestRawLine-len(w.partial))]...)

		if piece[len(piece)-1] == '\n' {
			w.endLine()
		}
	}

	return len(data), nil
}

func (w *Writer) endLine() {
	line, whole := strings.TrimRight(string(w.partial), "\r\n"), len(w.partial) < longestRawLine
	w.partial = w.partial[:0]

	w.binary = w.binary || strings.Contains(line, "\x00") || whole && !utf8.ValidString(line)
	w.config = w.config || configHeader.MatchString(line)

	begins, ends := keyBegins.MatchString(line), strings.Contains(line, "-----END")
	if w.insideKey && !begins {
		line = hidden
	}

	w.insideKey = (w.insideKey || begins) && !ends
	w.lines, w.size = append(w.lines, line), w.size+len(line)

	for len(w.lines) > w.most || w.size > largestTail {
		w.size -= len(w.lines[0])
		w.lines, w.truncated = w.lines[1:], true
	}
}

// Tail ends the input, and returns what was kept with its keys removed.
func (w *Writer) Tail() Tail {
	if len(w.partial) > 0 {
		w.endLine()
	}

	lines := slices.Clone(w.lines)
	for i, line := range lines {
		lines[i] = Scrub(line)
	}

	return Tail{Lines: lines, Truncated: w.truncated}
}

// MachineConfig reports whether any line began a document of a machine config.
func (w *Writer) MachineConfig() bool { return w.config }

// Binary reports whether the input was anything but text.
func (w *Writer) Binary() bool { return w.binary }
