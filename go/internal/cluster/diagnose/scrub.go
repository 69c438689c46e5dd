package diagnose

import (
	"regexp"
	"strings"
	"unicode"

	"daytwo.talos/internal/base/finding"
)

const (
	hidden     = "********"
	secretName = `(?:token|secret|passw(?:or)?d|passphrase|(?:private|preshared|auth|api|access|secret)[_-]?key)`
)

var (
	keyBegins  = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$)`)
	// The form of Talos's machine token and of Kubernetes's bootstrap token.
	joinToken  = regexp.MustCompile(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b`)
	namedValue = regexp.MustCompile(
		`(?i)((?:` + secretName + `|\bauth)\\?["']?[ \t]*[:=][ \t]*)` +
			`(?:\\"[^"]*"|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s&]+)`)
	// A flag whose value is the next word, on a command line or in a list of arguments.
	flagValue     = regexp.MustCompile(`(?i)(--[\w-]*` + secretName + `["']?,?[ \t]+)(?:"[^"]*"|'[^']*'|[^\s-]\S*)`)
	webToken      = regexp.MustCompile(`\beyJ[\w-]+\.[\w-]+\.[\w-]*`)
	authorization = regexp.MustCompile(`(?i)(\bbearer |authorization["']?: ["']?basic )[\w.~+/=-]{12,}`)
	urlPassword   = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+@`)
	encodedRun    = regexp.MustCompile(`[A-Za-z0-9+/]{40,}={0,2}`)
)

// Scrub hides whatever has the shape of a key, a token or a password, and bounds the length.
func Scrub(text string) string {
	return finding.Shorten(strings.ToValidUTF8(Mask(text), "?"), longestLine)
}

// Mask is Scrub that leaves the rest of the text as it is.
func Mask(text string) string {
	text = privateKey.ReplaceAllString(text, hidden)
	text = joinToken.ReplaceAllString(text, hidden)
	text = webToken.ReplaceAllString(text, hidden)
	text = authorization.ReplaceAllString(text, "${1}"+hidden)
	text = namedValue.ReplaceAllString(text, "${1}"+hidden)
	text = flagValue.ReplaceAllString(text, "${1}"+hidden)
	text = urlPassword.ReplaceAllString(text, "${1}"+hidden+"@")
	text = encodedRun.ReplaceAllStringFunc(text, func(run string) string {
		if looksEncoded(run) {
			return hidden
		}

		return run
	})

	return text
}

// looksEncoded tells base64 from paths and digests, which have few capitals or none.
func looksEncoded(run string) bool {
	capitals := 0

	for _, letter := range run {
		if unicode.IsUpper(letter) {
			capitals++
		}
	}

	return strings.HasSuffix(run, "=") && capitals > 0 || capitals*6 >= len(run)
}
