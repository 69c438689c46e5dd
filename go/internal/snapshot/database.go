package snapshot

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"

	"daytwo.talos/internal/finding"
)

// Contents is what a snapshot's database says of itself.
type Contents struct {
	Revision int64
	// Peers are the addresses of the members at the time.
	Peers []string
	// Authorities are the Kubernetes CA certificates that the cluster published, in DER.
	Authorities [][]byte
}

// ConfigMaps are not encrypted at rest, and these two hold the cluster's CA.
var authorityKeys = [][]byte{
	[]byte("/registry/configmaps/kube-system/kube-root-ca.crt"),
	[]byte("/registry/configmaps/kube-system/extension-apiserver-authentication"),
}

// view opens the database read-only. bbolt trusts its file, so damage shows as a panic or a fault.
func view(path string, read func(tx *bbolt.Tx, keys *bbolt.Bucket)) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("its pages are damaged")
		}

		if err != nil {
			err = finding.Failf(Damaged, "it is not a usable etcd database: %w", err)
		}
	}()

	stat, err := os.Stat(path)
	if err != nil || stat.Size() == 0 {
		return errors.Join(errors.New("it is empty"), err)
	}

	database, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return err
	}

	defer database.Close()

	return database.View(func(tx *bbolt.Tx) error {
		if tx.Size() > stat.Size() {
			return fmt.Errorf("it was cut short at %d of %d bytes", stat.Size(), tx.Size())
		}

		keys := tx.Bucket([]byte("key"))
		if keys == nil {
			return errors.New("it has no keys")
		}

		read(tx, keys)

		return nil
	})
}

// readRevision touches only a few pages, however large the file.
func readRevision(path string) (revision int64, err error) {
	err = view(path, func(tx *bbolt.Tx, keys *bbolt.Bucket) { revision = revisionOf(tx, keys) })

	return revision, err
}

// revisionOf knows that keys are revisions, and that compaction may have removed the newest.
func revisionOf(tx *bbolt.Tx, keys *bbolt.Bucket) int64 {
	main := func(revision []byte) int64 {
		if len(revision) < 8 {
			return 0
		}

		return int64(binary.BigEndian.Uint64(revision))
	}

	last, _ := keys.Cursor().Last()

	if meta := tx.Bucket([]byte("meta")); meta != nil {
		return max(main(last), main(meta.Get([]byte("finishedCompactRev"))))
	}

	return main(last)
}

// readContents walks every key.
func readContents(path string) (contents Contents, err error) {
	err = view(path, func(tx *bbolt.Tx, keys *bbolt.Bucket) {
		contents.Revision, contents.Peers = revisionOf(tx, keys), peersOf(tx)
		cursor := keys.Cursor()

		for revision, value := cursor.First(); revision != nil; revision, value = cursor.Next() {
			for _, key := range authorityKeys {
				// The value is a protocol buffer that opens with the key: a tag, a length, the bytes.
				if len(value) > 2 && int(value[1]) == len(key) && bytes.HasPrefix(value[2:], key) {
					contents.Authorities = append(contents.Authorities, Certificates(value)...)
				}
			}
		}
	})

	return contents, err
}

func peersOf(tx *bbolt.Tx) (peers []string) {
	members := tx.Bucket([]byte("members"))
	if members == nil {
		return nil
	}

	cursor := members.Cursor()

	for id, value := cursor.First(); id != nil; id, value = cursor.Next() {
		var member struct {
			PeerURLs []string `json:"peerURLs"`
		}

		if json.Unmarshal(value, &member) != nil || len(member.PeerURLs) == 0 {
			continue
		}

		if peer, err := url.Parse(member.PeerURLs[0]); err == nil {
			peers = append(peers, peer.Hostname())
		}
	}

	return peers
}

// Certificates finds the PEM certificates anywhere in data, and returns them in DER.
func Certificates(data []byte) (found [][]byte) {
	begin, end := []byte("-----BEGIN CERTIFICATE-----"), []byte("-----END CERTIFICATE-----")

	for _, part := range bytes.Split(data, begin)[1:] {
		body, _, _ := bytes.Cut(part, end)

		if block, _ := pem.Decode(bytes.Join([][]byte{begin, body, end}, nil)); block != nil {
			found = append(found, block.Bytes)
		}
	}

	return found
}
