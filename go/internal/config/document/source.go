package document

import (
	"bytes"
	"fmt"
	"math"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// Limits on what is read from a user. They are far above any real config, and
// keep a wrong file or runaway aliases from exhausting the controller.
const (
	MaxBytes  = int(text.MachineConfig)
	MaxDepth  = 64
	MaxValues = 250_000
)

// Source is YAML or JSON text, with the name that errors call it by.
type Source struct {
	Name string
	Data []byte
	// Generated marks text that was made from data, whose lines would mean nothing to the user.
	Generated bool
}

// ReadFile reads the file that a user named.
func ReadFile(path string) (Source, error) {
	file, err := text.ReadFile(path, text.MachineConfig)
	if err != nil {
		return Source{}, finding.Failf(finding.InvalidArgument, "a config or patch: %w", err)
	}

	return Source{Name: file.Path, Data: file.Raw}, nil
}

// Errorf describes a fault at a line, or in the source as a whole if line is 0.
// It must not be given values from the source, which may be secrets.
func (s Source) Errorf(line int, format string, args ...any) error {
	where := s.Name
	if line > 0 && !s.Generated {
		where = fmt.Sprintf("%s, line %d", s.Name, line)
	}

	return finding.Failf(finding.InvalidArgument, "%s: %s", where, fmt.Sprintf(format, args...))
}

// checkSize runs before the parser, which builds its whole tree before anything can be counted.
func (s Source) checkSize() error {
	if len(s.Data) > MaxBytes {
		return s.Errorf(0, "is larger than the limit of %d MiB", MaxBytes>>20)
	}

	separators := 0
	for _, separator := range []string{"\n", ",", "[", "{", "- ", "? "} {
		separators += bytes.Count(s.Data, []byte(separator))
	}

	if separators > 2*MaxValues {
		return s.Errorf(0, "holds more than the limit of %d values", MaxValues)
	}

	return nil
}

// text is the source as UTF-8 with Unix line ends and no byte order marks.
func (s Source) text() ([]byte, error) {
	// Parse limits the size of what users give. A node's own config has no limit of ours.
	decoded, err := text.Decode(s.Data, math.MaxInt64)
	if err != nil {
		return nil, s.Errorf(0, "%v", err)
	}

	if line := text.BinaryLine(decoded); line > 0 {
		return nil, s.Errorf(line, "is not UTF-8 text")
	}

	return decoded, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
