package snapshot_test

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/snapshot"
)

var ours = cluster.Identity{Name: "shop", ID: "id-1"}

// database is an etcd database at revision 7 that publishes a CA, if one is given.
func database(t testing.TB, ca string) []byte {
	t.Helper()

	path := filepath.Join(t.TempDir(), "db")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true})
	require.NoError(t, err)

	entry := &mvccpb.KeyValue{Key: []byte("/registry/configmaps/kube-system/kube-root-ca.crt"), Value: []byte("k8s\x00")}
	if ca != "" {
		entry.Value = append(entry.Value, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte(ca)})...)
	}

	value, err := proto.Marshal(entry)
	require.NoError(t, err)

	require.NoError(t, db.Update(func(tx *bbolt.Tx) error {
		keys, _ := tx.CreateBucket([]byte("key"))
		members, _ := tx.CreateBucket([]byte("members"))
		require.NoError(t, members.Put([]byte("1"), []byte(`{"peerURLs":["https://192.0.2.1:2380"]}`)))

		return keys.Put(append(binary.BigEndian.AppendUint64(nil, 7), "_\x00\x00\x00\x00\x00\x00\x00\x00"...), value)
	}))
	require.NoError(t, db.Close())

	return read(t, path)
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)

	return slices.Concat(body, sum[:])
}

func read(t testing.TB, path string) []byte {
	t.Helper()

	data, err := os.ReadFile(path)
	require.NoError(t, err)

	return data
}

func write(t testing.TB, data []byte) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "etcd.snapshot")
	require.NoError(t, os.WriteFile(path, data, 0o600))

	return path
}

// sends is a source that makes one attempt for each stream.
func sends(streams ...[]byte) snapshot.Source {
	return func(_ context.Context, restart func() (io.Writer, error)) error {
		for _, stream := range streams {
			out, err := restart()
			if err == nil {
				_, err = out.Write(stream)
			}

			if err != nil {
				return err
			}
		}

		return nil
	}
}

func broken(whole []byte) map[string][]byte {
	flipped := slices.Clone(whole)
	flipped[9000] ^= 1

	return map[string][]byte{
		"empty": nil, "cut at a chunk": whole[:8192], "cut by a byte": whole[:len(whole)-1], "cut where a digest would end": whole[:8192+32],
		"with a flipped bit": flipped, "not a database": sealed(make([]byte, 8192)), "a cut database with its own digest": sealed(whole[:12288]),
	}
}

func TestDigestIsBlindToHowTheStreamIsCut(t *testing.T) {
	whole := sealed([]byte(fmt.Sprintf("%1024d", 7)))

	rapid.Check(t, func(t *rapid.T) {
		digest := snapshot.NewDigest()

		for rest := whole; len(rest) > 0; {
			n := min(len(rest), rapid.IntRange(1, 70).Draw(t, "chunk"))
			_, _ = digest.Write(rest[:n])
			rest = rest[n:]
		}

		sum, err := digest.Finish()
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(whole)), sum)
	})
}

func TestSave(t *testing.T) {
	whole, folder := sealed(database(t, "ca")), filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "etcd.snapshot")

	manifest, err := snapshot.Save(t.Context(), path, sends(make([]byte, 3<<20), whole), snapshot.Manifest{Cluster: ours})
	require.NoError(t, err)
	assert.Equal(t, whole, read(t, path), "a second attempt starts afresh")
	assert.EqualValues(t, 7, manifest.Revision)

	file, err := snapshot.Verify(path, false)
	require.NoError(t, err)
	assert.Equal(t, &manifest, file.Manifest)
	assert.Equal(t, []string{"192.0.2.1"}, file.Peers)

	described := read(t, snapshot.ManifestPath(path))

	for name, stream := range broken(whole) {
		t.Run("a stream that is "+name+" leaves the earlier files and no other", func(t *testing.T) {
			_, err := snapshot.Save(t.Context(), path, sends(stream), snapshot.Manifest{})
			assert.Equal(t, snapshot.Damaged, finding.Reason(err), err)
			assert.Equal(t, whole, read(t, path))
			assert.Equal(t, described, read(t, snapshot.ManifestPath(path)))

			entries, _ := os.ReadDir(folder)
			require.Len(t, entries, 2)

			for _, entry := range entries {
				info, _ := entry.Info()
				assert.Equal(t, os.FileMode(0o600), info.Mode())
			}
		})
	}
}

