package vault

import "regexp"

var toldPassword = regexp.MustCompile(`which opens it with [A-Z2-7]+ as its password`)

// TellPassword is the clause that gives an operator a password from crypto/rand's Text.
func TellPassword(password string) string {
	return "which opens it with " + password + " as its password"
}

// HidePassword is for text that goes anywhere but the run's own output. A file on the same disk would undo the encryption.
func HidePassword(text string) string {
	return toldPassword.ReplaceAllLiteralString(text, "with the password in the output of the run")
}
