// Command conformance tries, on a real cluster, each thing that the collection assumes of Talos. It calls the API
// directly, so that the collection's own retries and checks hide nothing. See docs/conformance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"time"
)

type options struct {
	talosconfig, report string
	// disrupt is the cluster's name, given as consent to change it.
	disrupt   string
	installer string
	timeout   time.Duration
}

var errBroken = errors.New("some assumptions do not hold")

func main() {
	var opts options
	flag.StringVar(&opts.talosconfig, "talosconfig", "", "an administrator's talosconfig; no default is ever used")
	flag.StringVar(&opts.report, "report", "conformance.md", "where to write the report")
	flag.StringVar(&opts.disrupt, "disrupt", "", "the cluster's name, as consent to reconfigure and reboot its nodes")
	flag.StringVar(&opts.installer, "installer", "", "an installer of another version, to upgrade a worker to and roll it back from")
	flag.DurationVar(&opts.timeout, "timeout", 30*time.Minute, "the longest that one assumption may take to try")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, opts, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out io.Writer) error {
	switch {
	case opts.talosconfig == "":
		return errors.New("name the talosconfig of a throwaway cluster; no default is used")
	case opts.installer != "" && opts.disrupt == "":
		return errors.New("an installer upgrades a node, which needs the cluster's name as consent")
	}
	c, err := connect(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { _ = c.api.Close() }()
	if opts.disrupt != "" && opts.disrupt != c.name {
		return fmt.Errorf("this talosconfig leads to a cluster that is not called %q, so nothing was tried", opts.disrupt)
	}
	file, err := os.Create(opts.report)
	if err != nil {
		return err
	}
	results := tryAll(ctx, c, opts, out)
	if err := errors.Join(writeReport(file, c, results), file.Close()); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "%s. The report is %s\n", summary(results), opts.report)
	if slices.ContainsFunc(results, func(r result) bool { return r.outcome == broken }) {
		return errBroken
	}
	return ctx.Err()
}
