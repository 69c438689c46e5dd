package hazard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// etcdReleases lists, in order, each Talos release that changed DefaultEtcdVersion in pkg/machinery/constants.
var etcdReleases = []struct{ talos, etcd string }{
	{"1.8.0", "3.5.16"},
	{"1.8.4", "3.5.17"},
	{"1.9.3", "3.5.18"},
	{"1.9.5", "3.5.19"},
	{"1.9.6", "3.5.21"},
	{"1.10.9", "3.5.26"},
	{"1.11.0-alpha.0", "3.5.21"},
	{"1.11.0-beta.1", "3.6.4"},
	{"1.11.3", "3.6.5"},
	{"1.12.0", "3.6.7"},
	{"1.12.5", "3.6.8"},
	{"1.12.7", "3.6.9"},
	{"1.12.8", "3.6.11"},
	{"1.13.0-alpha.0", "3.6.7"},
	{"1.13.0-beta.1", "3.6.9"},
	{"1.13.1", "3.6.11"},
	{"1.13.4", "3.6.12"},
	{"1.14.0-alpha.0", "3.6.9"},
	{"1.14.0-alpha.2", "3.7.0"},
	{"1.14.0-beta.1", "3.7.1"},
}

// etcdBefore is, by etcd minor, the oldest release that any member may run when the first one moves to it.
var etcdBefore = map[int]version.Version{6: version.MustParse("3.5.26"), 7: version.MustParse("3.6.11")}

var (
	etcdGuide36 = Source{"etcd 3.6 upgrade guide", "https://etcd.io/docs/v3.6/upgrades/upgrade_3_6/"}
	etcdGuide37 = Source{"etcd 3.7 upgrade guide", "https://etcd.io/docs/v3.7/upgrades/upgrade_3_7/"}
)

var etcdRules = []Rule{
	needsPatch(6, "Members that were removed long ago can come back in etcd 3.6, and stop the cluster.", talosNotes("1.10.9")),
	noWayBack(6, etcdSource("v3.5.26", "server/etcdserver/api/membership/downgrade.go")),
	{
		Product: Etcd, Minor: 6, Code: RemovedFlag, Severity: finding.Blocker,
		Trigger: flags(etcdServer, "enable-v2 experimental-enable-v2v3 proxy proxy-*"),
		Effect:  "With it etcd 3.6 does not start.", Remedy: "Take it out of the machine config first, and clear any v2 data as etcd's upgrade guide says.",
		Source: etcdGuide36,
	},
	{
		Product: Etcd, Minor: 6, When: Leaving, Code: RemovedFlag, Severity: finding.Blocker,
		Trigger: flags(etcdServer, `bootstrap-defrag-threshold-megabytes compact-hash-check-time compaction-batch-limit compaction-sleep-interval
			corrupt-check-time distributed-tracing-* downgrade-check-time enable-distributed-tracing feature-gates log-format max-learners memory-mlock
			peer-skip-client-san-verification snapshot-catchup-entries warning-apply-duration warning-unary-request-duration
			watch-progress-notify-interval discovery-cacert discovery-cert discovery-dial-timeout discovery-endpoints discovery-insecure-*
			discovery-keepalive-* discovery-key discovery-password discovery-request-timeout discovery-token discovery-user`),
		Effect: "With it etcd 3.5 does not start.", Remedy: takeOut, Source: etcdSource("v3.6.5", "server/embed/config.go"),
	},

	needsPatch(7, "An older member may not work beside one of etcd 3.7.", etcdGuide37),
	noWayBack(7, etcdSource("v3.6.12", "server/etcdserver/version/downgrade.go")),
	{
		Product: Etcd, Minor: 7, Code: RemovedFlag, Severity: finding.Blocker,
		Trigger: flags(etcdServer, "experimental-* discovery discovery-proxy"),
		Effect:  "With it etcd 3.7 does not start.", Remedy: "Take it out of the machine config first. Most experimental flags have a successor without the prefix.",
		Source: etcdGuide37,
	},
}

func etcdSource(tag, file string) Source {
	return Source{"etcd source", "https://github.com/etcd-io/etcd/blob/" + tag + "/" + file}
}

