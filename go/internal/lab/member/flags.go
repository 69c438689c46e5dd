package member

import (
	"flag"
	"slices"
	"strings"

	"go.etcd.io/etcd/server/v3/embed"
)

// The flags in which etcd 3.5 and 3.6 differ from 3.7, which the lab embeds.
var (
	addedIn36 = strings.Fields(`bootstrap-defrag-threshold-megabytes compact-hash-check-time compaction-batch-limit compaction-sleep-interval
		corrupt-check-time discovery-cacert discovery-cert discovery-dial-timeout discovery-insecure-skip-tls-verify
		discovery-insecure-transport discovery-keepalive-time discovery-keepalive-timeout discovery-key
		discovery-password discovery-request-timeout discovery-token discovery-user distributed-tracing-address
		distributed-tracing-instance-id distributed-tracing-sampling-rate distributed-tracing-service-name
		downgrade-check-time enable-distributed-tracing experimental-warning-unary-request-duration log-format
		max-learners memory-mlock peer-skip-client-san-verification snapshot-catchup-entries warning-apply-duration
		warning-unary-request-duration watch-progress-notify-interval feature-gates`)
	removedIn36 = strings.Fields(`enable-v2 experimental-enable-v2v3 proxy proxy-dial-timeout proxy-failure-wait proxy-read-timeout
		proxy-refresh-interval proxy-write-timeout`)
	removedIn37 = strings.Fields(`discovery discovery-proxy experimental-bootstrap-defrag-threshold-megabytes
		experimental-compact-hash-check-enabled experimental-compact-hash-check-time
		experimental-compaction-batch-limit experimental-compaction-sleep-interval
		experimental-corrupt-check-time experimental-distributed-tracing-address
		experimental-distributed-tracing-instance-id experimental-distributed-tracing-sampling-rate
		experimental-distributed-tracing-service-name experimental-downgrade-check-time
		experimental-enable-distributed-tracing experimental-enable-lease-checkpoint
		experimental-enable-lease-checkpoint-persist experimental-initial-corrupt-check
		experimental-memory-mlock experimental-peer-skip-client-san-verification
		experimental-snapshot-catchup-entries experimental-stop-grpc-service-on-defrag
		experimental-txn-mode-write-with-shared-buffer experimental-warning-apply-duration
		experimental-warning-unary-request-duration experimental-watch-progress-notify-interval`)
)

// programFlags are those that the etcd program adds to the embedded server's. It ignores the last ones.
var programFlags = strings.Fields(`config-file discovery-fallback initial-cluster-state v2-deprecation version
	cluster-active-size cluster-remove-delay cluster-sync-interval config force max-result-buffer max-retry-attempts
	peer-heartbeat-interval peer-election-timeout retry-interval snapshot v vv max-snapshots`)

// HasFlag says whether etcd 3.minor starts with that flag.
func HasFlag(minor int, name string) bool {
	switch {
	case minor < 6 && slices.Contains(addedIn36, name):
		return false
	case slices.Contains(removedIn36, name):
		return minor < 6
	case slices.Contains(removedIn37, name):
		return minor < 7
	}
	flags := flag.NewFlagSet("etcd", flag.ContinueOnError)
	embed.NewConfig().AddFlags(flags)
	return flags.Lookup(name) != nil || slices.Contains(programFlags, name)
}
