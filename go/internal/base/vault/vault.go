// Package vault reads and writes Ansible Vault's file format, versions 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	marker     = "$ANSIBLE_VAULT;"
	keySize    = 32
	iterations = 10_000
	lineLength = 80
	// defaultID is what Ansible calls a password that was given no ID.
	defaultID = "default"
)

// Secret is one password of a run.
type Secret struct {
	ID       string `json:"id"`
	Password []byte `json:"password"`
}

// Keyring is what a run of Ansible knows about Vault.
type Keyring struct {
	Secrets []Secret `json:"secrets"`
	// EncryptID is the ID to encrypt with, as in Ansible's setting vault_encrypt_identity.
	EncryptID string `json:"encrypt_id"`
	// MatchID is Ansible's setting vault_id_match: a file opens only with the password of its own ID.
	MatchID bool `json:"match_id"`
	// Withheld says why the run's passwords were not handed over, if so.
	Withheld string `json:"withheld"`
}

// The errors of Decrypt. They continue a sentence that begins with the file's name.
var (
	ErrDamaged    = errors.New("is encrypted with Ansible Vault, and damaged. Restore it from version control")
	ErrNoPassword = errors.New("is encrypted with Ansible Vault, and no password opens it")
)

// HowToGive tells an operator how a run gets a password.
const HowToGive = "Give it with --ask-vault-pass, --vault-password-file or --vault-id"

// IsEncrypted reports whether UTF-8 text is a Vault file.
func IsEncrypted(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte(marker))
}

// Encrypt returns the file that ansible-vault would write.
func (s Secret) Encrypt(text []byte) ([]byte, error) {
	salt := make([]byte, keySize)
	_, _ = rand.Read(salt) // It never fails.

	stream, sign, err := s.derive(salt)
	if err != nil {
		return nil, err
	}

	// The format pads, though counter mode has no need of it.
	padding := aes.BlockSize - len(text)%aes.BlockSize
	encrypted := slices.Concat(text, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(encrypted, encrypted)

	file := []byte(marker + "1.1;AES256\n")
	if s.ID != "" && s.ID != defaultID {
		file = []byte(marker + "1.2;AES256;" + s.ID + "\n")
	}

	for line := range slices.Chunk(hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(encrypted), encrypted)), lineLength) {
		file = append(append(file, line...), '\n')
	}

	return file, nil
}

func (s Secret) derive(salt []byte) (stream cipher.Stream, sign func([]byte) []byte, err error) {
	keys, err := pbkdf2.Key(sha256.New, string(s.Password), salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}

	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}

	return cipher.NewCTR(block, keys[2*keySize:]), func(encrypted []byte) []byte {
		mac := hmac.New(sha256.New, keys[keySize:2*keySize])
		mac.Write(encrypted)

		return mac.Sum(nil)
	}, nil
}

// Decrypt opens a file with the first password that fits.
func (k Keyring) Decrypt(file []byte) ([]byte, error) {
	parsed, ok := parse(file)
	if !ok {
		return nil, ErrDamaged
	}

	for _, secret := range k.Secrets {
		if k.MatchID && secret.ID != parsed.id {
			continue
		}

		stream, sign, err := secret.derive(parsed.salt)
		if err != nil {
			return nil, fmt.Errorf("cannot be decrypted: %w", err)
		}

		if !hmac.Equal(sign(parsed.encrypted), parsed.mac) {
			continue
		}

		text := make([]byte, len(parsed.encrypted))
		stream.XORKeyStream(text, parsed.encrypted)

		padding := int(text[len(text)-1])
		if padding == 0 || padding > aes.BlockSize {
			return nil, ErrDamaged
		}

		return text[:len(text)-padding], nil
	}

	switch {
	case k.Withheld != "":
		return nil, fmt.Errorf("%w: %s", ErrNoPassword, k.Withheld)
	case len(k.Secrets) > 0:
		// The signature is all that tells a right password, so the two cannot be told apart.
		return nil, fmt.Errorf("%w: its vault ID is %q, and the password is wrong or the file damaged. %s", ErrNoPassword, parsed.id, HowToGive)
	default:
		return nil, fmt.Errorf("%w. %s", ErrNoPassword, HowToGive)
	}
}

// IDs lists the IDs of the passwords, in the order in which they were given.
func (k Keyring) IDs() []string {
	var ids []string

	for _, secret := range k.Secrets {
		if !slices.Contains(ids, secret.ID) {
			ids = append(ids, secret.ID)
		}
	}

	return ids
}

// ForEncryption is the password of EncryptID, or without that the first.
func (k Keyring) ForEncryption() (Secret, error) {
	for _, secret := range k.Secrets {
		if k.EncryptID == "" || k.EncryptID == secret.ID {
			return secret, nil
		}
	}

	switch {
	case k.Withheld != "":
		return Secret{}, errors.New(k.Withheld)
	case len(k.Secrets) == 0:
		return Secret{}, errors.New("the run has no Vault password. " + HowToGive)
	default:
		return Secret{}, fmt.Errorf("the run has no password with the vault ID %q, only %s", k.EncryptID, strings.Join(k.IDs(), ", "))
	}
}

type envelope struct {
	id                   string
	salt, mac, encrypted []byte
}

func parse(file []byte) (envelope, bool) {
	header, body, _ := strings.Cut(strings.TrimSpace(string(file)), "\n")
	fields := append(strings.Split(strings.TrimSpace(header), ";"), defaultID)

	joined, err := hex.DecodeString(strings.Join(strings.Fields(body), ""))
	parts := bytes.Split(joined, []byte("\n"))

	if err != nil || len(fields) < 4 || fields[2] != "AES256" || len(parts) != 3 {
		return envelope{}, false
	}

	for i, part := range parts {
		if parts[i], err = hex.AppendDecode(nil, part); err != nil || len(part) == 0 {
			return envelope{}, false
		}
	}

	return envelope{id: fields[3], salt: parts[0], mac: parts[1], encrypted: parts[2]}, len(parts[2])%aes.BlockSize == 0
}
