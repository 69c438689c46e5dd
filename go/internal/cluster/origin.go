package cluster

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/finding"
)

// WrongCluster is the code for credentials that lead to another cluster than the one that was named.
var WrongCluster = finding.Define("wrong_cluster", "The credentials lead to another cluster than the one named in cluster_name.")

// Origin says which cluster was reached, and how. It holds no secret.
type Origin struct {
	Name        string   `json:"name" doc:"The cluster's name."`
	Endpoints   []string `json:"endpoints" doc:"The Talos endpoints that were given, or that the talosconfig has."`
	Credentials string   `json:"credentials" doc:"Where the credentials came from."`
}

// String is the origin on one line.
func (o Origin) String() string {
	return fmt.Sprintf("Cluster %s at %s, by %s", o.Name, finding.Names(o.Endpoints), o.Credentials)
}

// Origin asks the cluster for its name. After an error the name is that of the talosconfig's context.
func (c *Cluster) Origin(ctx context.Context) (Origin, error) {
	identity, err := c.Identity(ctx)
	origin := Origin{Name: identity.Name, Credentials: c.Talos.Source()}

	for _, endpoint := range c.endpoints {
		if host, port, err := net.SplitHostPort(endpoint); err == nil && port == strconv.Itoa(constants.ApidPort) {
			endpoint = host
		}

		origin.Endpoints = append(origin.Endpoints, endpoint)
	}

	return origin, err
}

// Require returns a blocker unless the cluster has that name.
func (o Origin) Require(name string) []finding.Finding {
	if name == o.Name {
		return nil
	}

	where := ""
	if len(o.Endpoints) > 0 {
		where = " at " + finding.Names(o.Endpoints)
	}

	return []finding.Finding{{
		Code: WrongCluster, Severity: finding.Blocker, Final: true,
		Message: fmt.Sprintf("%s leads to the cluster %q%s, and %q was expected", o.Credentials, o.Name, where, name),
		Remedy:  "Give the credentials of that cluster, or correct talos_cluster_name.",
	}}
}
