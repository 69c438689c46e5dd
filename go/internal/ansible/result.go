package ansible

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/base/report"
)

// CommonResult holds the keys that every module returns beside its own.
type CommonResult struct {
	Changed  bool              `json:"changed" doc:"Whether anything was changed, on a failure too. In check mode, whether anything would be."`
	Msg      string            `json:"msg" doc:"What happened. On a failure: the evidence, the state left behind and the next step."`
	Reason   finding.Code      `json:"reason,omitempty" returned:"failure" doc:"A stable code for the failure: that of the first blocker, or one such as V(timeout), V(invalid_argument), V(unreachable) or V(credentials)."`
	Findings []finding.Finding `json:"findings" doc:"Everything that the checks found, gravest first."`
	Steps    []progress.Step   `json:"steps" doc:"What was done, in order."`
}

// envelope adds the keys that Ansible itself interprets.
type envelope struct {
	CommonResult

	Failed   bool     `json:"failed"`
	Warnings []string `json:"warnings,omitempty"`
	Diff     any      `json:"diff,omitempty"`
}

const (
	longestMsg     = 4000
	longestWarning = 400
	mostWarnings   = 5
)

// result assembles what Ansible receives. own is a pointer to the module's result struct, or nil.
func (c *Call) result(req request, own any, failure error) (map[string]any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	common := envelope{
		CommonResult: CommonResult{Changed: c.Tracker.Changed(), Msg: c.summary, Findings: c.Tracker.Findings(), Steps: c.Tracker.Steps()},
		Failed:       failure != nil,
	}

	if failure != nil {
		common.Msg, common.Reason = failure.Error(), finding.Reason(failure)
	}

	common.nameVariables(c.Caller)

	// Masked before it is cut, or the cut could leave half a secret that no longer matches.
	common.Msg = finding.Shorten(c.secrets.mask(common.Msg), longestMsg)

	if req.Diff {
		common.Diff = c.diff
	}

	// Ansible prints warnings in spite of no_log.
	if !req.NoLog {
		common.Warnings = c.warnings(common.Findings)
	}

	result := map[string]any{}

	for _, part := range []any{own, &common} {
		keys, err := toMapping(part)
		if err != nil {
			return nil, fmt.Errorf("the result cannot be written as JSON: %w", err)
		}

		maps.Copy(result, keys)
	}

	for key, value := range result {
		result[key] = c.secrets.maskValue(value)
	}

	c.maskVaulted(result)
	makePrintable(result)

	return result, nil
}

// nameVariables makes the advice name the calling role's variables, and not the module's options.
func (r *CommonResult) nameVariables(caller remedy.Caller) {
	for i := range r.Findings {
		f := &r.Findings[i]

		if renamed := caller.Remedy(f.Remedy); renamed != f.Remedy {
			r.Msg, f.Remedy = strings.ReplaceAll(r.Msg, f.Remedy, renamed), renamed
		}
	}

	r.Msg = caller.Message(r.Msg)
}

// warnings shows one finding of each code, so that fifty pods of one kind cannot crowd out the rest.
func (c *Call) warnings(findings []finding.Finding) []string {
	var firsts []finding.Finding

	counts := map[finding.Code]int{}

	for _, f := range findings {
		if f.Severity != finding.Warning {
			continue
		}

		if counts[f.Code]++; counts[f.Code] == 1 {
			firsts = append(firsts, f)
		}
	}

	var lines []string

	for _, f := range firsts[:min(len(firsts), mostWarnings)] {
		label := string(f.Code)
		if more := counts[f.Code] - 1; more > 0 {
			label += fmt.Sprintf(", and %d more like it under findings", more)
		}

		lines = append(lines, fmt.Sprintf("%s [%s]", finding.Shorten(report.Plain(c.secrets.mask(f.String())), longestWarning), label))
	}

	if rest := len(firsts) - mostWarnings; rest > 0 {
		lines = append(lines, fmt.Sprintf("%d more kinds of warning are listed under findings.", rest))
	}

	return lines
}

func toMapping(pointer any) (map[string]any, error) {
	fillCollections(reflect.ValueOf(pointer))

	encoded, err := json.Marshal(pointer)
	if err != nil {
		return nil, err
	}

	var mapping map[string]any

	err = parseJSON(string(encoded), &mapping)

	return mapping, err
}

// fillCollections makes nil slices and maps empty, since Jinja cannot loop over null.
func fillCollections(value reflect.Value) {
	if !value.IsValid() || value.Type().Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}

	switch value.Kind() {
	case reflect.Pointer:
		fillCollections(value.Elem())
	case reflect.Interface:
		if !value.IsNil() && value.CanSet() {
			value.Set(filledCopy(value.Elem()))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() || field.Anonymous {
				fillCollections(value.Field(i))
			}
		}
	case reflect.Slice:
		if value.IsNil() && value.CanSet() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}

		for i := range value.Len() {
			fillCollections(value.Index(i))
		}
	case reflect.Map:
		if value.CanSet() {
			filled := reflect.MakeMapWithSize(value.Type(), value.Len())
			for key, element := range value.Seq2() {
				filled.SetMapIndex(key, filledCopy(element))
			}

			value.Set(filled)
		}
	default:
	}
}

func filledCopy(value reflect.Value) reflect.Value {
	settable := reflect.New(value.Type()).Elem()
	settable.Set(value)
	fillCollections(settable)

	return settable
}
