// Package report writes a report twice: as JSON for programs, and as one self-contained HTML page for people.
package report

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"strings"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
)

//go:embed page.html
var shell string

// Page makes a template from a body that defines "title" and "body", and may define "style". It may use
// {{template "findings" list}}, the functions plain, blockers and count,
// and the classes verdict, facts, ok, warning, blocker, info and muted. Cluster text is escaped.
func Page(body string, funcs template.FuncMap) *template.Template {
	shared := template.FuncMap{"plain": Plain, "blockers": finding.Blockers, "count": Count}

	return template.Must(template.Must(template.New("page").Funcs(shared).Funcs(funcs).Parse(shell)).Parse(body))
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

	if err := atomicfile.Write(jsonPath, append(text, '\n')); err != nil {
		return err
	}

	return atomicfile.Stream(htmlPath, func(w io.Writer) error { return page.Execute(w, data) })
}
