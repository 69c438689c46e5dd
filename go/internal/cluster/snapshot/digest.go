// Package snapshot takes, verifies and prunes etcd snapshots.
//
// A snapshot is a bbolt database followed by its SHA-256. Talos ends a broken
// stream as it ends a whole one, so that digest is the only proof of either.
package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"

	"daytwo.talos/internal/base/finding"
)

// A database is a whole number of these, which is how etcd tells that a digest follows.
const sector = 512

// Digest checks a snapshot as it streams by. It holds back the last bytes seen, which may be the trailer.
type Digest struct {
	body hash.Hash
	tail []byte
	size int64
}

// NewDigest returns a Digest that has seen nothing.
func NewDigest() *Digest { return &Digest{body: sha256.New()} }

func (d *Digest) Write(data []byte) (int, error) {
	d.size += int64(len(data))

	keep := max(0, len(data)-sha256.Size)
	if keep > 0 {
		d.body.Write(d.tail)
		d.body.Write(data[:keep])
		d.tail = d.tail[:0]
	}

	d.tail = append(d.tail, data[keep:]...)

	if excess := len(d.tail) - sha256.Size; excess > 0 {
		d.body.Write(d.tail[:excess])
		d.tail = append(d.tail[:0], d.tail[excess:]...)
	}

	return len(data), nil
}

// Size is how many bytes were written.
func (d *Digest) Size() int64 { return d.size }

// Finish returns the SHA-256 of all that was written, as sha256sum prints it, and fails unless that was a whole snapshot.
func (d *Digest) Finish() (string, error) {
	matches := bytes.Equal(d.body.Sum(nil), d.tail)

	d.body.Write(d.tail)
	whole := hex.EncodeToString(d.body.Sum(nil))

	switch {
	case d.size < sector || d.size%sector != sha256.Size:
		return whole, finding.Failf(Damaged, "it ends after %d bytes without its digest, so it was cut short", d.size)
	case !matches:
		return whole, finding.Failf(Damaged, "its %d bytes do not match the digest at their end, so it is corrupt", d.size)
	default:
		return whole, nil
	}
}

func digestFile(path string) (*Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}

	defer file.Close()

	digest := NewDigest()
	_, err = io.Copy(digest, file)

	return digest, err
}
