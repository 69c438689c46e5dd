package finding

import (
	"maps"
	"slices"
)

// Code is the stable name of a kind of finding or failure. Playbooks match on
// it, so a released code is never renamed.
type Code string

var meanings = map[Code]string{}

// Define declares a code, from a package-level variable of the package that
// raises it. The meaning is one sentence for the generated reference.
func Define(name, meaning string) Code {
	code := Code(name)
	if _, taken := meanings[code]; taken {
		panic("finding code defined twice: " + name)
	}

	meanings[code] = meaning

	return code
}

// Codes lists every defined code in order.
func Codes() []Code {
	return slices.Sorted(maps.Keys(meanings))
}

// Meaning is the sentence that the code was defined with, or empty for an unknown code.
func (c Code) Meaning() string {
	return meanings[c]
}

// Reasons for failure that any module can give.
var (
	InvalidArgument = Define("invalid_argument", "An option is missing, unknown or malformed.")
	Credentials     = Define("credentials", "A talosconfig or kubeconfig is missing, unusable, refused, or lacks a permission.")
	Unreachable     = Define("unreachable", "A node or an API did not answer.")
	Timeout         = Define("timeout", "The work did not finish within its timeout.")
	Interrupted     = Define("interrupted", "A signal stopped the run.")
	Unexpected      = Define("error", "Something failed for which there is no more precise code.")
)
