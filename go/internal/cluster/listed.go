package cluster

import (
	"strings"

	"daytwo.talos/internal/base/finding"
)

// Listed reads entries that may be the name-and-ip pairs of a hand-written inventory.
func Listed(entries []any) (hosts []string, claimed map[string]string, err error) {
	claimed = map[string]string{}

	for _, entry := range entries {
		host, _ := entry.(string)
		pair, _ := entry.(map[string]any)
		name, _ := pair["name"].(string)
		ip, _ := pair["ip"].(string)

		switch {
		case host != "":
			hosts = append(hosts, strings.Split(host, ",")...)
		case ip != "":
			hosts, claimed[ip] = append(hosts, ip), name
		case name != "":
			hosts = append(hosts, name)
		default:
			return nil, nil, finding.Failf(finding.InvalidArgument, "nodes: %v is not an address, a name, or a dictionary with name or ip", entry)
		}
	}

	return hosts, claimed, nil
}
