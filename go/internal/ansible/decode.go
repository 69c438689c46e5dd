package ansible

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// decoder fills an options struct from JSON values, and collects every problem instead of stopping at the first.
type decoder struct {
	given    map[string]bool
	secrets  *masker
	problems []string
}

// Decode checks arguments as a run would, and returns a pointer to the module's options struct.
// Numbers in the arguments are json.Number.
func (d Definition) Decode(arguments map[string]any) (any, error) {
	return d.decode(arguments, &Call{})
}

func (d Definition) decode(arguments map[string]any, call *Call) (any, error) {
	opts := reflect.New(d.options)
	dec := decoder{given: map[string]bool{}, secrets: &call.secrets}
	dec.object("", arguments, opts.Elem())
	call.given = dec.given

	if holder, ok := opts.Interface().(policyHolder); ok {
		dec.problems = append(dec.problems, policyProblems(holder.policy())...)
	}

	if timeout, ok := timeoutOf(opts.Interface()); ok && timeout == 0 && dec.given["timeout"] {
		dec.fail("timeout", "must be longer than zero")
	}

	switch len(dec.problems) {
	case 0:
		return opts.Interface(), nil
	case 1:
		return nil, finding.Failf(finding.InvalidArgument, "%s did nothing: %s", d.Name, dec.problems[0])
	default:
		return nil, finding.Failf(finding.InvalidArgument, "%s did nothing:\n  %s", d.Name, strings.Join(dec.problems, "\n  "))
	}
}

func (d *decoder) fail(path, format string, args ...any) {
	d.problems = append(d.problems, "option "+path+" "+fmt.Sprintf(format, args...))
}

// object fills a struct. With nil values, the struct's own option was left out, so nothing in it is required.
func (d *decoder) object(prefix string, values map[string]any, target reflect.Value) {
	options := optionsOf(target.Type())
	d.refuseUnknown(prefix, values, options)

	for _, option := range options {
		path, field := prefix+option.Name, target.FieldByIndex(option.index)
		value, given := d.pick(path, values, option)

		switch {
		case given:
			d.supplied(path, option, value, field)
		case option.Default != "":
			d.value(path, option, option.Default, field)
		case option.Required && (values != nil || prefix == ""):
			d.fail(path, "is required")
		case field.Kind() == reflect.Struct:
			d.object(path+".", nil, field)
		}
	}
}

func (d *decoder) supplied(path string, option Option, value any, field reflect.Value) {
	if option.Secret {
		d.secrets.addValue(value)
	}

	if misplacesKey(option, value) {
		d.fail(path, "holds a private key. Give credentials as talosconfig_content or kubeconfig_content")

		return
	}

	before := len(d.problems)
	d.value(path, option, value, field)

	if len(d.problems) > before {
		return
	}

	d.given[path] = true

	if option.Required && field.Kind() == reflect.Slice && field.Len() == 0 {
		d.fail(path, "is required, and the list is empty")
	}
}

// misplacesKey finds credentials in an option that takes names, which a later message would quote.
func misplacesKey(option Option, value any) bool {
	if option.Secret || option.Path || option.File != "" || option.holdsDocument() {
		return false
	}

	if list, ok := value.([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return misplacesKey(option, item) })
	}

	given, _ := value.(string)

	return text.HoldsPrivateKey(given)
}

func (d *decoder) refuseUnknown(prefix string, values map[string]any, options []Option) {
	var known []string
	for _, option := range options {
		known = append(known, option.names()...)
	}

	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			d.fail(prefix+finding.Shorten(name, longestQuoted), "is unknown. %s", text.Suggest(name, known))
		}
	}
}

// pick finds the option's value under any of its names.
func (d *decoder) pick(path string, values map[string]any, option Option) (value any, given bool) {
	var first string

	for _, name := range option.names() {
		switch {
		case unset(values[name]):
		case first == "":
			first = name
		case !reflect.DeepEqual(values[name], values[first]):
			d.fail(path, "is given twice, as %s and as %s", first, name)
		}
	}

	return values[first], first != ""
}

// unset lets roles pass variables that the user left alone. Before 2.19, a templated null arrives as "".
func unset(value any) bool {
	return value == nil || value == ""
}

func (d *decoder) value(path string, option Option, value any, target reflect.Value) {
	_, isMapping := value.(map[string]any)

	switch kind := target.Kind(); {
	case kind == reflect.Interface:
		if value != nil {
			target.Set(reflect.ValueOf(withNativeNumbers(value)))
		}
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.value(path, option, value, target.Elem())
	case parsesItself(target.Type()) && (!isMapping || len(optionsOf(target.Type())) == 0):
		d.scalar(path, option, value, target)
	case (kind == reflect.Slice || kind == reflect.Map || kind == reflect.Struct) && cutShort(value):
		d.fail(path, "ends in a comma. In -e and -a, Ansible drops all that follows a space: write a,b with no space and no comma at the end")
	case kind == reflect.Slice:
		d.list(path, option, value, target)
	case kind == reflect.Map, kind == reflect.Struct:
		d.mapping(path, option, value, target)
	default:
		d.scalar(path, option, value, target)
	}
}

func (d *decoder) scalar(path string, option Option, value any, target reflect.Value) {
	if err := setScalar(option, value, target); err != nil {
		d.fail(path, "%v", err)
	}
}

func (d *decoder) list(path string, option Option, value any, target reflect.Value) {
	elementType := TypeName(target.Type().Elem())
	items := asList(value, elementType != "raw" && elementType != "dict")
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))

	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)

		// Dropping it instead could turn a list of one node into no list, which means every node.
		if unset(item) {
			d.fail(itemPath, "is empty")

			continue
		}

		d.value(itemPath, option, item, target.Index(i))
	}
}

func (d *decoder) mapping(path string, option Option, value any, target reflect.Value) {
	values, ok := asMapping(value)
	if !ok {
		d.fail(path, "must be a dictionary, not %s", describe(option, value))

		return
	}

	if target.Kind() == reflect.Struct {
		d.object(path+".", values, target)

		return
	}

	target.Set(reflect.MakeMapWithSize(target.Type(), len(values)))

	for _, key := range slices.Sorted(maps.Keys(values)) {
		element := reflect.New(target.Type().Elem()).Elem()
		if values[key] != nil {
			d.value(path+"."+finding.Shorten(key, longestQuoted), option, values[key], element)
		}

		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), element)
	}
}
