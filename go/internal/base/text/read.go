// Package text reads users' files and text, and makes foreign text safe to show.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daytwo.talos/internal/base/vault"
)

// Limit is the most bytes that a kind of file may have.
type Limit int64

// The limits are far above any real file, and keep a wrong one from exhausting the controller's memory.
const (
	Talosconfig   Limit = 4 << 20
	Kubeconfig    Limit = 16 << 20
	Certificate   Limit = 4 << 20
	MachineConfig Limit = 4 << 20
	Manifest      Limit = 1 << 20
	TerraformPlan Limit = 256 << 20
	Arguments     Limit = 128 << 20
)

// Check fails if size is past the limit.
func (l Limit) Check(size int64) error {
	if size > int64(l) {
		return fmt.Errorf("is larger than the limit of %d MiB", l>>20)
	}

	return nil
}

// ErrVaulted means that text is still encrypted. Only Ansible has the password.
var ErrVaulted = errors.New("is encrypted with Ansible Vault. Only the collection's action plugin can decrypt a file: " +
	"give its path to the module's full name, daytwo.talos.<module>, run on the controller")

// File is a file that was read.
type File struct {
	// Path is where it was found.
	Path string
	// Raw is the file as it was saved, and Text the same after Decode.
	Raw, Text []byte
	// Vaulted says that the action plugin decrypted it.
	Vaulted bool
}

// ReadFile reads the file that a user named, or takes its content from the action plugin.
// An error begins with the path, unless that may be a secret.
func ReadFile(path string, limit Limit) (File, error) {
	file, err := ReadRaw(path, limit)
	if err != nil {
		return File{}, err
	}

	if file.Text, err = Decode(file.Raw, limit); err != nil {
		return File{}, fmt.Errorf("%s %w", file.Path, err)
	}

	return file, nil
}

// ReadRaw is ReadFile for a caller that decodes or decrypts the file itself. It leaves Text empty.
func ReadRaw(path string, limit Limit) (File, error) {
	found, err := Locate(path)
	if err != nil {
		return File{}, err
	}

	known := supplied(meant(path))

	file := File{Path: found, Raw: known.Content, Vaulted: known.Vaulted}
	if file.Raw == nil {
		file.Raw, err = readPath(found, limit)
	}

	if err == nil {
		err = limit.Check(int64(len(file.Raw)))
	}

	if err != nil {
		return File{}, fmt.Errorf("%s %w", found, err)
	}

	return file, nil
}

func readPath(path string, limit Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(err)
	}

	if err := limit.Check(info.Size()); err != nil {
		return nil, err
	}

	return readAll(file, limit)
}

// Read is ReadFile for a stream. Its errors continue a sentence that begins with the stream's name.
func Read(stream io.Reader, limit Limit) ([]byte, error) {
	data, err := readAll(stream, limit)
	if err != nil {
		return nil, err
	}

	return Decode(data, limit)
}

func readAll(stream io.Reader, limit Limit) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, int64(limit)+1))
	if err != nil {
		return nil, unreadable(err)
	}

	return data, nil
}

func unreadable(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}

	return fmt.Errorf("cannot be read: %w", err)
}

// Decode turns text as it was saved into UTF-8 with Unix line ends and no byte order mark.
// Its errors continue a sentence that begins with the text's name.
func Decode(data []byte, limit Limit) ([]byte, error) {
	if err := limit.Check(int64(len(data))); err != nil {
		return nil, err
	}

	data, err := Normalize(data)
	if err == nil && vault.IsEncrypted(data) {
		return nil, ErrVaulted
	}

	return data, err
}

// Normalize is Decode with no limit, and for text that may be encrypted.
func Normalize(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("is not text: %w", err)
	}

	// Files that were joined with cat have a mark before each part.
	for _, lineEnd := range [][]byte{[]byte("\r\n"), []byte("\r"), []byte("\n\ufeff")} {
		if bytes.Contains(data, lineEnd) {
			data = bytes.ReplaceAll(data, lineEnd, []byte("\n"))
		}
	}

	return data, nil
}

// BinaryLine is the number of the first line that is not UTF-8 or holds a control character, or 0.
func BinaryLine(decoded []byte) int {
	number := 0

	for line := range bytes.Lines(decoded) {
		number++

		if !utf8.Valid(line) || bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }) {
			return number
		}
	}

	return 0
}
