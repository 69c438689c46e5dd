package tfplan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	maxLineBytes = 1 << 20
	maxCauses    = 5
)

// knownErrors are the programs' own fixed summaries. Any other may be a provider's, and quote a machine config.
var knownErrors = []string{
	"Backend initialization required", "Error acquiring the state lock", "Failed to load plugin schemas", "Failed to read variables file",
	"Inconsistent dependency lock file", "Invalid force-replace address", "Invalid provider configuration", "Invalid target",
	"Invalid value for input variable", "Module not installed", "No configuration files", "No value for required variable",
	"Required plugins are not installed", "Saved plan is stale", "Value for undeclared variable", "Instance cannot be destroyed",
	"local-exec provisioner error", "remote-exec provisioner error",
}

// message is a line of the machine-readable output, without the fields that can hold values.
type message struct {
	Type string `json:"type"`
	Hook struct {
		Action   string `json:"action"`
		Resource struct {
			Address string `json:"addr"`
		} `json:"resource"`
	} `json:"hook"`
	Diagnostic struct {
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Address  string `json:"address"`
		Range    struct {
			Filename string `json:"filename"`
			Start    struct {
				Line int `json:"line"`
			} `json:"start"`
		} `json:"range"`
	} `json:"diagnostic"`
}

// outputFilter takes a program's output, and keeps only addresses, places in files and known errors.
type outputFilter struct {
	say    func(string)
	line   []byte
	errors []string
}

func (o *outputFilter) Write(chunk []byte) (int, error) {
	for part := range bytes.Lines(chunk) {
		o.line = append(o.line, part[:min(len(part), maxLineBytes-len(o.line))]...)

		if bytes.HasSuffix(part, []byte("\n")) {
			o.flush()
		}
	}

	return len(chunk), nil
}

func (o *outputFilter) flush() {
	var m message

	// An early failure is reported as plain text.
	if json.Unmarshal(o.line, &m) != nil {
		_, summary, _ := strings.Cut(string(o.line), "Error: ")
		o.addError(knownError(summary))
	}

	o.line = o.line[:0]

	switch progress := map[string]string{"apply_start": "begun", "apply_complete": "done", "apply_errored": "failed"}[m.Type]; {
	case m.Diagnostic.Severity == "error":
		o.addError(m.describeError())
	case progress != "" && o.say != nil:
		o.say(fmt.Sprintf("%s: %s %s", m.Hook.Resource.Address, m.Hook.Action, progress))
	}
}

func (m message) describeError() string {
	diagnostic := m.Diagnostic
	text := cmp.Or(knownError(diagnostic.Summary), "An error")

	if diagnostic.Address != "" {
		text += " in " + diagnostic.Address
	}

	if place := diagnostic.Range; place.Filename != "" {
		text += fmt.Sprintf(" (%s, line %d)", place.Filename, place.Start.Line)
	}

	return text
}

func knownError(summary string) string {
	for _, known := range knownErrors {
		if strings.HasPrefix(summary, known) {
			return known
		}
	}

	return ""
}

func (o *outputFilter) addError(text string) {
	if text != "" && len(o.errors) < maxCauses && !slices.Contains(o.errors, text) {
		o.errors = append(o.errors, text)
	}
}

// causes has a line for each error, to follow a headline.
func (o *outputFilter) causes() (text string) {
	for _, cause := range o.errors {
		text += "\n  " + cause + "."
	}

	return text
}
