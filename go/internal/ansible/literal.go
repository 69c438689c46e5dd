package ansible

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"daytwo.talos/internal/base/text"
)

// asList reads a list, its JSON or Python spelling, or a single item. If the
// items are words, text is also split at commas.
func asList(value any, words bool) []any {
	text, isText := value.(string)
	if isText {
		if parsed, ok := parseLiteral(text); ok {
			value = parsed
		} else if words {
			return splitWords(text)
		}
	}

	if list, ok := value.([]any); ok {
		return list
	}

	if isText {
		return []any{text}
	}

	return []any{value}
}

// bracketed matches [a,b], which is what is left of ['a','b'] after a shell, but not [::1]:50000,[::2].
var bracketed = regexp.MustCompile(`^\[([^\[\]]*)\]$`)

// cutShort recognizes what Ansible leaves of -e "skip=w1, w2". Text that still has a space was not cut.
func cutShort(value any) bool {
	given, _ := value.(string)

	return strings.HasSuffix(given, ",") && !strings.ContainsFunc(given, unicode.IsSpace)
}

// splitWords also splits at line ends, as a list from a file or a form has them.
func splitWords(list string) []any {
	var items []any
	for _, word := range splitList(strings.ReplaceAll(bracketed.ReplaceAllString(text.Unquote(list), "$1"), "\n", ",")) {
		items = append(items, word)
	}

	if len(items) == 0 {
		return []any{""}
	}

	return items
}

func splitList(text string) []string {
	var words []string

	for word := range strings.SplitSeq(text, ",") {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}

	return words
}

// asMapping reads a dictionary, its JSON or Python spelling, or a=1,b=2.
func asMapping(value any) (map[string]any, bool) {
	if text, isText := value.(string); isText {
		parsed, ok := parseLiteral(text)
		if !ok {
			return parsePairs(text)
		}

		value = parsed
	}

	mapping, ok := value.(map[string]any)

	return mapping, ok
}

func parsePairs(text string) (map[string]any, bool) {
	pairs := map[string]any{}

	for _, pair := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, false
		}

		pairs[key] = value
	}

	return pairs, true
}

// parseLiteral reads a list or a dictionary as JSON or Python writes it.
func parseLiteral(text string) (any, bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil, false
	}

	var value any
	if parseJSON(text, &value) == nil {
		return value, true
	}

	err := parseJSON(pythonToken.ReplaceAllStringFunc(text, pythonToJSON), &value)

	return value, err == nil
}

var pythonToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None)\b`)

func pythonToJSON(token string) string {
	if word, ok := map[string]string{"True": "true", "False": "false", "None": "null"}[token]; ok {
		return word
	}

	var text strings.Builder

	for rest := token[1 : len(token)-1]; rest != ""; {
		char, _, tail, err := strconv.UnquoteChar(rest, token[0])
		if err != nil {
			return token
		}

		text.WriteRune(char)

		rest = tail
	}

	quoted, err := json.Marshal(text.String())
	if err != nil {
		return token
	}

	return string(quoted)
}

// parseJSON keeps numbers as written, so that 1.10 is seen to be a float and a 64-bit ID stays whole.
func parseJSON(text string, target any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()

	if err := decoder.Decode(target); err != nil {
		return err
	}

	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the JSON value")
	}

	return nil
}

// withNativeNumbers turns each json.Number into an int64, uint64 or float64, which any encoder writes as a number.
func withNativeNumbers(value any) any {
	return mapLeaves(value, func(leaf any) any {
		number, ok := leaf.(json.Number)
		if !ok {
			return leaf
		}

		if whole, err := number.Int64(); err == nil {
			return whole
		}

		if large, err := strconv.ParseUint(number.String(), 10, 64); err == nil {
			return large
		}

		fraction, _ := number.Float64()

		return fraction
	})
}

// mapLeaves copies a JSON value, with each scalar replaced.
func mapLeaves(value any, replace func(leaf any) any) any {
	switch typed := value.(type) {
	case []any:
		list := make([]any, len(typed))
		for i, item := range typed {
			list[i] = mapLeaves(item, replace)
		}

		return list
	case map[string]any:
		mapping := make(map[string]any, len(typed))
		for key, item := range typed {
			mapping[key] = mapLeaves(item, replace)
		}

		return mapping
	default:
		return replace(value)
	}
}
