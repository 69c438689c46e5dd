package report

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
)

const stampFormat = "20060102T1504Z"

// Files are where a report was written.
type Files struct {
	HTML string `json:"html" doc:"The page. No later run overwrites it. Empty if nothing was written."`
	JSON string `json:"json" doc:"The same report as data."`
}

// Save writes a report under a name that no other has, made of the cluster and the time.
// If dest is not a folder, the name begins with it, and dest.json and dest.html become copies of this newest report.
func Save(dest, cluster string, at time.Time, data any, page *template.Template) (Files, error) {
	name := strings.TrimLeft(unsafeInName.ReplaceAllString(cluster, "_")+"-", "-.")
	name = name[max(0, len(name)-longestClusterName):] + at.UTC().Format(stampFormat)

	stem := stemOf(dest) + "-" + name
	if isFolder(dest) {
		stem = filepath.Join(dest, name)
	}

	stem, err := reserve(stem)
	if err != nil {
		return Files{}, fmt.Errorf("cannot write the report: %w", err)
	}

	files, err := Rewrite(dest, stem, data, page)
	if info, statErr := os.Stat(stem + ".json"); statErr == nil && info.Size() == 0 {
		err = errors.Join(err, os.Remove(stem+".json"))
	}

	return files, err
}

// Rewrite is Save for a run that brings its own report up to date. Saved is a path that Save returned.
func Rewrite(dest, saved string, data any, page *template.Template) (Files, error) {
	var earlierErr error
	if !isFolder(dest) {
		earlierErr = keepEarlier(dest)
	}

	if err := Write(saved, data, page); err != nil {
		return Files{}, err
	}

	var files Files

	files.JSON, files.HTML = Paths(saved)

	switch {
	case earlierErr != nil:
		return files, fmt.Errorf("cannot keep the earlier report: %w", earlierErr)
	case isFolder(dest):
		return files, nil
	default:
		return files, Write(dest, data, page)
	}
}

const longestClusterName = 64

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func isFolder(dest string) bool {
	info, err := os.Stat(dest)

	return strings.HasSuffix(dest, "/") || err == nil && info.IsDir()
}

// reserve takes the stem, or the next free number after it, so that two runs at once cannot choose the same.
func reserve(stem string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(stem), 0o750); err != nil {
		return "", err
	}

	for n, free := 2, stem; ; n++ {
		file, err := os.OpenFile(free+".json", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil {
			return free, file.Close()
		}

		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}

		free = fmt.Sprintf("%s-%d", stem, n)
	}
}

// keepEarlier renames the report at dest if it is the only copy, as one that release 0.1 wrote is.
func keepEarlier(dest string) error {
	jsonPath, htmlPath := Paths(dest)

	info, err := os.Stat(jsonPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && hasCopy(jsonPath, info.Size()) {
		return nil
	}

	if err != nil {
		return err
	}

	stem, err := reserve(stemOf(dest) + "-" + info.ModTime().UTC().Format(stampFormat))
	if err != nil {
		return err
	}

	for from, to := range map[string]string{jsonPath: stem + ".json", htmlPath: stem + ".html"} {
		if err := os.Rename(from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	return nil
}

func hasCopy(path string, size int64) bool {
	entries, _ := os.ReadDir(filepath.Dir(path))

	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || info.Size() != size || !strings.HasPrefix(entry.Name(), filepath.Base(stemOf(path))+"-") {
			continue
		}

		original, _ := os.ReadFile(path)
		if other, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name())); err == nil && bytes.Equal(original, other) {
			return true
		}
	}

	return false
}

// CheckWritable refuses a dest that Save could not write to. It leaves nothing behind, and accepts an empty dest.
func CheckWritable(dest string) error {
	if dest == "" {
		return nil
	}

	if err := probe(dest); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("%s: %w", filepath.Dir(failed.Path), failed.Err)
		}

		return finding.Failf(finding.InvalidArgument, "cannot write to %s (%w)", dest, err)
	}

	return nil
}

func probe(dest string) error {
	// The room is for the cluster, the time, and a temporary file's affixes.
	const longestStem = 255 - longestClusterName - 64

	folder := filepath.Clean(dest)

	if !isFolder(dest) {
		jsonPath, htmlPath := Paths(dest)

		switch folder = filepath.Dir(dest); {
		case isFolder(jsonPath), isFolder(htmlPath):
			return errors.New("a folder has the name of one of its files")
		case len(filepath.Base(dest)) > longestStem:
			return fmt.Errorf("the name is longer than %d bytes", longestStem)
		}
	}

	// Missing folders are made later, so the nearest that exists decides.
	for filepath.Dir(folder) != folder {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}

		folder = filepath.Dir(folder)
	}

	file, err := os.CreateTemp(folder, ".daytwo-probe-*")
	if err != nil {
		return err
	}

	return errors.Join(file.Close(), os.Remove(file.Name()))
}
