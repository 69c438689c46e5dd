// Package remedy words advice for the role that shows it: with that role's variables, and with commands that can be pasted.
package remedy

import (
	"regexp"
	"slices"
	"strings"
)

// Caller is the role that runs a module. The zero value stands for a task of the user's own, and changes no text.
type Caller struct {
	Role string `json:"role"`
	// Variables are the names of the role's variables, in full.
	Variables []string `json:"variables"`
	// Skip holds, by role, the nodes that it skips already. A flag for one more would replace them.
	Skip map[string][]string `json:"skip"`
	// Arguments lead ansible-playbook to the same cluster.
	Arguments []string `json:"arguments"`
	// CanReplace is set if those arguments also tell replace_node how to make a machine.
	CanReplace bool `json:"can_replace"`
}

// Variable is the role's variable for a module's option, or empty if it has none.
func (c Caller) Variable(option string) string {
	// The second form is for a name that the prefix overlaps, as recover_on in etcd_recover_on.
	first, rest, _ := strings.Cut(option, "_")

	switch {
	case slices.Contains(c.Variables, c.Role+"_"+option):
		return c.Role + "_" + option
	case strings.HasSuffix(c.Role, "_"+first) && slices.Contains(c.Variables, c.Role+"_"+rest):
		return c.Role + "_" + rest
	default:
		return ""
	}
}

// word matches a whole token with what follows it, so that part of a path, an address or a list of codes is never taken for an option.
var word = regexp.MustCompile(`(^|[\s(])([a-z][a-z0-9_]*)(: \[|: true|: false|: |[^\s]*)`)

// Remedy renames the options in advice. An option is a name with an underscore, or any name before a colon.
func (c Caller) Remedy(text string) string { return c.rename(text, true) }

// Message is Remedy for text that may quote the cluster, where a plain word before a colon is seldom an option.
func (c Caller) Message(text string) string { return c.rename(text, false) }

func (c Caller) rename(text string, advice bool) string {
	var renamed strings.Builder

	for {
		at := word.FindStringSubmatchIndex(text)
		if at == nil {
			return renamed.String() + text
		}

		name, after := text[at[4]:at[5]], text[at[6]:at[7]]
		opensText := renamed.Len() == 0 && at[4] == 0
		isSet := strings.HasPrefix(after, ": ") && (advice || opensText || after != ": ")
		isNamed := strings.Contains(name, "_") && !strings.ContainsAny(after, "/-=@")

		if variable := c.Variable(name); variable != "" && (isSet || isNamed) {
			name = variable
		}

		// The space after a colon may begin the next word.
		end := at[7]
		if after == ": " {
			end--
		}

		renamed.WriteString(text[:at[4]] + name + text[at[5]:end])
		text = text[end:]
	}
}

// Playbook is the command that runs one of the collection's playbooks on the same cluster. Variables are given as name=value.
func (c Caller) Playbook(name string, variables ...string) string {
	words := slices.Concat([]string{"ansible-playbook", "daytwo.talos." + name}, c.Arguments)
	for _, variable := range variables {
		words = append(words, "-e", variable)
	}

	for i := range words {
		words[i] = quote(words[i])
	}

	return strings.Join(words, " ")
}

// SkipFlag is the flag that adds nodes to those that the role skips, or empty if it cannot skip any.
func (c Caller) SkipFlag(nodes ...string) string {
	if c.Variable("skip") == "" {
		return ""
	}

	return c.SkipFlagOf(c.Role, nodes...)
}

// SkipFlagOf is SkipFlag for another role, which must be able to skip.
func (c Caller) SkipFlagOf(role string, nodes ...string) string {
	all := slices.Concat(c.Skip[role], nodes)
	slices.Sort(all)

	return "-e " + quote(role+"_skip="+strings.Join(slices.Compact(all), ","))
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func quote(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}

	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
