package support

import (
	"bytes"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/config/document"
)

const (
	// shortestSecret keeps values such as "true" from being masked in every log.
	shortestSecret = 6
	// longestLine is how much of one line is held in memory.
	longestLine = 1 << 20
)

// masks hides a cluster's secrets. It is safe for concurrent use.
type masks struct {
	known   *strings.Replacer
	longest int
}

func newMasks(secrets []string) masks {
	var forms []string

	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		if len(secret) >= shortestSecret {
			forms = append(append(forms, secret), inBase64(secret)...)
		}
	}

	// Of two that begin alike, the first is taken.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })

	var (
		m     masks
		pairs []string
	)

	for _, form := range forms {
		pairs, m.longest = append(pairs, form, document.Mask), max(m.longest, len(form))
	}

	m.known = strings.NewReplacer(pairs...)

	return m
}

// inBase64 gives what a secret turns into inside a longer encoded text, at each of the three places where it can begin.
func inBase64(secret string) (forms []string) {
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), secret...))
		forms = append(forms, encoded[(offset*8+5)/6:(offset+len(secret))*8/6])
	}

	return forms
}

// suspect are the words without which a line is not searched for the shapes of other secrets, which is slow.
var suspect = []string{"token", "secret", "passw", "passphrase", "private", "api_key", "apikey", "bearer ", "authorization", "eyj"}

// maskingWriter masks what passes through, line by line.
type maskingWriter struct {
	masks

	out     io.Writer
	pending []byte
	// inKey is set between the first and the last line of a private key.
	inKey bool
}

func (w *maskingWriter) Write(data []byte) (int, error) {
	w.pending = append(w.pending, data...)

	var out strings.Builder

	// Only the new bytes can hold the end of a line.
	if at := bytes.LastIndexByte(data, '\n'); at >= 0 {
		whole := len(w.pending) - len(data) + at + 1

		for line := range strings.Lines(string(w.pending[:whole])) {
			out.WriteString(w.mask(line))
		}

		w.pending = append(w.pending[:0], w.pending[whole:]...)
	}

	// The end is held back, since a secret may have begun in it.
	if len(w.pending) > longestLine+w.longest {
		masked := w.mask(string(w.pending))
		cut := max(0, len(masked)-w.longest)
		out.WriteString(masked[:cut])
		w.pending = append(w.pending[:0], masked[cut:]...)
	}

	_, err := io.WriteString(w.out, out.String())

	return len(data), err
}

func (w *maskingWriter) flush() error {
	_, err := io.WriteString(w.out, w.mask(string(w.pending)))
	w.pending = nil

	return err
}

func (w *maskingWriter) mask(line string) string {
	wasInKey := w.inKey
	if strings.Contains(line, "PRIVATE KEY-----") {
		w.inKey = strings.LastIndex(line, "-----BEGIN") > strings.LastIndex(line, "-----END")
	} else if wasInKey {
		// A key whose end was lost must not take the rest of the log with it.
		w.inKey = keyLine.MatchString(line)
	}

	if wasInKey && w.inKey {
		return document.Mask + "\n"
	}

	line = w.known.Replace(line)

	lower := strings.ToLower(line)
	has := func(word string) bool { return strings.Contains(lower, word) }

	if slices.ContainsFunc(suspect, has) || has("://") && has("@") {
		body, ended := strings.CutSuffix(line, "\n")
		if line = diagnose.Mask(body); ended {
			line += "\n"
		}
	}

	return line
}

var keyLine = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}\s*$|[A-Za-z0-9+/]==?\s*$`)
