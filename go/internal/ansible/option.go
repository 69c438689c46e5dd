package ansible

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Option is one option, as a struct field's tags declare it: option (its name),
// doc, aliases and choices (comma-separated), default, added, and required, secret and
// path (each "true"). An option that names input files has the
// tag file, so that they are found as Ansible finds them: config for machine configs and
// patches, which may be templates, credentials, text, binary, tasks or folder.
// Embedded structs add their options to the parent's.
type Option struct {
	Name     string
	Aliases  []string
	Doc      string
	Default  string
	Choices  []string
	Required bool
	Secret   bool
	Path     bool
	File     string
	Type     reflect.Type
	// Added is the release that brought the option, if not the first.
	Added string

	index []int
}

// Suboptions lists the options inside a struct, or inside a list or map of structs.
func (o Option) Suboptions() []Option {
	inner := o.Type
	for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice || inner.Kind() == reflect.Map {
		inner = inner.Elem()
	}

	return optionsOf(inner)
}

func (o Option) names() []string {
	return append([]string{o.Name}, o.Aliases...)
}

// holdsDocument tells the text options that may arrive as a mapping: before
// 2.19, Ansible turns a templated string that holds JSON into one.
func (o Option) holdsDocument() bool {
	return strings.HasSuffix(o.Name, "content")
}

func optionsOf(structType reflect.Type) []Option {
	if structType.Kind() != reflect.Struct {
		return nil
	}

	var options []Option

	for _, field := range reflect.VisibleFields(structType) {
		if name := field.Tag.Get("option"); name != "" {
			options = append(options, Option{
				Name:     name,
				Aliases:  splitList(field.Tag.Get("aliases")),
				Doc:      field.Tag.Get("doc"),
				Default:  field.Tag.Get("default"),
				Choices:  splitList(field.Tag.Get("choices")),
				Required: field.Tag.Get("required") == "true",
				Secret:   field.Tag.Get("secret") == "true",
				Path:     field.Tag.Get("path") == "true",
				File:     field.Tag.Get("file"),
				Type:     field.Type,
				Added:    field.Tag.Get("added"),
				index:    field.Index,
			})
		}
	}

	return options
}

func findOption(options []Option, name string) (Option, bool) {
	for _, option := range options {
		if slices.Contains(option.names(), name) {
			return option, true
		}
	}

	return Option{}, false
}

// TypeName is what Ansible's documentation calls the type of an option.
func TypeName(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return TypeName(t.Elem())
	case t == durationType:
		return "str"
	case parsesItself(t) && len(optionsOf(t)) == 0:
		return "str"
	case reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint():
		return "int"
	case reflect.Zero(t).CanFloat():
		return "float"
	}

	switch t.Kind() {
	case reflect.String:
		return "str"
	case reflect.Bool:
		return "bool"
	case reflect.Slice, reflect.Array:
		return "list"
	case reflect.Map, reflect.Struct:
		return "dict"
	default:
		return "raw"
	}
}

var durationType = reflect.TypeFor[time.Duration]()

func parsesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