// EtcdCluster is what is known of the etcd that a node is a member of.
type EtcdCluster struct {
	// Members is the version that each member runs, by node.
	Members map[string]version.Version
	// Oldest is the lowest version that a live member runs or stores its data for. The cluster has not moved past its minor.
	Oldest version.Version
}

// EtcdOf is the etcd that a Talos release runs with a config. It is zero if the config names an image without a version.
// A release that is newer than the table is taken to have the last one in it.
func EtcdOf(talos version.Version, config *document.Config) (etcd version.Version) {
	if image := etcdImage(config); image != "" {
		return imageVersion(image)
	}

	for _, release := range etcdReleases {
		if version.MustParse(release.talos).Compare(talos) <= 0 {
			etcd = version.MustParse(release.etcd)
		}
	}

	return etcd
}

// imageVersion counts a pre-release as its release.
func imageVersion(image string) version.Version {
	tagged := version.OfImage(image)
	tagged.Pre = ""

	return tagged
}

func etcdImage(config *document.Config) string {
	if config == nil {
		return ""
	}

	return config.Get(document.V1Alpha1, "cluster.etcd.image")
}

func (n Node) runningEtcd() version.Version {
	if running := n.Etcd.Members[n.Name]; !running.IsZero() {
		return running
	}

	return EtcdOf(n.Talos, n.Config)
}

// PatchFirst is the release of its own minor that a node must pass through, for etcd's sake, on its way to another.
func PatchFirst(node Node, to version.Version) (patch version.Version, needed bool) {
	running, next := node.runningEtcd(), EtcdOf(to, node.Config)
	least := etcdBefore[next.Minor]
	patch, known := version.LastTalosPatch(node.Talos.Minor)

	return patch, known && node.ControlPlane && running.Minor == least.Minor && running.Compare(least) < 0 &&
		node.Talos.Compare(patch) < 0 && EtcdOf(patch, node.Config).Compare(least) >= 0
}

// firstTalosWith is the first patch that has that etcd or a later one, in the last Talos minor of its etcd minor.
func firstTalosWith(etcd version.Version) (first version.Version) {
	for _, release := range etcdReleases {
		talos, has := version.MustParse(release.talos), version.MustParse(release.etcd)

		if talos.Pre == "" && has.Minor == etcd.Minor && has.Compare(etcd) >= 0 && talos.Minor > first.Minor {
			first = talos
		}
	}

	return first
}

func needsPatch(minor int, effect string, source Source) Rule {
	least := etcdBefore[minor]

	return Rule{
		Product: Etcd, Minor: minor, Code: EtcdPatchNeeded, Severity: finding.Blocker, Effect: effect, Source: source,
		Remedy: fmt.Sprintf("Bring every control plane node to Talos %s or a later patch first, as the role rolling_upgrade does.", firstTalosWith(least)),
		Trigger: Trigger{Text: "A member runs an etcd older than " + least.String(), find: func(s subject) []match {
			members := map[string]version.Version{s.Name: s.from}
			maps.Copy(members, s.Etcd.Members)

			var behind []string

			for _, name := range slices.Sorted(maps.Keys(members)) {
				if running := members[name]; !running.IsZero() && running.Compare(least) < 0 {
					behind = append(behind, fmt.Sprintf("%s runs %s", name, running))
				}
			}

			if len(behind) == 0 {
				return nil
			}

			return []match{{"etcd", fmt.Sprintf("it would get etcd %s, which needs %s or later on every member, and %s", s.to, least, strings.Join(behind, ", "))}}
		}},
	}
}

func noWayBack(minor int, source Source) Rule {
	return Rule{
		Product: Etcd, Minor: minor, When: Leaving, Code: EtcdDowngrade, Severity: finding.Blocker, Source: source,
		Effect: `The older etcd exits with "invalid downgrade", and the member stays down.`,
		Remedy: "Go forward to a release with a fix, or first take the cluster back with talosctl etcd downgrade. To go on anyway: accept: [etcd_downgrade].",
		Trigger: Trigger{Text: fmt.Sprintf("Every member has run etcd 3.%d", minor), find: func(s subject) []match {
			if oldest := s.Etcd.Oldest; !oldest.IsZero() && oldest.Minor < minor {
				return nil
			}

			return []match{{"etcd", fmt.Sprintf("it would go from etcd %s back to %s, after the cluster has moved to 3.%d", s.from, s.to, minor)}}
		}},
	}
}
