package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out what a terminal would obey, such as \x1b, and keeps line ends and tabs.
// Applying it again changes nothing.
func Printable(text string) string {
	return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t")
}

// PrintableLine is Printable for text that must stay on its line, such as a table's cell.
func PrintableLine(text string) string {
	return escape(text, "")
}

func escape(text, kept string) string {
	var out strings.Builder

	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		piece, invalid := text[:size], char == utf8.RuneError && size == 1
		text = text[size:]

		if invalid || unicode.In(char, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(kept, char) {
			piece = strings.Trim(strconv.QuoteToASCII(piece), `"`)
		}

		out.WriteString(piece)
	}

	return out.String()
}

// Unquote drops the spaces and the pair of quotes that copying or a second shell leaves around a value.
func Unquote(text string) string {
	text = strings.TrimFunc(text, func(char rune) bool { return unicode.IsSpace(char) || char == '\ufeff' || char == '\u200b' })

	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}} {
		inner, opened := strings.CutPrefix(text, pair[0])
		inner, closed := strings.CutSuffix(inner, pair[1])

		if opened && closed && !strings.Contains(inner, pair[1]) {
			return strings.TrimSpace(inner)
		}
	}

	return text
}
