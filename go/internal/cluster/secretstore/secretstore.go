// Package secretstore keeps a cluster's secrets bundle in a file that is written once.
package secretstore

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/secrets"
)

// The codes of this package.
var (
	Missing    = finding.Define("secrets_missing", "The cluster folder has no secrets bundle.")
	Unreadable = finding.Define("secrets_unreadable", "The secrets were encrypted for keys that this run does not have, so no later task can read them here.")
)

// Store is where a bundle is, or is to be.
type Store struct {
	// Path is the file. If it is empty, the file is the bundle of the cluster folder Dir.
	Path, Dir string
	Files     secretfile.Files
	// Encryption is for a new file. One that exists stays as it is.
	Encryption secretfile.Encryption
	// Check makes Ensure only say what it would do.
	Check bool
	// Tracker takes the findings and the change of Ensure.
	Tracker *progress.Tracker
	// Mask is given the secrets of every bundle that passes through.
	Mask func(secrets ...string)
}

// Saved is a bundle and its file.
type Saved struct {
	// Bundle is nil if there is no file, as in check mode before the first run.
	Bundle     *secrets.Bundle
	Path       string
	Encryption secretfile.Encryption
	// Created says that this call wrote the file, or in check mode would have.
	Created bool
}

// Missing is the failure of a job that needs the bundle, where there is none.
func (s Saved) Missing() error {
	return finding.Failf(Missing, "%s does not exist. For a running cluster, recover it with the module talos_secrets and recover: true. "+
		"For a new one, talos_secrets or converge makes it", s.Path)
}

// Compare blocks if the saved bundle is not the one that a cluster has. With no saved bundle, there is nothing to say.
func (s Saved) Compare(live *secrets.Bundle) []finding.Finding {
	if s.Bundle == nil || len(s.Bundle.Differences(live)) == 0 {
		return nil
	}

	return []finding.Finding{{
		Code: identity.Changed, Severity: finding.Blocker, Final: true, Object: s.Path,
		Message: "it is not this cluster's bundle: it differs in " + finding.Names(s.Bundle.Differences(live)) + ".",
		Remedy:  "It is never overwritten. If no cluster needs it, move it away.",
	}}
}

// Load reads the bundle. If there is none, the result has only the path that a new one would get.
func (s Store) Load(ctx context.Context) (Saved, error) {
	path := s.Path

	if path == "" {
		found, err := secretfile.FindSecrets(s.Dir)
		if err != nil || found == "" {
			return Saved{Path: s.Files.NewSecretsPath(s.Dir, s.Encryption)}, err
		}

		path = found
	}

	saved := Saved{Path: path}

	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}

	text, encryption, err := s.Files.Read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, finding.Failf(finding.InvalidArgument, "%s is a link to a file that does not exist. Put that file in place, or delete the link", path)
	} else if err != nil {
		return saved, err
	}

	saved.Encryption = encryption

	if saved.Bundle, err = secrets.Load(document.Source{Name: path, Data: text}); err == nil {
		s.Mask(saved.Bundle.Values()...)
	}

	return saved, err
}

// Ensure is Load, and if there is no bundle saves the one that obtain returns. Use the result's bundle:
// of two runs at once, one saves its own and the other gets that too. Check mode does not call obtain.
func (s Store) Ensure(ctx context.Context, obtain func() (*secrets.Bundle, error)) (Saved, error) {
	saved, err := s.Load(ctx)
	if err != nil || saved.Bundle != nil {
		return saved, err
	}

	encryption, findings, err := s.Files.Choose(saved.Path, s.Encryption)
	if err == nil {
		err = s.Tracker.Judge("No secrets were saved.", findings...)
	}

	if err != nil {
		return saved, err
	}

	saved.Encryption = encryption

	if !s.Check {
		saved.Bundle, err = s.create(ctx, saved, obtain)
	}

	switch {
	case errors.Is(err, fs.ErrExist):
		return s.loadAfterRace(ctx, err)
	case err != nil:
		return saved, err
	}

	saved.Created = true
	s.Tracker.MarkChanged()

	if s.Check || encryption != secretfile.SOPS {
		return saved, nil
	}

	return saved, s.checkReadable(ctx, saved.Path)
}

func (s Store) create(ctx context.Context, at Saved, obtain func() (*secrets.Bundle, error)) (*secrets.Bundle, error) {
	bundle, err := obtain()
	if err != nil {
		return nil, err
	}

	s.Mask(bundle.Values()...)

	text, err := bundle.Encode()
	if err == nil {
		err = s.Files.Create(ctx, at.Path, text, at.Encryption)
	}

	if err != nil {
		return nil, err
	}

	return bundle, nil
}

func (s Store) loadAfterRace(ctx context.Context, taken error) (Saved, error) {
	saved, err := s.Load(ctx)
	if err == nil && saved.Bundle == nil {
		err = taken
	}

	return saved, err
}

// checkReadable finds out now, and not after nodes have the secrets, that their file cannot be opened here.
func (s Store) checkReadable(ctx context.Context, path string) error {
	if _, _, err := s.Files.Read(ctx, path); err == nil {
		return nil
	}

	return s.Tracker.Judge("The secrets were saved.", finding.Finding{
		Code: Unreadable, Severity: finding.Warning, Object: path,
		Message: "sops encrypted it, and cannot decrypt it here",
		Remedy:  "Make sure that you have a private key for it before a node gets these secrets: try sops decrypt. For age, set SOPS_AGE_KEY_FILE.",
	})
}
