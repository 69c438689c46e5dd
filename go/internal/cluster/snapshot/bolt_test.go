package snapshot_test

import (
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/snapshot"
)

const pageSize = 4096

// branched is a database whose keys fill several pages, and the ID of the page above those.
func branched(t testing.TB) (body []byte, branch uint64) {
	t.Helper()

	path := filepath.Join(t.TempDir(), "db")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true, PageSize: pageSize})
	require.NoError(t, err)

	require.NoError(t, db.Update(func(tx *bbolt.Tx) error {
		keys, err := tx.CreateBucket([]byte("key"))
		for revision := range uint64(20) {
			require.NoError(t, keys.Put(binary.BigEndian.AppendUint64(nil, revision), make([]byte, 500)))
		}

		return err
	}))
	require.NoError(t, db.View(func(tx *bbolt.Tx) error {
		branch = uint64(tx.Bucket([]byte("key")).Root())

		return nil
	}))
	require.NoError(t, db.Close())

	return read(t, path), branch
}

func TestPagesThatAreNoTreeAreDamage(t *testing.T) {
	whole, branch := branched(t)

	_, err := snapshot.Verify(write(t, sealed(whole)), false)
	require.NoError(t, err)

	const flags, count, firstChild, secondChild = 8, 10, 24, 40

	for name, damage := range map[string]func(page []byte){
		"a page is its own child":       func(page []byte) { binary.LittleEndian.PutUint64(page[firstChild:], branch) },
		"a child is listed twice":       func(page []byte) { copy(page[firstChild:firstChild+8], page[secondChild:]) },
		"a child lies beyond the end":   func(page []byte) { binary.LittleEndian.PutUint64(page[firstChild:], 1<<60) },
		"a branch has no children":      func(page []byte) { binary.LittleEndian.PutUint16(page[count:], 0) },
		"a page is no branch, nor leaf": func(page []byte) { binary.LittleEndian.PutUint16(page[flags:], 0x10) },
	} {
		t.Run(name, func(t *testing.T) {
			body := slices.Clone(whole)
			damage(body[branch*pageSize:])

			_, err := snapshot.Verify(write(t, sealed(body)), false)
			assert.Equal(t, snapshot.Damaged, finding.Reason(err))
			assert.ErrorContains(t, err, "its pages are damaged")
		})
	}
}

// bbolt writes the files, over several transactions so that either meta page can be the later.
func TestWhatBoltWroteIsReadWhole(t *testing.T) {
	for seed := range uint64(12) {
		random, path := rand.New(rand.NewPCG(seed, 0)), filepath.Join(t.TempDir(), "db")
		db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true, PageSize: 1024 << (seed % 5)})
		require.NoError(t, err)

		var (
			revision    uint64
			authorities [][]byte
		)

		for range 1 + random.IntN(4) {
			require.NoError(t, db.Update(func(tx *bbolt.Tx) error {
				keys, err := tx.CreateBucketIfNotExists([]byte("key"))

				for range 1 + random.IntN(300) {
					revision++
					authorities = append(authorities, []byte(fmt.Sprint("ca ", revision)))

					value, err := proto.Marshal(&mvccpb.KeyValue{
						Key:   []byte("/registry/configmaps/kube-system/kube-root-ca.crt"),
						Value: append(make([]byte, random.IntN(9000)), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authorities[revision-1]})...),
					})
					require.NoError(t, err)
					require.NoError(t, keys.Put(binary.BigEndian.AppendUint64(nil, revision), value))
				}

				return err
			}))
		}

		require.NoError(t, db.Close())

		verified, err := snapshot.Verify(write(t, sealed(read(t, path))), false)
		require.NoError(t, err, "seed %d", seed)
		assert.EqualValues(t, revision, verified.Revision, "seed %d", seed)
		assert.Equal(t, authorities, verified.Authorities, "seed %d", seed)
	}
}

func FuzzVerifyBranches(f *testing.F) {
	f.Add(uint16(24), []byte{3})

	whole, branch := branched(f)

	f.Fuzz(func(t *testing.T, offset uint16, damage []byte) {
		body := slices.Clone(whole)
		copy(body[branch*pageSize+uint64(offset)%128:], damage)

		if _, err := snapshot.Verify(write(t, sealed(body)), false); err != nil {
			assert.Equal(t, snapshot.Damaged, finding.Reason(err))
		}
	})
}
