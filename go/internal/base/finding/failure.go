package finding

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Failure is an error with a stable reason.
type Failure struct {
	Reason Code
	cause  error
}

func (f *Failure) Error() string { return f.cause.Error() }

func (f *Failure) Unwrap() error { return f.cause }

// Failf returns an error that carries the reason. It formats as fmt.Errorf does.
func Failf(reason Code, format string, args ...any) error {
	return &Failure{Reason: reason, cause: fmt.Errorf(format, args...)}
}

// Reason is the outermost reason that an error carries.
func Reason(err error) Code {
	var failure *Failure

	switch {
	case errors.As(err, &failure):
		return failure.Reason
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled):
		return Interrupted
	default:
		return Unexpected
	}
}

// Refusal returns nil if no finding is a blocker, and otherwise a failure
// whose reason is the first blocker's code and whose text lists them under the headline.
func Refusal(headline string, findings []Finding) error {
	blockers := Blockers(findings)
	if len(blockers) == 0 {
		return nil
	}

	return Failf(blockers[0].Code, "%s\n%s", headline, Describe(blockers))
}

const mostDescribed = 8

// Describe lists the first few findings with their remedies, and counts the rest.
func Describe(findings []Finding) string {
	var lines []string

	for _, f := range findings[:min(len(findings), mostDescribed)] {
		lines = append(lines, "  "+f.String())

		if f.Remedy != "" {
			lines = append(lines, "    "+f.Remedy)
		}
	}

	if rest := len(findings) - mostDescribed; rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, listed under findings.", rest))
	}

	return strings.Join(lines, "\n")
}

// String is the finding's subject and message on one line.
func (f Finding) String() string {
	switch {
	case f.Object != "":
		return f.Object + ": " + f.Message
	case f.Node != "":
		return f.Node + ": " + f.Message
	default:
		return f.Message
	}
}

const mostNamed = 5

// Names joins the first few names for a message, and counts the rest.
func Names(names []string) string {
	if len(names) <= mostNamed {
		return strings.Join(names, ", ")
	}

	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
}

// Shorten bounds foreign text for a message. Hide its secrets first: half a secret is no longer recognized.
func Shorten(text string, mostBytes int) string {
	if len(text) <= mostBytes {
		return text
	}

	return strings.ToValidUTF8(text[:mostBytes], "") + "..."
}
