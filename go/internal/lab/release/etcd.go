package release

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Etcd is a version of etcd 3.
type Etcd struct{ Minor, Patch int }

func (e Etcd) String() string { return fmt.Sprintf("3.%d.%d", e.Minor, e.Patch) }

// etcdChanges lists, oldest first, each Talos release whose DefaultEtcdVersion differs from the one before it.
var etcdChanges = []struct {
	talos Version
	etcd  Etcd
}{
	{At(8, 0), Etcd{5, 16}},
	{At(8, 4), Etcd{5, 17}},
	{At(9, 3), Etcd{5, 18}},
	{At(9, 5), Etcd{5, 19}},
	{At(9, 6), Etcd{5, 21}},
	{At(10, 9), Etcd{5, 26}},
	{At(11, 0), Etcd{6, 4}},
	{At(11, 3), Etcd{6, 5}},
	{At(12, 0), Etcd{6, 7}},
	{At(12, 5), Etcd{6, 8}},
	{At(12, 7), Etcd{6, 9}},
	{At(12, 8), Etcd{6, 11}},
	{At(13, 0), Etcd{6, 9}},
	{At(13, 1), Etcd{6, 11}},
	{At(13, 4), Etcd{6, 12}},
	{At(14, 0), Etcd{7, 1}},
}

// Etcd gives the etcd that Talos v runs unless the config names an image.
func (v Version) Etcd() Etcd {
	etcd := etcdChanges[0].etcd
	for _, change := range etcdChanges {
		if v.Since(change.talos) {
			etcd = change.etcd
		}
	}
	return etcd
}

var etcdTag = regexp.MustCompile(`:v?3\.(\d{1,4})\.(\d{1,4})[^/]*$`)

// EtcdOfImage reads the version in the tag of an etcd image.
func EtcdOfImage(image string) (_ Etcd, found bool) {
	image, _, _ = strings.Cut(image, "@")
	match := etcdTag.FindStringSubmatch(image)
	if match == nil {
		return Etcd{}, false
	}
	minor, _ := strconv.Atoi(match[1]) // the pattern admits only short numbers
	patch, _ := strconv.Atoi(match[2])
	return Etcd{minor, patch}, true
}

// RemovesZombieMembers says whether this etcd deletes, at its start, removed members that its database still lists.
func (e Etcd) RemovesZombieMembers() bool { return e.Minor == 5 && e.Patch >= 26 }

// EtcdFlags lists the flags that Talos v gives etcd itself, and so refuses in extraArgs.
func (v Version) EtcdFlags() []string {
	flags := `name auto-tls peer-auto-tls data-dir listen-peer-urls listen-client-urls client-cert-auth cert-file key-file
		trusted-ca-file peer-client-cert-auth peer-cert-file peer-key-file peer-trusted-ca-file `
	if v.Minor >= 14 {
		return strings.Fields(flags + `listen-client-http-urls feature-gates watch-progress-notify-interval tls-min-version`)
	}
	return strings.Fields(flags + `experimental-initial-corrupt-check experimental-watch-progress-notify-interval
		experimental-compact-hash-check-enabled`)
}
