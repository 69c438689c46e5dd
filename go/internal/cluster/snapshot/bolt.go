package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
)

// This file reads bbolt's format, checking every offset. bbolt itself trusts its file: on a
// damaged one it follows a loop of pages until the memory runs out, or corrupts the heap.

const (
	// A page opens with its ID (8 bytes), its flags (2), its number of elements (2) and how many more pages it fills (4).
	headerSize = 16
	// A branch's element is a key's position (4 bytes) and size (4), and a page ID (8).
	// A leaf's is flags, a position, the key's size and the value's (4 each).
	elementSize = 16
	// A bucket is its root's page ID (8 bytes) and a sequence (8). With the ID 0, its one page follows.
	bucketSize = 16

	branchPage, leafPage = 0x01, 0x02

	magic, boltVersion        = 0xED0CDAED, 2
	smallestPage, largestPage = 1 << 10, 1 << 24
)

var (
	errDamagedPages = errors.New("its pages are damaged")
	// Talos runs only on little-endian machines.
	order = binary.LittleEndian
)

// bolt is a database as of one transaction.
type bolt struct {
	file                  io.ReaderAt
	pageSize, pages, txID uint64
	root                  []byte
}

// openBolt takes the later of the two transactions that head a file.
func openBolt(file io.ReaderAt, size int64) (*bolt, error) {
	latest := metaAt(file, 0)

	// The second is one page in, and the first may be too damaged to say how far that is.
	for offset := uint64(smallestPage); offset <= largestPage; offset *= 2 {
		second := metaAt(file, offset)
		if second != nil && second.pageSize == offset && (latest == nil || latest.pageSize == offset && second.txID > latest.txID) {
			latest = second
		}
	}

	switch {
	case latest == nil:
		return nil, errors.New("it has no valid header")
	case latest.pages > uint64(size)/latest.pageSize:
		return nil, fmt.Errorf("it was cut short at %d of %d bytes", size, latest.pages*latest.pageSize)
	default:
		return latest, nil
	}
}

// metaAt is nil unless a sound meta page is there.
func metaAt(file io.ReaderAt, offset uint64) *bolt {
	const pageSizeAt, rootAt, pagesAt, txIDAt, sumAt = 8, 16, 40, 48, 56

	meta, sum := make([]byte, sumAt+8), fnv.New64a()
	_, err := file.ReadAt(meta, int64(offset+headerSize))
	_, _ = sum.Write(meta[:sumAt])

	pageSize := uint64(order.Uint32(meta[pageSizeAt:]))
	if err != nil || order.Uint32(meta) != magic || order.Uint32(meta[4:]) != boltVersion || order.Uint64(meta[sumAt:]) != sum.Sum64() || pageSize < smallestPage {
		return nil
	}

	return &bolt{file: file, pageSize: pageSize, pages: order.Uint64(meta[pagesAt:]), txID: order.Uint64(meta[txIDAt:]), root: meta[rootAt : rootAt+bucketSize]}
}

// get returns a key's value, or nil. It is for small buckets.
func (b *bolt) get(bucket []byte, wanted string) (found []byte, err error) {
	err = b.backward(bucket, func(key, value []byte) bool {
		if string(key) == wanted {
			found = value
		}

		return found == nil
	})

	return found, err
}

// backward visits a bucket's entries from the last, until visit returns false. A nil bucket is empty.
func (b *bolt) backward(bucket []byte, visit func(key, value []byte) bool) error {
	switch {
	case bucket == nil:
		return nil
	case len(bucket) < bucketSize:
		return errDamagedPages
	case order.Uint64(bucket) == 0:
		_, err := visitLeaf(bucket[bucketSize:], visit)

		return err
	}

	reached := make([]bool, b.pages)

	for due, more := []uint64{order.Uint64(bucket)}, true; more && len(due) > 0; {
		page, err := b.page(due[len(due)-1], reached)
		if err != nil {
			return err
		}

		due = due[:len(due)-1]

		if count := countOf(page, branchPage); count > 0 {
			for i := range count {
				due = append(due, order.Uint64(page[headerSize+i*elementSize+8:]))
			}
		} else if more, err = visitLeaf(page, visit); err != nil {
			return err
		}
	}

	return nil
}

// page reads a page with its overflow. In a tree, none is reached twice.
func (b *bolt) page(id uint64, reached []bool) ([]byte, error) {
	if id >= b.pages {
		return nil, errDamagedPages
	}

	header, offset := make([]byte, headerSize), int64(id*b.pageSize)
	if _, err := b.file.ReadAt(header, offset); err != nil {
		return nil, err
	}

	length := uint64(order.Uint32(header[12:])) + 1

	for part := id; part < id+length; part++ {
		if part >= b.pages || reached[part] {
			return nil, errDamagedPages
		}

		reached[part] = true
	}

	page := make([]byte, length*b.pageSize)
	_, err := b.file.ReadAt(page, offset)

	return page, err
}

// countOf is a page's number of elements, or -1 if it is of another kind or too short for them.
func countOf(page []byte, kind uint16) int {
	if len(page) < headerSize || order.Uint16(page[8:]) != kind {
		return -1
	}

	if count := int(order.Uint16(page[10:])); headerSize+count*elementSize <= len(page) {
		return count
	}

	return -1
}

func visitLeaf(page []byte, visit func(key, value []byte) bool) (more bool, err error) {
	count := countOf(page, leafPage)
	if count < 0 {
		return false, errDamagedPages
	}

	for i := count - 1; i >= 0; i-- {
		// A position counts from its element.
		rest := page[headerSize+i*elementSize:]
		key := uint64(order.Uint32(rest[4:]))
		value := key + uint64(order.Uint32(rest[8:]))
		end := value + uint64(order.Uint32(rest[12:]))

		if end > uint64(len(rest)) {
			return false, errDamagedPages
		}

		if !visit(rest[key:value], rest[value:end]) {
			return false, nil
		}
	}

	return true, nil
}
