// Package silence keeps Alertmanager quiet about the nodes that are being worked on, and about no others.
package silence

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/alertmanager"
	"daytwo.talos/internal/client/webhook"
)

// Failed is a warning: alerts that fire are no reason to stop.
var Failed = finding.Define("silence_failed", "Alertmanager did not take a silence, or did not end one.")

const (
	author = "daytwo.talos"
	// clockSkew starts a silence at once on a server whose clock is behind. Alertmanager stores a past start as now.
	clockSkew = 10 * time.Minute
)

// Node is what alerts may call a node.
type Node struct{ Name, Address string }

// Options says which alerts are about which cluster's nodes.
type Options struct {
	Cluster string
	// Labels hold a node's name or address. Matchers add up within a silence, so each label takes one of its own.
	Labels   []string
	Matchers map[string]string
	Duration time.Duration
}

// mark ends the comment of each of the cluster's silences, and is how a rerun finds them.
func (o Options) mark() string {
	mark := " of the cluster " + strconv.Quote(o.Cluster)
	for _, name := range slices.Sorted(maps.Keys(o.Matchers)) {
		mark += fmt.Sprintf(", %s=%q", name, o.Matchers[name])
	}

	return mark + "."
}

func (o Options) owns(silence alertmanager.Silence) bool {
	return silence.CreatedBy == author && strings.HasSuffix(silence.Comment, o.mark())
}

func (o Options) silence(node Node, label string, now time.Time) alertmanager.Silence {
	matchers := []alertmanager.Matcher{{Name: label, Value: node.Name}}

	// Other labels, such as instance, hold what was scraped.
	if label != "node" {
		names := []string{regexp.QuoteMeta(node.Name)}
		if node.Address != "" {
			names = append(names, `\[?`+regexp.QuoteMeta(node.Address)+`\]?`)
		}

		matchers[0].Value, matchers[0].IsRegex = "("+strings.Join(names, "|")+`)(:\d+)?`, true
	}

	for _, name := range slices.Sorted(maps.Keys(o.Matchers)) {
		matchers = append(matchers, alertmanager.Matcher{Name: name, Value: o.Matchers[name]})
	}

	return alertmanager.Silence{
		Matchers: matchers, StartsAt: now.Add(-clockSkew), EndsAt: now.Add(o.Duration), CreatedBy: author,
		Comment: "Maintenance of the " + label + " " + node.Name + o.mark(),
	}
}

// Plan leads from the silences that there are to exactly one for each node and label. Other people's are never touched.
func (o Options) Plan(present []alertmanager.Silence, nodes []Node, now time.Time) (put, expire []alertmanager.Silence) {
	expire = slices.DeleteFunc(slices.Clone(present), func(silence alertmanager.Silence) bool { return !o.owns(silence) })

	for _, node := range nodes {
		for _, label := range o.Labels {
			wanted := o.silence(node, label, now)

			if at := slices.IndexFunc(expire, func(old alertmanager.Silence) bool { return slices.Equal(old.Matchers, wanted.Matchers) }); at >= 0 {
				wanted.ID, wanted.StartsAt = expire[at].ID, expire[at].StartsAt
				expire = slices.Delete(expire, at, at+1)
			}

			put = append(put, wanted)
		}
	}

	return put, expire
}

// Set silences these nodes of the cluster, and no others. It lists first each time, since making a silence is not idempotent.
func Set(ctx context.Context, client alertmanager.Client, opts Options, nodes []Node, check bool) (ids []string, changed bool, err error) {
	err = webhook.Retry(ctx, func() error {
		present, err := client.Silences(ctx)
		if err != nil {
			return err
		}

		put, expire := opts.Plan(present, nodes, time.Now())
		changed = changed || len(expire) > 0 || slices.ContainsFunc(put, func(silence alertmanager.Silence) bool { return silence.ID == "" })

		if ids = nil; check {
			return nil
		}

		for _, silence := range expire {
			err = errors.Join(err, client.Expire(ctx, silence.ID))
		}

		for _, silence := range put {
			id, failure := client.Put(ctx, silence)
			if err = errors.Join(err, failure); failure == nil {
				ids = append(ids, id)
			}
		}

		return err
	})

	return ids, changed, err
}

// Keep extends these silences until they have been ended, or ctx ends. It never makes one.
func Keep(ctx context.Context, client alertmanager.Client, duration time.Duration, ids []string) {
	for len(ids) > 0 && wait.Pause(ctx, duration/3) {
		ids = renew(ctx, client, duration, ids)
	}
}

// renew returns the silences that are still to be kept. After a failure there is time for two more tries.
func renew(ctx context.Context, client alertmanager.Client, duration time.Duration, ids []string) (kept []string) {
	ctx, cancel := context.WithTimeout(ctx, max(duration/3, 5*time.Second))
	defer cancel()

	present, err := client.Silences(ctx)
	if err != nil {
		return ids
	}

	for _, silence := range present {
		if !slices.Contains(ids, silence.ID) {
			continue
		}

		silence.EndsAt = time.Now().Add(duration)

		// It was ended between the two calls, and this one has made it anew.
		if id, err := client.Put(ctx, silence); err == nil && id != silence.ID {
			_ = client.Expire(ctx, id) // It runs out by itself.
		} else {
			kept = append(kept, silence.ID)
		}
	}

	return kept
}
