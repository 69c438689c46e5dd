package snapshot

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/url"
	"os"
	"slices"

	"daytwo.talos/internal/base/finding"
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

// readKeys opens the database, and hands read the bucket of etcd's keys.
func readKeys(path string, read func(database *bolt, keys []byte) error) (err error) {
	defer func() {
		if err != nil {
			err = finding.Failf(Damaged, "it is not a usable etcd database: %w", err)
		}
	}()

	file, err := os.Open(path)
	if err != nil {
		return err
	}

	defer file.Close()

	stat, err := file.Stat()
	if err != nil || stat.Size() == 0 {
		return errors.Join(errors.New("it is empty"), err)
	}

	database, err := openBolt(file, stat.Size())
	if err != nil {
		return err
	}

	keys, err := database.get(database.root, "key")
	if keys == nil {
		return cmp.Or(err, errors.New("it has no keys"))
	}

	return read(database, keys)
}

// readRevision touches only a few pages, however large the file.
func readRevision(path string) (revision int64, err error) {
	err = readKeys(path, func(database *bolt, keys []byte) (err error) {
		revision, err = revisionOf(database, keys)

		return err
	})

	return revision, err
}

// revisionOf knows that keys are revisions, and that compaction may have removed the newest.
func revisionOf(database *bolt, keys []byte) (int64, error) {
	main := func(revision []byte) int64 {
		if len(revision) < 8 {
			return 0
		}

		return int64(binary.BigEndian.Uint64(revision))
	}

	var last []byte

	lastErr := database.backward(keys, func(key, _ []byte) bool {
		last = key

		return false
	})
	meta, metaErr := database.get(database.root, "meta")
	compacted, compactedErr := database.get(meta, "finishedCompactRev")

	return max(main(last), main(compacted)), cmp.Or(lastErr, metaErr, compactedErr)
}

// readContents walks every key.
func readContents(path string) (contents Contents, err error) {
	err = readKeys(path, func(database *bolt, keys []byte) (err error) {
		if contents.Revision, err = revisionOf(database, keys); err != nil {
			return err
		}

		if contents.Peers, err = peersOf(database); err != nil {
			return err
		}

		return database.backward(keys, func(_, value []byte) bool {
			for _, key := range authorityKeys {
				// The value is a protocol buffer that opens with the key: a tag, a length, the bytes.
				if len(value) > 2 && int(value[1]) == len(key) && bytes.HasPrefix(value[2:], key) {
					contents.Authorities = append(Certificates(value), contents.Authorities...)
				}
			}

			return true
		})
	})

	return contents, err
}

func peersOf(database *bolt) (peers []string, err error) {
	members, err := database.get(database.root, "members")
	if err != nil {
		return nil, err
	}

	err = database.backward(members, func(_, value []byte) bool {
		var member struct {
			PeerURLs []string `json:"peerURLs"`
		}

		if json.Unmarshal(value, &member) != nil || len(member.PeerURLs) == 0 {
			return true
		}

		if peer, err := url.Parse(member.PeerURLs[0]); err == nil {
			peers = append(peers, peer.Hostname())
		}

		return true
	})

	slices.Reverse(peers)

	return peers, err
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
