package secretstore

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/vault"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
)

// During a rotation a second bundle lies beside the first. The bundle itself always issues credentials that every
// node accepts, so the new one waits as "next." until the nodes trust it, and the old one then stays as "previous.".
const (
	nextPrefix     = "next."
	previousPrefix = "previous."
)

// beside names a file next to the bundle itself, and not next to a link to it.
func beside(bundle, prefix string) string {
	if target, err := filepath.EvalSymlinks(bundle); err == nil {
		bundle = target
	}

	return filepath.Join(filepath.Dir(bundle), prefix+filepath.Base(bundle))
}

func exists(path string) bool {
	_, err := os.Lstat(path)

	return err == nil
}

// secondBundle is the other file of a rotation, or empty if none is under way.
func secondBundle(bundle string) (path string, isNext bool) {
	for _, prefix := range []string{nextPrefix, previousPrefix} {
		if path := beside(bundle, prefix); bundle != "" && exists(path) {
			return path, prefix == nextPrefix
		}
	}

	return "", false
}

// Rotating reports whether a folder holds an unfinished rotation. It decrypts nothing.
func Rotating(dir string) bool {
	bundle, _ := secretfile.FindSecrets(dir) // Load reports what is wrong with the folder.
	second, _ := secondBundle(bundle)

	return second != ""
}

// RequireNoRotation is for work that would give nodes the bundle's values alone.
func (s Saved) RequireNoRotation() error {
	if second, _ := secondBundle(s.Path); second != "" {
		return finding.Failf(secrets.Rotating, "%s belongs to a rotation that is not finished, and until then no config from this folder is safe. Run rotate_ca again", second)
	}

	return nil
}

// LoadRotation returns the rotation that is under way. If there is none, it has no To.
func (s Store) LoadRotation(ctx context.Context, saved Saved) (rotation.Rotation, error) {
	path, isNext := secondBundle(saved.Path)
	if path == "" || saved.Bundle == nil {
		return rotation.Rotation{From: saved.Bundle}, nil
	}

	s.Path = path

	second, err := s.Load(ctx)

	switch {
	case err != nil:
		return rotation.Rotation{}, err
	case second.Bundle == nil:
		return rotation.Rotation{From: saved.Bundle}, nil
	case isNext:
		return rotation.Between(saved.Bundle, second.Bundle), nil
	default:
		return rotation.Between(second.Bundle, saved.Bundle), nil
	}
}

// OtherTalosCA is the CA that nodes may present besides the bundle's own, or nil.
func (s Store) OtherTalosCA(ctx context.Context, saved Saved) ([]byte, error) {
	switch under, err := s.LoadRotation(ctx, saved); {
	case !under.Has(rotation.TalosCA):
		return nil, err
	case under.From == saved.Bundle:
		return under.To.Certs.OS.Crt, nil
	default:
		return under.From.Certs.OS.Crt, nil
	}
}

// CheckRotatable fails if the next bundle could not be encrypted as this one is. It writes nothing.
func (s Store) CheckRotatable(saved Saved) error {
	_, _, err := s.filesLike(saved).Choose(saved.Path, saved.Encryption)

	return err
}

// filesLike encrypts with the Vault password that opens the bundle.
func (s Store) filesLike(saved Saved) secretfile.Files {
	files := s.Files

	if raw, err := os.ReadFile(saved.Path); err == nil && saved.Encryption == secretfile.Vault {
		for _, secret := range files.Keyring.Secrets {
			if _, err := (vault.Keyring{Secrets: []vault.Secret{secret}}).Decrypt(raw); err == nil {
				files.Keyring.EncryptID = secret.ID
			}
		}
	}

	return files
}

// SaveNext begins a rotation. The file is put in place only if it can be read back.
func (s Store) SaveNext(ctx context.Context, saved Saved, next *secrets.Bundle) error {
	s.Mask(next.Values()...)

	path := beside(saved.Path, nextPrefix)

	plain, err := next.Encode()
	if err != nil {
		return err
	}

	// The bundle's own path picks the SOPS rule, since the file is to take its place.
	content, err := s.filesLike(saved).Encode(ctx, saved.Path, plain, saved.Encryption)
	if err != nil {
		return err
	}

	if plain, _, err = s.Files.Decode(ctx, path, content); err != nil {
		return err
	}

	if read, err := secrets.Load(document.Source{Name: path, Data: plain}); err != nil || len(read.Differences(next)) > 0 {
		return finding.Failf(secretfile.EncryptionFailed, "%s was not written, since it did not decrypt to what was encrypted", path)
	}

	s.Tracker.MarkChanged()

	return atomicfile.Create(path, content)
}

// Promote makes the next bundle the folder's, if that has yet to be done.
func (s Saved) Promote() error {
	next, isNext := secondBundle(s.Path)
	if !isNext {
		return nil
	}

	old, err := os.ReadFile(s.Path)
	if err == nil {
		err = atomicfile.Write(beside(s.Path, previousPrefix), old)
	}

	if err != nil {
		return err
	}

	return os.Rename(next, beside(s.Path, ""))
}

// EndRotation deletes the previous bundle, or with keep gives it a dated name, which it returns.
func (s Saved) EndRotation(keep bool, now time.Time) (kept string, err error) {
	previous := beside(s.Path, previousPrefix)

	switch {
	case !exists(previous):
		return "", nil
	case keep:
		kept = beside(s.Path, "until-"+now.UTC().Format("20060102T150405Z")+".")

		return kept, os.Rename(previous, kept)
	default:
		return "", os.Remove(previous)
	}
}
