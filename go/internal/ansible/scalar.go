package ansible

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"daytwo.talos/internal/base/home"
	"daytwo.talos/internal/base/text"
)

// setScalar converts leniently, since ad hoc arguments are all strings. Its errors continue "option x ...".
func setScalar(option Option, value any, target reflect.Value) error {
	if target.Kind() == reflect.String || parsesItself(target.Type()) {
		return setText(option, value, target)
	}

	if wanted := setParsed(text.Unquote(fmt.Sprint(value)), target); wanted != "" {
		return fmt.Errorf("must be %s, not %s", wanted, describe(option, value))
	}

	return nil
}

// setParsed returns what was wanted if the text is not that.
func setParsed(text string, target reflect.Value) (wanted string) {
	switch {
	case target.Type() == durationType:
		duration, ok := parseDuration(text)
		if !ok {
			return "seconds, or a duration such as 90s, 10m, 1h 30m or 7d"
		}

		target.SetInt(int64(duration))
	case target.Kind() == reflect.Bool:
		truth, ok := booleans[strings.ToLower(text)]
		if !ok {
			return "true or false"
		}

		target.SetBool(truth)
	case target.CanInt():
		number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, target.Type().Bits())
		if err != nil {
			return "a whole number"
		}

		target.SetInt(number)
	case target.CanUint():
		number, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, target.Type().Bits())
		if err != nil {
			return "a whole number, zero or more"
		}

		target.SetUint(number)
	default:
		number, err := strconv.ParseFloat(text, target.Type().Bits())
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return "a number"
		}

		target.SetFloat(number)
	}

	return ""
}

var booleans = map[string]bool{
	"true": true, "yes": true, "on": true, "y": true, "t": true, "1": true,
	"false": false, "no": false, "off": false, "n": false, "f": false, "0": false,
}

func setText(option Option, value any, target reflect.Value) error {
	given, err := asText(option, value)
	if err != nil {
		return err
	}

	if !option.Secret && !option.holdsDocument() {
		given = tidy(given)
	}

	if len(option.Choices) > 0 {
		at := slices.IndexFunc(option.Choices, func(choice string) bool { return strings.EqualFold(choice, given) })
		if at < 0 {
			return fmt.Errorf("must be one of %s, not %s", strings.Join(option.Choices, ", "), describe(option, value))
		}

		given = option.Choices[at]
	}

	if option.Path {
		if given, err = asPath(given); err != nil {
			return err
		}
	}

	// These are handed to other programs, and not to the reader of files.
	if (option.File == "tasks" || option.File == "folder") && text.WasSearchedFor(given) {
		if given, err = text.Locate(given); err != nil {
			return fmt.Errorf("is not valid: %w", err)
		}
	}

	parser, ok := target.Addr().Interface().(encoding.TextUnmarshaler)
	if !ok {
		target.SetString(given)

		return nil
	}

	if err := parser.UnmarshalText([]byte(given)); err != nil {
		return fmt.Errorf("is not valid: %w", err)
	}

	return nil
}

// tidy drops stray spaces and quotes from a single line. It never leaves nothing, which would mean the default.
func tidy(given string) string {
	if bare := text.Unquote(given); bare != "" && !strings.Contains(bare, "\n") {
		return bare
	}

	return given
}

func asText(option Option, value any) (string, error) {
	switch typed := value.(type) {
	case string:
		return typed, nil
	case bool:
		return strconv.FormatBool(typed), nil
	case json.Number:
		if strings.ContainsAny(typed.String(), ".eE") {
			return "", fmt.Errorf("must be text, but YAML made a float of it (%s), which loses digits: 1.10 becomes 1.1. Quote it", describe(option, value))
		}

		return typed.String(), nil
	}

	if !option.holdsDocument() {
		return "", fmt.Errorf("must be text, not %s", describe(option, value))
	}

	document, err := json.Marshal(value)

	return string(document), err
}

func asPath(path string) (string, error) {
	// Other text that looks like content may still name a file, which the reader finds out.
	if strings.Contains(strings.TrimSpace(path), "\n") || strings.HasPrefix(path, `{"`) || text.HoldsPrivateKey(path) {
		return "", text.ErrContentAsPath
	}

	return home.Expand(path)
}

const longestQuoted = 60

// describe names a wrong value. Only short ones are quoted, as a long one may be a misplaced secret.
func describe(option Option, value any) string {
	switch value.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "a dictionary"
	}

	text := fmt.Sprint(value)
	if option.Secret || len(text) > longestQuoted || strings.Contains(text, "\n") {
		return "the text that was given"
	}

	if _, isString := value.(string); isString {
		return strconv.Quote(text)
	}

	return text
}
