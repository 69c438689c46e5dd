package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

const (
	// The stream comes in pieces of 1 KiB.
	bufferSize = 1 << 20
	// streamTimeout is long enough that only the timeout of the task ends a slow stream.
	streamTimeout = 365 * 24 * time.Hour
)

// Source writes a snapshot. It calls restart before each attempt, to discard what it has written.
type Source func(ctx context.Context, restart func() (io.Writer, error)) error

// FromMember streams a snapshot from a node's running etcd.
func FromMember(node talos.Node) Source {
	return func(ctx context.Context, restart func() (io.Writer, error)) error {
		return node.EtcdSnapshot(ctx, streamTimeout, func(stream talos.Chunks) error {
			out, err := restart()
			if err != nil {
				return err
			}

			return relay(stream, out)
		})
	}
}

// FromDisk copies the database file of an etcd that does not answer, and adds the digest that makes it a snapshot.
func FromDisk(node talos.Node) Source {
	return func(ctx context.Context, restart func() (io.Writer, error)) error {
		return node.StreamFile(ctx, streamTimeout, constants.EtcdDataPath+"/member/snap/db", func(stream talos.Chunks) error {
			out, err := restart()
			if err != nil {
				return err
			}

			sum := sha256.New()
			if err := relay(stream, io.MultiWriter(out, sum)); err != nil {
				return err
			}

			_, err = out.Write(sum.Sum(nil))

			return err
		})
	}
}

func relay(stream talos.Chunks, out io.Writer) error {
	return talos.Receive(stream, func(chunk *common.Data) error {
		_, err := out.Write(chunk.GetBytes())

		return err
	})
}

// Save stores a snapshot at path with its manifest, both with mode 0600, and
// completes the manifest. On any failure, earlier files stay as they were.
func Save(ctx context.Context, path string, source Source, manifest Manifest) (Manifest, error) {
	manifest.Format, manifest.Time = manifestFormat, time.Now().UTC().Truncate(time.Millisecond)

	var snapshotErr error

	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		sweep(filepath.Split(path))

		// Both files are written before either is put in place.
		err = atomicfile.Stream(ManifestPath(path), func(manifestFile io.Writer) error {
			snapshotErr = atomicfile.Build(path, func(file *os.File) error {
				if err := receive(ctx, file, source, &manifest); err != nil {
					return err
				}

				encoder := json.NewEncoder(manifestFile)
				encoder.SetIndent("", "  ")

				return encoder.Encode(manifest)
			})

			return snapshotErr
		})
	}

	var local *fs.PathError

	err = cmp.Or(snapshotErr, err)
	if errors.As(err, &local) {
		err = finding.Failf(WriteFailed, "%w", err)
	}

	return manifest, err
}

func receive(ctx context.Context, file *os.File, source Source, manifest *Manifest) error {
	digest, buffer := NewDigest(), bufio.NewWriterSize(io.Discard, bufferSize)

	err := source(ctx, func() (io.Writer, error) {
		digest = NewDigest()
		buffer.Reset(io.MultiWriter(file, digest))

		_, err := file.Seek(0, io.SeekStart)

		return buffer, cmp.Or(err, file.Truncate(0))
	})
	if err = cmp.Or(err, buffer.Flush()); err != nil {
		return err
	}

	manifest.Size = digest.Size()

	if manifest.SHA256, err = digest.Finish(); err == nil {
		manifest.Revision, err = readRevision(file.Name())
	}

	if err != nil {
		return fmt.Errorf("the snapshot from %s is not whole: %w", manifest.Node, err)
	}

	return nil
}

// A part file that nobody has written to for this long was left by a run that was killed.
const abandonedAfter = 3 * time.Hour

func sweep(folder, name string) {
	entries, _ := os.ReadDir(filepath.Clean(folder))

	for _, entry := range entries {
		part := entry.Name()
		ours := strings.HasPrefix(part, "."+name+".") || strings.HasPrefix(part, ".etcd-") && strings.Contains(part, extension+".")

		if info, err := entry.Info(); ours && strings.HasSuffix(part, ".part") && err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, part))
		}
	}
}
