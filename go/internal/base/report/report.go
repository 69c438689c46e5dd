// Package report writes a report twice: as JSON for programs, and as one self-contained HTML page for people.
package report

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/vault"
)

//go:embed page.html
var shell string

// Page makes a template from a body that defines "title" and "body", and may define "style". Cluster text is escaped.
// The body may use the classes of page.html, and its templates: findings, blockers, advice, and value for data of any shape.
func Page(body string, funcs template.FuncMap) *template.Template {
	shared := template.FuncMap{"plain": Plain, "count": Count, "blockers": finding.Blockers, "attention": attention, "kind": kind, "scalar": scalar}

	return template.Must(template.Must(template.New("page").Funcs(shared).Funcs(funcs).Parse(shell)).Parse(body))
}

// attention keeps the warnings and blockers.
func attention(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(finding.Sorted(findings), func(f finding.Finding) bool { return f.Severity == finding.Info })
}

func kind(value any) string {
	switch v := reflect.ValueOf(value); {
	case value == nil, value == "", (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0:
		return "empty"
	case v.Kind() == reflect.Map:
		return "mapping"
	case v.Kind() == reflect.Slice:
		return "list"
	default:
		return "scalar"
	}
}

// scalar writes a number from JSON without an exponent.
func scalar(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}

	return fmt.Sprint(value)
}

// Paths names the two files of a report. Dest may end in either extension, or in none.
func Paths(dest string) (jsonPath, htmlPath string) {
	return stemOf(dest) + ".json", stemOf(dest) + ".html"
}

func stemOf(dest string) string {
	return strings.TrimSuffix(strings.TrimSuffix(dest, ".json"), ".html")
}

// Write writes both files, each whole or not at all, and makes their folder if need be.
func Write(dest string, data any, page *template.Template) error {
	jsonPath, htmlPath := Paths(dest)

	if err := os.MkdirAll(filepath.Dir(dest), 0o750); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}

	text, err := json.MarshalIndent(data, "", "  ")
	if err != nil {
		return err
	}

	if err := atomicfile.Write(jsonPath, []byte(vault.HidePassword(string(text))+"\n")); err != nil {
		return err
	}

	var html strings.Builder
	if err := page.Execute(&html, data); err != nil {
		return err
	}

	return atomicfile.Write(htmlPath, []byte(vault.HidePassword(html.String())))
}