func TestSaveClearsWhatAKilledRunLeft(t *testing.T) {
	folder, longAgo := t.TempDir(), time.Now().Add(-24*time.Hour)
	stays := map[string]bool{".db.1.part": false, "." + snapshot.Name("shop", longAgo) + ".1.part": false, ".db.fresh.part": true, ".film.1.part": true}

	for name := range stays {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))

		if name != ".db.fresh.part" {
			require.NoError(t, os.Chtimes(filepath.Join(folder, name), longAgo, longAgo))
		}
	}

	_, err := snapshot.Save(t.Context(), filepath.Join(folder, "db"), sends(sealed(database(t, ""))), snapshot.Manifest{})
	require.NoError(t, err)

	for name, want := range stays {
		_, err := os.Stat(filepath.Join(folder, name))
		assert.Equal(t, want, err == nil, name)
	}
}

func TestVerify(t *testing.T) {
	bare := database(t, "ca")

	for name, data := range broken(sealed(bare)) {
		t.Run("a file that is "+name+" is refused, even as a bare database", func(t *testing.T) {
			for _, allowBare := range []bool{false, true} {
				_, err := snapshot.Verify(write(t, data), allowBare)
				assert.Equal(t, snapshot.Damaged, finding.Reason(err), err)
			}
		})
	}

	t.Run("a bare database passes only when asked for", func(t *testing.T) {
		_, err := snapshot.Verify(write(t, bare), false)
		require.Error(t, err)

		file, err := snapshot.Verify(write(t, bare), true)
		require.NoError(t, err)
		assert.True(t, file.Bare)
	})

	t.Run("a manifest of a newer format is refused", func(t *testing.T) {
		path := write(t, sealed(bare))
		require.NoError(t, os.WriteFile(snapshot.ManifestPath(path), []byte(`{"format":2,"cluster":"x"}`), 0o600))

		_, err := snapshot.Verify(path, false)
		assert.ErrorContains(t, err, "has format 2")
	})
}

func TestBelongsTo(t *testing.T) {
	theirs := cluster.Identity{Name: "shop", ID: "id-2"}

	for name, c := range map[string]struct {
		ca       string
		manifest *cluster.Identity
		stale    bool
		want     []finding.Code
	}{
		"our own passes":                           {ca: "ours", manifest: &ours},
		"it still does after the CA was rotated":   {ca: "old", manifest: &ours},
		"talosctl's is known by its CA":            {ca: "ours"},
		"another cluster of the same name is not":  {ca: "theirs", manifest: &theirs, want: []finding.Code{snapshot.Foreign}},
		"nor without its manifest":                 {ca: "theirs", want: []finding.Code{snapshot.Foreign}},
		"nor beside the manifest of one of ours":   {ca: "theirs", manifest: &ours, stale: true, want: []finding.Code{snapshot.ManifestIgnored, snapshot.Foreign}},
		"one with no evidence needs to be vouched": {want: []finding.Code{snapshot.Unidentified}},
	} {
		t.Run(name, func(t *testing.T) {
			data := sealed(database(t, c.ca))
			path := write(t, data)

			if c.manifest != nil {
				described := data
				if c.stale {
					described = sealed(database(t, "ours"))
				}

				_, err := snapshot.Save(t.Context(), path, sends(described), snapshot.Manifest{Cluster: *c.manifest})
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(path, data, 0o600))
			}

			file, err := snapshot.Verify(path, false)
			require.NoError(t, err)

			var codes []finding.Code
			for _, f := range file.BelongsTo(ours, [][]byte{[]byte("ours")}) {
				codes = append(codes, f.Code)
			}

			assert.Equal(t, c.want, codes)
		})
	}
}

