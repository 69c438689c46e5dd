package docgen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
)

type document struct{ strings.Builder }

func newDocument(title string) *document {
	var d document

	fmt.Fprintf(&d, "<!-- %s -->\n\n# %s\n", marker, title)

	return &d
}

func (d *document) paragraphs(texts ...string) {
	for _, text := range texts {
		fmt.Fprintf(d, "\n%s\n", strings.TrimSpace(toMarkdown(text)))
	}
}

func (d *document) section(title string) {
	fmt.Fprintf(d, "\n## %s\n", title)
}

func (d *document) table(columns ...string) {
	d.WriteString("\n")
	d.row(columns...)
	d.WriteString("|" + strings.Repeat("---|", len(columns)) + "\n")
}

func (d *document) row(cells ...string) {
	for _, cell := range cells {
		d.WriteString("| " + strings.ReplaceAll(strings.Join(strings.Fields(toMarkdown(cell)), " "), "|", `\|`) + " ")
	}

	d.WriteString("|\n")
}

func (d *document) optionRows(prefix string, options entries) {
	for _, option := range options {
		meaning, fallback := slices.Clone(option.Description), ""

		if len(option.Choices) > 0 {
			meaning = append(meaning, "One of "+code(option.Choices...)+".")
		}

		if len(option.Aliases) > 0 {
			meaning = append(meaning, "Also called "+code(option.Aliases...)+".")
		}

		if option.Required {
			fallback = "required"
		} else if option.Default != nil && option.Default != "" {
			fallback = code(literal(option.Default))
		}

		d.row(code(prefix+option.name), option.typeText(), fallback, strings.Join(meaning, " "))
		d.optionRows(prefix+option.name+".", slices.Concat(option.Suboptions, option.Options))
	}
}

func (d *document) resultRows(prefix string, keys entries) {
	for _, key := range keys {
		meaning := strings.Join(key.Description, " ")
		if key.Returned != "" && key.Returned != "always" {
			meaning += " Returned: " + key.Returned + "."
		}

		d.row(code(prefix+key.name), key.typeText(), meaning)
		d.resultRows(prefix+key.name+".", key.Contains)
	}
}

func (e entry) typeText() string {
	if e.Elements != "" {
		return e.Type + " of " + e.Elements
	}

	return cmp.Or(e.Type, "str")
}

func literal(value any) string {
	if _, isText := value.(string); !isText {
		if encoded, err := json.Marshal(value); err == nil {
			return string(encoded)
		}
	}

	return fmt.Sprint(value)
}

func code(words ...string) string {
	return "`" + strings.Join(words, "`, `") + "`"
}

var (
	codeMarkup   = regexp.MustCompile(`\b(?:[OVCEI]|RV)\(((?:[^)\\]|\\.)*)\)`)
	moduleMarkup = regexp.MustCompile(`\bM\(([\w.]+)\)`)
	urlMarkup    = regexp.MustCompile(`\bU\(([^)]+)\)`)
)

// toMarkdown translates the markup of Ansible's documentation.
func toMarkdown(text string) string {
	text = codeMarkup.ReplaceAllString(text, "`$1`")
	text = moduleMarkup.ReplaceAllString(text, "`$1`")

	return urlMarkup.ReplaceAllString(text, "<$1>")
}

func (p modulePage) markdown() string {
	d := newDocument(collection + "." + p.Module)
	d.paragraphs(p.Summary + ".")
	d.paragraphs(p.Description...)

	traits := "Supports check mode."

	if p.definition.ReadOnly {
		traits = "Never changes anything."
	} else if p.definition.Diff {
		traits = "Supports check mode and `--diff`."
	}

	if groups := actionGroups(p.definition); len(groups) > 0 {
		traits += " Action groups: " + code(groups...) + "."
	}

	d.paragraphs(traits)
	d.section("Options")
	d.table("Option", "Type", "Default", "Meaning")
	d.optionRows("", p.Options)

	if len(p.Notes) > 0 {
		d.section("Notes")
		d.paragraphs(p.Notes...)
	}

	d.section("Examples")
	fmt.Fprintf(d, "\n```yaml\n%s\n```\n", p.examples)
	d.section("Result")
	d.table("Key", "Type", "Meaning")
	d.resultRows("", p.results)

	return d.String()
}

func (p rolePage) markdown() string {
	d := newDocument(collection + "." + p.name)
	d.paragraphs(strings.TrimSuffix(p.Summary, ".") + ".")
	d.paragraphs(p.Description...)
	d.section("Variables")
	d.table("Variable", "Type", "Default", "Meaning")
	d.optionRows("", p.Options)

	if p.Examples != "" {
		d.section("Examples")
		fmt.Fprintf(d, "\n```yaml\n%s```\n", p.Examples)
	}

	return d.String()
}

func findingsPage() string {
	d := newDocument("Finding codes")
	d.paragraphs("A code appears as `code` in a result's `findings`, and as the `reason` of a failure. " +
		"The options `accept` and `refuse` take the codes of findings, alone or as `code:object`. " +
		"Each finding carries its own `remedy`.")
	d.table("Code", "Meaning")

	for _, known := range finding.Codes() {
		d.row(code(string(known)), known.Meaning())
	}

	return d.String()
}

func indexPage(modules ansible.Registry, roles []rolePage) string {
	d := newDocument("Reference")
	d.paragraphs("`ansible-doc` shows the same text. See also the [finding codes](findings.md).")
	d.section("Roles")
	d.table("Role", "Job")

	for _, role := range roles {
		d.row(fmt.Sprintf("[%[1]s](roles/%[1]s.md)", role.name), strings.TrimSuffix(role.Summary, "."))
	}

	d.section("Modules")
	d.table("Module", "Job")

	for _, name := range modules.Names() {
		d.row(fmt.Sprintf("[%[1]s](modules/%[1]s.md)", name), strings.TrimSuffix(modules[name].Summary, "."))
	}

	return d.String()
}
