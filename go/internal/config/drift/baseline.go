// Package drift remembers what a node's config was when a whole one was last
// applied, so that a later one can tell its own changes from those made live.
package drift

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

const formatVersion = 1

// FormatUnknown is raised for a baseline that this release must not judge by, or overwrite.
var FormatUnknown = finding.Define("baseline_format", "A drift baseline was written by a newer release of this collection.")

// Baseline holds a keyed hash of each path and of its value. The key comes from
// the config's machine token, so reading a baseline does not help to guess a weak password.
type Baseline struct {
	Version int `json:"version"`
	// Machine tells the installation from a later one under the same name.
	Machine string `json:"machine"`
	Salt    string `json:"salt"`
	// KeyCheck shows whether a config's token is the one that the hashes were made with.
	KeyCheck string            `json:"key_check"`
	Hashes   map[string]string `json:"hashes"`
}

// Of takes the baseline of a machine's config.
func Of(machine string, config *document.Config) *Baseline {
	baseline := &Baseline{Version: formatVersion, Machine: machine, Salt: rand.Text()}
	key := baseline.keyFrom(config)
	baseline.KeyCheck, baseline.Hashes = key.hash(), key.hashes(config)

	return baseline
}

// Decode reads a stored baseline.
func Decode(data []byte) (*Baseline, error) {
	var header struct{ Version int }

	if json.Unmarshal(data, &header) == nil && header.Version > formatVersion {
		return nil, finding.Failf(FormatUnknown, "it has format %d, and this release reads format %d; upgrade the collection", header.Version, formatVersion)
	}

	var baseline Baseline
	if json.Unmarshal(data, &baseline) != nil || baseline.Version != formatVersion {
		return nil, errors.New("it is damaged; delete it")
	}

	return &baseline, nil
}

// Matches reports whether the config is the one that the baseline was taken of. A nil baseline matches none.
func (b *Baseline) Matches(config *document.Config) bool {
	return b != nil && maps.Equal(b.Hashes, b.keyFrom(config).hashes(config))
}

// Undone lists the changes from live to desired that touch something which has
// changed on the node since the baseline. It reports false if it cannot tell.
func (b *Baseline) Undone(live, desired *document.Config) ([]document.Change, bool) {
	if b == nil {
		return nil, false
	}

	key := b.keyFrom(live)
	if key.hash() != b.KeyCheck {
		if key = b.keyFrom(desired); key.hash() != b.KeyCheck {
			return nil, false
		}
	}

	now := key.hashes(live)

	return slices.DeleteFunc(document.Diff(live, desired), func(change document.Change) bool {
		path := key.hash(change.Leaf())
		if change.Action == document.Reordered {
			return document.SameOrder(strings.Fields(b.Hashes[path]), strings.Fields(now[path]))
		}

		return b.Hashes[path] == now[path]
	}), true
}

type hashKey string

func (b *Baseline) keyFrom(config *document.Config) hashKey {
	return hashKey(b.Salt + config.Get(document.V1Alpha1, "machine.token"))
}

func (k hashKey) hash(parts ...string) string {
	const kept = 12

	mac := hmac.New(sha256.New, []byte(k))
	_, _ = fmt.Fprintf(mac, "%q", parts)

	return base64.RawStdEncoding.EncodeToString(mac.Sum(nil)[:kept])
}

func (k hashKey) hashes(config *document.Config) map[string]string {
	hashes := map[string]string{}

	for _, leaf := range config.Leaves() {
		values := []string{k.hash(leaf.ID, leaf.Value)}
		for _, item := range leaf.Items {
			values = append(values, k.hash(item))
		}

		hashes[k.hash(leaf.ID)] = strings.Join(values, " ")
	}

	return hashes
}
