package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// readTimeout is the longest that a read may take on one node. A snapshot is the slowest.
const readTimeout = 5 * time.Minute

// assumption is something that the collection takes to be true of Talos.
type assumption struct {
	statement string
	// on chooses the nodes to try it on.
	on  func(*cluster) []*node
	try func(context.Context, *node) error
}

// skipError is why an assumption cannot be tried on a node.
type skipError string

func (e skipError) Error() string { return string(e) }

type outcome string

const (
	holds   outcome = "holds"
	broken  outcome = "BROKEN"
	skipped outcome = "not tried"
)

type result struct {
	statement string
	outcome   outcome
	detail    string
}

// tryAll makes no further change once anything is broken, since the cluster's state is then unknown.
func tryAll(ctx context.Context, c *cluster, opts options, out io.Writer) []result {
	var results []result
	record := func(r result) {
		results = append(results, r)
		_, _ = fmt.Fprintf(out, "%-9s  %s\n", r.outcome, r.statement)
		if r.outcome == broken {
			_, _ = fmt.Fprintf(out, "%9s  %s\n", "", r.detail)
		}
	}
	for _, a := range reads {
		record(a.run(ctx, c, min(readTimeout, opts.timeout)))
	}
	for _, a := range slices.Concat(configWrites, otherWrites, upgrades) {
		switch {
		case opts.disrupt == "":
			record(result{a.statement, skipped, "it changes the cluster"})
		case slices.ContainsFunc(results, func(r result) bool { return r.outcome == broken }):
			record(result{a.statement, skipped, "an earlier assumption is broken"})
		default:
			record(a.run(ctx, c, opts.timeout))
		}
	}
	return results
}

func (a assumption) run(ctx context.Context, c *cluster, timeout time.Duration) result {
	r := result{a.statement, skipped, "the cluster has no node for it"}
	for _, n := range a.on(c) {
		attempt, cancel := context.WithTimeout(n.addressed(ctx), timeout)
		err := a.try(attempt, n)
		cancel()
		switch reason, skip := errors.AsType[skipError](err); {
		case ctx.Err() != nil:
			return result{a.statement, skipped, "the run was interrupted"}
		case err == nil:
			r = result{statement: a.statement, outcome: holds}
		case !skip:
			return result{a.statement, broken, n.alias + ": " + c.redact(err.Error())}
		case r.outcome == skipped:
			r.detail = string(reason)
		}
	}
	return r
}

// expect fails with the message unless the condition is met.
func expect(condition bool, format string, args ...any) error {
	if condition {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func expectCode(err error, want codes.Code) error {
	return expect(status.Code(err) == want, "the answer is %s, not %s", status.Code(err), want)
}

func errorOf[T any](_ T, err error) error { return err }
