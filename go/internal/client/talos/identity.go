package talos

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// ContextName is the name of the talosconfig's context that is in use.
func (c *Client) ContextName() string { return c.credentials.name }

// Authority is a digest of the CA that the talosconfig trusts, or empty if it names none.
func (c *Client) Authority() string {
	if c.credentials.context.CA == "" {
		return ""
	}

	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.credentials.context.CA)))
}

// BackupOnly reports whether the credentials may take etcd snapshots and read nothing else.
func (c *Client) BackupOnly() bool {
	return slices.Equal(c.credentials.roles, []string{"os:etcd:backup"})
}
