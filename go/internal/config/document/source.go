package document

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"

	"daytwo.talos/internal/base/finding"
)

// Limits on what is read from a user. They are far above any real config, and
// keep a wrong file or runaway aliases from exhausting the controller.
const (
	MaxBytes  = 4 << 20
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

// ReadFile reads a file, but no further than the size limit.
func ReadFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, finding.Failf(finding.InvalidArgument, "%w", err)
	}
	defer file.Close()

	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Source{}, finding.Failf(finding.InvalidArgument, "%w", err)
	}

	return Source{Name: path, Data: data}, nil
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

var utf8Mark = []byte("\xef\xbb\xbf")

// text is the source as UTF-8 with Unix line ends and no byte order marks.
func (s Source) text() ([]byte, error) {
	text := s.Data

	switch {
	case bytes.HasPrefix(text, []byte("\xff\xfe")):
		text = fromUTF16(text, binary.LittleEndian)
	case bytes.HasPrefix(text, []byte("\xfe\xff")):
		text = fromUTF16(text, binary.BigEndian)
	}

	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	// Files that were joined with cat have a mark before each part.
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, utf8Mark), append([]byte("\n"), utf8Mark...), []byte("\n"))

	if bytes.HasPrefix(text, []byte("$ANSIBLE_VAULT;")) {
		return nil, s.Errorf(0, "is encrypted with Ansible Vault; pass its text instead, with the ansible.builtin.file lookup")
	}

	number := 0
	for line := range bytes.Lines(text) {
		number++

		if !utf8.Valid(line) || bytes.ContainsFunc(line, isControl) {
			return nil, s.Errorf(number, "is not UTF-8 text")
		}
	}

	return text, nil
}

func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n'
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}

	return []byte(string(utf16.Decode(units)))
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
