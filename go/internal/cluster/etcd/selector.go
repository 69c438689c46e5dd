package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"

	"daytwo.talos/internal/base/finding"
)

const idDigits = 16

// ParseID returns a member ID as 16 hexadecimal digits, or empty for nil. It takes
// what YAML made of the text: a number is safe only if no digit can have been lost.
func ParseID(value any) (string, error) {
	switch given := value.(type) {
	case nil:
		return "", nil
	case int64:
		if text := strconv.FormatInt(given, 10); len(text) == idDigits {
			return ParseID(text)
		}
	case string:
		digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(given)), "0x")

		id, err := strconv.ParseUint(digits, 16, 64)
		if err != nil || id == 0 || len(digits) > idDigits {
			return "", fmt.Errorf("%q is not a member ID, which is up to 16 hexadecimal digits, as talos_etcd_info shows it", given)
		}

		return etcdres.FormatMemberID(id), nil
	}

	return "", fmt.Errorf("it was read as the number %v, which may not be what was written. Put the 16 hexadecimal digits in quotes", value)
}

// Selector picks a member by ID, by name, or by both, which must then agree.
type Selector struct {
	ID string
	// Name is that of the member or of its node, or the node's address.
	Name string
}

func (s Selector) String() string { return cmp.Or(s.Name, s.ID) }

// Identity tells a member from every other.
func (m Member) Identity() string {
	return fmt.Sprintf("member %s (%s, peer %s)", m.ID, cmp.Or(m.Name, "no name"), strings.Join(m.PeerURLs, " "))
}

// Is reports whether the member, or its node, has this name or address.
func (m Member) Is(name string) bool {
	return name != "" && (strings.EqualFold(m.Name, name) || strings.EqualFold(m.Node, name) || m.Address == name)
}

// ByID finds a member.
func (s State) ByID(id string) (Member, bool) {
	return s.find(func(m Member) bool { return m.ID == id })
}

// Named lists the members that have any of the names or addresses.
func (s State) Named(names ...string) []Member {
	return slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return !slices.ContainsFunc(names, m.Is) })
}

// Select finds the one member that is meant. It is no error if there is none.
func (s State) Select(selector Selector) (member Member, found bool, err error) {
	named := s.Named(selector.Name)

	switch member, found = s.ByID(selector.ID); {
	case selector == Selector{}:
		return Member{}, false, finding.Failf(finding.InvalidArgument, "give the member's name or id. A member without a name can be given only by id. There are: %s",
			Identities(s.Members))
	case selector.ID != "" && found && selector.Name != "" && !member.Is(selector.Name):
		return Member{}, false, finding.Failf(MemberAmbiguous, "%s is not %s. Nothing was changed. There are: %s", member.Identity(), selector.Name, Identities(s.Members))
	case selector.ID != "":
		return member, found, nil
	case len(named) > 1:
		return Member{}, false, finding.Failf(MemberAmbiguous, "%q fits %d members, so give the id of one: %s", selector.Name, len(named), Identities(named))
	case len(named) == 1:
		return named[0], true, nil
	default:
		return Member{}, false, nil
	}
}

// Identities lists members for a message.
func Identities(members []Member) string {
	identities := make([]string, len(members))
	for i, member := range members {
		identities[i] = member.Identity()
	}

	return strings.Join(identities, "; ")
}
