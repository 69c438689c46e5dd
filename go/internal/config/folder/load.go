package folder

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
)

// Source is where a cluster is described: in a folder, as data, or both.
type Source struct {
	Dir string
	// Data is cluster.yaml as a playbook's value. It outranks the file.
	Data []Data
	// Decrypt turns a file's bytes into its plain text. Without it, files must be plain.
	Decrypt func(name string, raw []byte) ([]byte, error)
	// FS stands in for the disk, with paths that have no leading slash.
	FS fs.FS

	digest hash.Hash
}

// Data is a description or a part of one, with the name that errors call it by.
type Data struct {
	Name  string
	Value any
	// Changes marks data that a run itself alters, and keeps it out of the digest.
	Changes bool
}

// Load reads and checks the description and the patches. It reports the first few mistakes, each with its file and line.
func Load(source Source) (*Folder, error) {
	source.digest = sha256.New()

	d, keyed, err := describe(source)
	if err != nil {
		return nil, err
	}

	if err := summary(newPatchReader(source, d).attach(keyed)); err != nil {
		return nil, err
	}

	d.Digest = hex.EncodeToString(source.digest.Sum(nil)[:8])

	return &d.Folder, nil
}

// Describe is Load without the patches, which may need keys to read.
func Describe(source Source) (*Folder, error) {
	d, _, err := describe(source)
	if err != nil {
		return nil, err
	}

	return &d.Folder, nil
}

func describe(source Source) (*description, map[string][]value, error) {
	texts, err := source.descriptions()
	if err != nil {
		return nil, nil, err
	}

	d := &description{Folder: Folder{Dir: source.Dir}, pools: map[string]*pool{}, nodes: map[string]*describedNode{}}

	for _, each := range texts {
		err = errors.Join(err, d.read(each))
	}

	if err == nil {
		err = d.complete()
	}

	if err != nil {
		return nil, nil, summary(err)
	}

	keyed, err := d.resolve()

	return d, keyed, summary(err)
}

func (s Source) descriptions() ([]document.Source, error) {
	var texts []document.Source

	path, err := s.FindDescription()
	if err != nil {
		return nil, err
	}

	if path != "" {
		file, err := s.read(path)
		if err != nil {
			return nil, err
		}

		texts = append(texts, file)
	}

	for _, data := range s.Data {
		given, err := document.SourceOfData(data.Name, data.Value)
		if err != nil {
			return nil, err
		}

		if texts = append(texts, given); !data.Changes {
			s.note(data.Name, given.Data)
		}
	}

	switch {
	case len(texts) > 0:
		return texts, nil
	case s.Dir == "":
		return nil, finding.Failf(finding.InvalidArgument, "give cluster_dir, the folder that holds %s", DescriptionFile)
	default:
		return nil, finding.Failf(finding.InvalidArgument, "%s has no %s. For a running cluster, the playbook daytwo.talos.adopt writes one", s.Dir, DescriptionFile)
	}
}

// FindDescription returns the path of the folder's cluster.yaml, or "" if it has none.
func (s Source) FindDescription() (found string, err error) {
	if s.Dir == "" {
		return "", nil
	}

	if info, err := s.stat(s.Dir); err == nil && !info.IsDir() {
		return "", finding.Failf(finding.InvalidArgument, "%s is a file. Give the folder that holds %s", s.Dir, DescriptionFile)
	}

	for _, name := range []string{DescriptionFile, "cluster.yml"} {
		path := filepath.Join(s.Dir, name)

		switch _, err := s.stat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case found != "":
			return "", finding.Failf(finding.InvalidArgument, "%s has both %s and %s. Keep one", s.Dir, DescriptionFile, name)
		default:
			found = path
		}
	}

	return found, nil
}

// locate gives the file system that has a path, and the path in it.
func (s Source) locate(path string) (fs.FS, string) {
	if s.FS != nil {
		return s.FS, strings.TrimPrefix(filepath.Clean(path), "/")
	}

	absolute, _ := filepath.Abs(path) // It fails only without a current folder, and then nothing is found.

	return os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute)
}

func (s Source) stat(path string) (fs.FileInfo, error) { return fs.Stat(s.locate(path)) }

// Encryption makes a file up to five times as large as its text.
const largestFile = 5 * text.MachineConfig

func (s Source) read(path string) (document.Source, error) {
	file := document.Source{Name: path}

	info, err := s.stat(path)

	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return file, file.Errorf(0, "is not a file")
	case largestFile.Check(info.Size()) != nil:
		return file, file.Errorf(0, "%v", text.MachineConfig.Check(info.Size()))
	default:
		file.Data, err = fs.ReadFile(s.locate(path))
	}

	if err != nil {
		return file, file.Errorf(0, "cannot be read: %v", cause(err))
	}

	// As it is on the disk, so that the digest tells nothing of an encrypted file's text.
	s.note(path, file.Data)

	if s.Decrypt != nil {
		file.Data, err = s.Decrypt(path, file.Data)
	}

	return file, err
}

func (s Source) note(name string, content []byte) {
	if s.digest != nil {
		fmt.Fprintf(s.digest, "%q %d %s", name, len(content), content)
	}
}

// cause leaves out the path, which a message has at its start.
func cause(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err
	}

	return err
}