func TestRetention(t *testing.T) {
	now := time.Now()

	// Each is named for its age in days.
	var earlier []snapshot.Stored
	for days := 1; days <= 4; days++ {
		earlier = append(earlier, snapshot.Stored{Path: fmt.Sprint(days), Manifest: snapshot.Manifest{Time: now.Add(time.Duration(-24*days) * time.Hour)}})
	}

	for name, c := range map[string]struct {
		retention        snapshot.Retention
		damaged, expired string
	}{
		"by default all stay":               {},
		"the current one counts":            {retention: snapshot.Retention{Count: 3}, expired: "34"},
		"a damaged one does not":            {retention: snapshot.Retention{Count: 3}, damaged: "2", expired: "4"},
		"age keeps more than the count":     {retention: snapshot.Retention{Count: 1, Age: 60 * time.Hour}, expired: "34"},
		"the count keeps more than the age": {retention: snapshot.Retention{Count: 4, Age: time.Hour}, expired: "4"},
	} {
		t.Run(name, func(t *testing.T) {
			names := func(stored []snapshot.Stored) (joined string) {
				for _, s := range stored {
					joined += s.Path
				}

				return joined
			}

			expired, damaged := c.retention.Expired(earlier, now, func(s snapshot.Stored) bool { return s.Path != c.damaged })
			assert.Equal(t, c.expired, names(expired))
			assert.Equal(t, c.damaged, names(damaged))
		})
	}
}

func TestListLeavesOutWhatIsNotOursToPrune(t *testing.T) {
	folder, data, now := t.TempDir(), sealed(database(t, "")), time.Now()
	mine := snapshot.Name("shop/eu", now)

	for name, identity := range map[string]cluster.Identity{
		mine: ours, "before-upgrade.snapshot": ours, snapshot.Name("shop", now): {Name: "shop", ID: "id-2"},
	} {
		_, err := snapshot.Save(t.Context(), filepath.Join(folder, name), sends(data), snapshot.Manifest{Cluster: identity})
		require.NoError(t, err)
	}

	stored, err := snapshot.List(folder, ours)
	require.NoError(t, err)
	require.Len(t, stored, 1)
	assert.Equal(t, filepath.Join(folder, mine), stored[0].Path)
}

func TestChooseSource(t *testing.T) {
	member := func(name string, index uint64) etcd.Member {
		return etcd.Member{Node: name, RaftIndex: index, Leader: name == "leader", Alive: true, Healthy: true}
	}
	choose := func(listed bool, among []string, members ...etcd.Member) string {
		source, findings := snapshot.ChooseSource(etcd.State{Listed: listed, Members: members}, among)
		for _, f := range findings {
			return source.Node + " " + string(f.Code)
		}

		return source.Node
	}
	full := etcd.Member{Node: "leader", Leader: true, Alive: true, Problem: "memberID:1 alarm:NOSPACE"}

	assert.Equal(t, "level", choose(true, nil, member("leader", 9), member("behind", 8), member("level", 9)))
	assert.Equal(t, "leader", choose(true, nil, member("behind", 8), member("leader", 9)))
	assert.Equal(t, "leader", choose(true, nil, full), "a full database is still backed up")
	assert.Equal(t, " etcd_unhealthy", choose(true, []string{"down"}, member("leader", 9), etcd.Member{Node: "down"}))
	assert.Equal(t, "ahead quorum_lost", choose(false, nil, member("behind", 8), member("ahead", 9)))
}

func FuzzVerify(f *testing.F) {
	f.Add(uint16(8200), []byte{0xff, 0xff, 0xff})
	f.Add(uint16(16394), []byte{0xff, 0x7f})
	f.Add(uint16(16458), []byte("0X0000"))
	f.Add(uint16(16481), []byte("0000001"))

	whole := database(f, "ca")

	f.Fuzz(func(t *testing.T, offset uint16, damage []byte) {
		body := slices.Clone(whole)
		copy(body[int(offset)%len(body):], damage)

		if _, err := snapshot.Verify(write(t, sealed(body)), false); err != nil {
			assert.Equal(t, snapshot.Damaged, finding.Reason(err))
		}
	})
}
