package ansible

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	masked = "********"
	// Masking anything shorter would hide little and garble everything.
	shortestSecret = 4
	shortestLine   = 8
)

var (
	encodedRun = regexp.MustCompile(`[A-Za-z0-9+/]{32,}={0,2}`)
	namedValue = regexp.MustCompile(`(?i)(?:token|secret|password|passphrase)["']?[ \t]*[:=][ \t]*["']?([^\s"',}]{6,})`)
	// Lines of a document that give its shape, such as "endpoints:" or "- 192.0.2.1".
	structure = regexp.MustCompile(`^(?:[-#{}\[\]]|["']?[\w./-]+["']?:(?:\s|$))`)
)

// masker replaces secrets in text. Its zero value knows none.
type masker struct {
	mu    sync.Mutex
	forms map[string]bool
	// revealed holds whole values that the user asked to see.
	revealed sync.Map
}

func (m *masker) add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()

	if m.forms == nil {
		m.forms = map[string]bool{}
	}

	for _, secret := range secrets {
		for _, part := range secretParts(secret) {
			if len(part) >= shortestSecret {
				quoted := strconv.Quote(part)
				m.forms[part] = true
				m.forms[quoted[1:len(quoted)-1]] = true
				m.forms[base64.StdEncoding.EncodeToString([]byte(part))] = true
			}
		}
	}
}

// addValue adds a secret option as it arrived. A dictionary counts as a document.
func (m *masker) addValue(value any) {
	switch typed := value.(type) {
	case string:
		m.add(typed)
	case []any:
		for _, item := range typed {
			m.addValue(item)
		}
	default:
		if document, err := json.Marshal(value); err == nil {
			m.add(string(document))
		}
	}
}

// secretParts is a secret and whatever part of it is secret alone. The names and
// addresses in a talosconfig are not: results must still be able to show them.
func secretParts(secret string) []string {
	parts := append([]string{secret, strings.TrimSpace(secret)}, secretLines(secret)...)

	for _, match := range namedValue.FindAllStringSubmatch(secret, -1) {
		parts = append(parts, match[1])
	}

	for _, run := range encodedRun.FindAllString(secret, -1) {
		// Digests and schematic IDs are lowercase, and public.
		if run == strings.ToLower(run) {
			continue
		}

		parts = append(parts, run)

		if decoded, err := base64.StdEncoding.DecodeString(run); err == nil && utf8.Valid(decoded) {
			parts = append(append(parts, string(decoded)), secretLines(string(decoded))...)
		}
	}

	return parts
}

func secretLines(secret string) []string {
	var lines []string

	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && !structure.MatchString(line) {
			lines = append(lines, line)
		}
	}

	return lines
}

// mask marks every occurrence before it replaces any, so that overlapping secrets leave no remnant.
func (m *masker) mask(text string) string {
	m.mu.Lock()
	defer m.mu.Unlock()

	var hidden []bool

	for form := range m.forms {
		for from := 0; ; from++ {
			offset := strings.Index(text[from:], form)
			if offset < 0 {
				break
			}

			if hidden == nil {
				hidden = make([]bool, len(text))
			}

			from += offset
			for i := range len(form) {
				hidden[from+i] = true
			}
		}
	}

	if hidden == nil {
		return text
	}

	var out strings.Builder

	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(masked)
		}
	}

	return out.String()
}

func (m *masker) maskValue(value any) any {
	return mapLeaves(value, func(leaf any) any {
		if text, ok := leaf.(string); ok {
			if _, asked := m.revealed.Load(text); asked {
				return text
			}

			return m.mask(text)
		}

		return leaf
	})
}
