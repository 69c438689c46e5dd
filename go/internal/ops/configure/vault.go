package configure

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// vault encrypts text in version 1.1 of Ansible Vault's format, so that every operator has a tool to open it.
func vault(text []byte, password string) ([]byte, error) {
	const (
		keySize    = 32
		iterations = 10_000
		lineLength = 80
	)

	salt := make([]byte, keySize)
	_, _ = rand.Read(salt) // It never fails.

	keys, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, err
	}

	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, err
	}

	// The format pads, though counter mode has no need of it.
	padding := aes.BlockSize - len(text)%aes.BlockSize
	sealed := slices.Concat(text, bytes.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCTR(block, keys[2*keySize:]).XORKeyStream(sealed, sealed)

	mac := hmac.New(sha256.New, keys[keySize:2*keySize])
	mac.Write(sealed)

	file := []byte("$ANSIBLE_VAULT;1.1;AES256\n")
	for line := range slices.Chunk(hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, mac.Sum(nil), sealed)), lineLength) {
		file = append(append(file, line...), '\n')
	}

	return file, nil
}
