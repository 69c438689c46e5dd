package secretfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
)

// sopsForm is how sops stored a file.
type sopsForm int

const (
	notSOPS sopsForm = iota
	// sopsTree has each value encrypted in its place.
	sopsTree
	// sopsBinary has the whole text in one value, which is the only way for a list such as an RFC 6902 patch.
	sopsBinary
	sopsDamaged
)

const (
	encryptedValue = "ENC[AES256_GCM,"
	longestStderr  = 1200

	// The exit codes of sops that matter here.
	exitUnreadableInput = 2
	exitMACMismatch     = 51
	exitNoKey           = 128
)

// sopsFormOf goes by structure, since a plain patch may carry an encrypted manifest as text.
func sopsFormOf(content []byte) sopsForm {
	if !bytes.Contains(content, []byte(encryptedValue)) {
		return notSOPS
	}

	roots, err := documents(content)
	if err != nil || len(roots) == 0 {
		return sopsDamaged
	}

	data := child(roots[0], "data")

	switch {
	case child(child(roots[0], "sops"), "mac") == nil:
		if slices.ContainsFunc(roots, func(root *yaml.Node) bool { return hasValue(root, isEncrypted) }) {
			return sopsDamaged
		}

		return notSOPS
	case data != nil && data.Kind == yaml.ScalarNode && len(roots[0].Content) == 4:
		return sopsBinary
	default:
		return sopsTree
	}
}

func sopsDecrypt(ctx context.Context, content []byte, form sopsForm) ([]byte, error) {
	const restore = "Restore it from version control"

	if form == sopsDamaged {
		return nil, errors.New("holds values that SOPS encrypted, but is cut short or damaged. " + restore)
	}

	input, output := "yaml", "yaml"
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		input = "json"
	}

	if form == sopsBinary {
		output = "binary"
	}

	// No rule bears on decryption, so an unrelated .sops.yaml must not get in its way.
	plain, err := runSOPS(ctx, content, "--config", os.DevNull, "--decrypt", "--input-type", input, "--output-type", output)

	// Most of what sops says about a damaged file quotes a value from it.
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return plain, nil
	case !exited:
		return nil, fmt.Errorf("is encrypted with SOPS, and %w", err)
	case exit.ExitCode() == exitNoKey:
		return nil, fmt.Errorf("is encrypted with SOPS, and no key opens it. For age, set SOPS_AGE_KEY_FILE. sops says:\n%s", stderrOf(exit))
	case exit.ExitCode() == exitMACMismatch:
		return nil, errors.New("is encrypted with SOPS, and was changed without it: its MAC does not match. " + restore)
	default:
		return nil, fmt.Errorf("is encrypted with SOPS, and is damaged or was changed without it (sops ended with %w). %s, or see why with sops decrypt", exit, restore)
	}
}

func (f Files) sopsEncrypt(ctx context.Context, path string, plain []byte) ([]byte, error) {
	rule, err := f.ruleFor(path)
	if err != nil || rule == nil {
		return nil, errors.Join(errors.New("its rule in .sops.yaml is gone"), err)
	}

	format := "yaml"
	if roots, err := documents(plain); err != nil || slices.ContainsFunc(roots, func(root *yaml.Node) bool { return root.Kind != yaml.MappingNode }) {
		format = "binary"
	}

	arguments := []string{"--config", rule.config, "--encrypt", "--filename-override", rule.path, "--input-type", format, "--output-type", "yaml"}

	// A rule that was made for Kubernetes Secrets encrypts only data and stringData, and so nothing of ours.
	if rule.EncryptedRegex != "" {
		arguments = append(arguments, "--encrypted-regex", ".*")
	}

	if rule.UnencryptedRegex != "" {
		arguments = append(arguments, "--unencrypted-regex", "^$")
	}

	content, err := runSOPS(ctx, plain, arguments...)

	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case exited && exit.ExitCode() == exitUnreadableInput:
		// Its message would quote the text.
		return nil, errors.New("sops cannot read its text")
	case exited:
		return nil, fmt.Errorf("sops, which must be 3.9 or later, ended with %w:\n%s", exit, stderrOf(exit))
	case err != nil:
		return nil, err
	case !isWhollyEncrypted(content):
		return nil, fmt.Errorf("sops left values in plain text. In %s, give the file a rule of its own that names only keys", rule.config)
	default:
		return content, nil
	}
}

func isWhollyEncrypted(content []byte) bool {
	roots, err := documents(content)
	if form := sopsFormOf(content); err != nil || form == notSOPS || form == sopsDamaged {
		return false
	}

	isPlain := func(value *yaml.Node) bool {
		return !isEncrypted(value) && value.Value != "" && value.ShortTag() != "!!null"
	}

	for _, root := range roots {
		for pair := range slices.Chunk(root.Content, 2) {
			if len(pair) < 2 || pair[0].Value != "sops" && hasValue(pair[1], isPlain) {
				return false
			}
		}
	}

	return true
}

func sopsProgram() (string, error) {
	program, err := exec.LookPath("sops")
	if err != nil {
		return "", errors.New("the program sops is not on PATH. Install it where Ansible runs")
	}

	return program, nil
}

// runSOPS passes the text through pipes, so that it is on no disk and in no process list.
func runSOPS(ctx context.Context, input []byte, arguments ...string) ([]byte, error) {
	program, err := sopsProgram()
	if err != nil {
		return nil, err
	}

	command := exec.CommandContext(ctx, program, append(arguments, "/dev/stdin")...)
	command.Stdin = bytes.NewReader(input)
	// An agent that sops starts, such as GnuPG's, may keep the pipes open.
	command.WaitDelay = 5 * time.Second

	output, err := command.Output()

	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("sops did not finish, and may be waiting for a passphrase or a key service: %w", ctx.Err())
	case errors.Is(err, exec.ErrWaitDelay):
		return output, nil
	default:
		return output, err
	}
}

// ageIdentity is a private key, which sops quotes if it was given in a recipient's or a path's place.
var ageIdentity = regexp.MustCompile(`(?i)AGE-(SECRET-KEY|PLUGIN)-[\w-]+`)

func stderrOf(exit *exec.ExitError) string {
	return finding.Shorten(strings.TrimSpace(ageIdentity.ReplaceAllString(string(exit.Stderr), "********")), longestStderr)
}

func documents(content []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node

	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var parsed yaml.Node

		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}

		roots = append(roots, parsed.Content...)
	}
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}

	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}

	return nil
}

func isEncrypted(value *yaml.Node) bool { return strings.HasPrefix(value.Value, encryptedValue) }

// hasValue reports whether any scalar but a key passes the test.
func hasValue(node *yaml.Node, test func(*yaml.Node) bool) bool {
	for i, item := range node.Content {
		if (node.Kind != yaml.MappingNode || i%2 == 1) && hasValue(item, test) {
			return true
		}
	}

	return node.Kind == yaml.ScalarNode && test(node)
}
