package support

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"

	"daytwo.talos/internal/client/talos"
)

// folder is one node's part of the bundle, or the cluster's.
type folder struct {
	name  string
	zip   *zip.Writer
	masks masks
	// taken counts the files of each name.
	taken map[string]int
	// problems are what could not be read, and err is why the zip cannot be written.
	problems []string
	err      error
}

func (f *folder) note(what string, err error) { f.problems = append(f.problems, what+": "+err.Error()) }

var unsafeInName = regexp.MustCompile(`[^\w.@-]|^\.+$`)

// safeName keeps a name that a node gave from leading out of its folder when the zip is unpacked.
func safeName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }

// text adds a file, masked. It keeps what was written before a failure.
func (f *folder) text(name string, write func(w io.Writer) error) {
	if f.taken[name]++; f.taken[name] > 1 {
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, path.Ext(name)), f.taken[name], path.Ext(name))
	}

	entry, err := f.zip.CreateHeader(&zip.FileHeader{Name: path.Join(safeName(f.name), name), Method: zip.Deflate, Modified: time.Now()})
	if f.err = cmp.Or(f.err, err); f.err != nil {
		return
	}

	masked := &maskingWriter{masks: f.masks, out: entry}
	if err := write(masked); err != nil {
		f.note(name, err)
	}

	f.err = masked.flush()
}

// stream adds a log. If its endpoint fails on the way, the log follows again from its start.
func (f *folder) stream(name string, open func(consume talos.Consumer) error) {
	f.text(name, func(w io.Writer) error {
		return open(func(stream talos.Chunks) error {
			return talos.Receive(stream, func(chunk *common.Data) error {
				_, err := w.Write(chunk.GetBytes())

				return err
			})
		})
	})
}

func writeLines(w io.Writer, lines []string) error {
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")

	return err
}

// table adds a file with a row for each item.
func table[T any](f *folder, name, header string, read func() ([]T, error), row func(T) []any) {
	f.text(name, func(w io.Writer) error {
		items, err := read()
		rows := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
		lines := []string{strings.ReplaceAll(header, " ", "\t")}

		for _, item := range items {
			var cells []string
			for _, cell := range row(item) {
				cells = append(cells, fmt.Sprint(cell))
			}

			lines = append(lines, strings.Join(cells, "\t"))
		}

		return cmp.Or(err, writeLines(rows, lines), rows.Flush())
	})
}
