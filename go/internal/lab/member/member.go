// Package member runs a real etcd member inside the lab's process.
package member

import (
	"crypto/rand"
	"fmt"
	"log"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/membership"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// electionAllowance is how long a member may be without a leader and still count as serving. It is shorter than the
// time after which etcd cancels watches, so that the API server is moved off the member first.
const electionAllowance = 2500 * time.Millisecond

func init() {
	// etcd reserves two segments per member, of 64 MB each by default.
	wal.SegmentSizeBytes = 8 << 20
}

// Spec says where a member lives.
type Spec struct {
	Name    string
	Address netip.Addr
	Dir     string
}

// ClientAddress is the host and port for clients.
func (s Spec) ClientAddress() string { return netip.AddrPortFrom(s.Address, 2379).String() }

// PeerURL is the URL for other members.
func (s Spec) PeerURL() string { return "http://" + netip.AddrPortFrom(s.Address, 2380).String() }

// Peer is the member's entry in a Cluster.
func (s Spec) Peer() string { return s.Name + "=" + s.PeerURL() }

// HasData says whether the member has ever started since its disk was wiped.
func (s Spec) HasData() bool {
	_, err := os.Stat(filepath.Join(s.Dir, "member"))
	return err == nil
}

// Wipe deletes the member's data.
func (s Spec) Wipe() error { return os.RemoveAll(s.Dir) }

// Dial returns a client, which connects on first use.
func (s Spec) Dial() (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{Endpoints: []string{s.ClientAddress()}, Logger: zap.NewNop()})
}

// Describe gives a snapshot's figures in the words that Talos logs.
func Describe(path string) (string, error) {
	status, err := snapshot.NewV3(zap.NewNop()).Status(path)
	return fmt.Sprintf("hash %08x, revision %d, total keys %d, total size %d", status.Hash, status.Revision, status.TotalKey, status.TotalSize), err
}

// Restore fills the data directory from a snapshot, as the only member of a new cluster.
func (s Spec) Restore(path string, skipHashCheck bool) error {
	return snapshot.NewV3(zap.NewNop()).Restore(snapshot.RestoreConfig{
		SnapshotPath: path, SkipHashCheck: skipHashCheck,
		Name: s.Name, OutputDataDir: s.Dir, PeerURLs: []string{s.PeerURL()},
		InitialCluster: s.Peer(), InitialClusterToken: rand.Text(),
	})
}

// Cluster tells a member without data whom to start with.
type Cluster struct {
	Peers []string
	// Token founds a new cluster. Without one, the member joins a cluster that expects it.
	Token string
}

// Member is a running member.
type Member struct {
	etcd       *embed.Etcd
	lastLeader atomic.Int64
	stopping   atomic.Bool
	stop       sync.Once
}

// Start starts a member, and does not wait for quorum.
func Start(spec Spec, cluster Cluster) (*Member, error) {
	cfg := embed.NewConfig()
	cfg.Name, cfg.Dir = spec.Name, spec.Dir
	cfg.ListenClientUrls = []url.URL{{Scheme: "http", Host: spec.ClientAddress()}}
	cfg.ListenPeerUrls = []url.URL{{Scheme: "http", Host: strings.TrimPrefix(spec.PeerURL(), "http://")}}
	cfg.AdvertiseClientUrls, cfg.AdvertisePeerUrls = cfg.ListenClientUrls, cfg.ListenPeerUrls
	cfg.InitialCluster, cfg.InitialClusterToken = strings.Join(cluster.Peers, ","), cluster.Token
	if cluster.Token == "" {
		cfg.ClusterState = embed.ClusterStateFlagExisting
	}
	cfg.UnsafeNoFsync, cfg.EnableGRPCGateway = true, false
	cfg.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(zapcore.NewCore(
		zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.AddSync(log.Writer()), zap.DPanicLevel)))
	etcd, err := embed.StartEtcd(cfg)
	if err != nil {
		return nil, err
	}
	return &Member{etcd: etcd}, nil
}

// Stop stops the member and keeps its data.
func (m *Member) Stop() {
	m.stop.Do(func() {
		m.stopping.Store(true)
		if !m.announced() {
			// Close would wait for a member that is itself waiting for quorum.
			m.etcd.Server.HardStop()
		}
		m.etcd.Close()
	})
}

// Stopped is closed when the member has stopped, as it does by itself once it is removed.
func (m *Member) Stopped() <-chan struct{} { return m.etcd.Server.StopNotify() }

// ID is the member's ID.
func (m *Member) ID() uint64 { return uint64(m.etcd.Server.MemberID()) }

// ClusterID tells the members of one cluster from those of another.
func (m *Member) ClusterID() uint64 { return uint64(m.etcd.Server.Cluster().ID()) }

// Members is the membership as this member knows it.
func (m *Member) Members() []*membership.Member { return m.etcd.Server.Cluster().Members() }

// Leader is the leader's ID, or zero.
func (m *Member) Leader() uint64 { return uint64(m.etcd.Server.Leader()) }

// IsLearner says whether the member knows itself as a learner.
func (m *Member) IsLearner() bool {
	self := m.self()
	return self != nil && self.IsLearner
}

// self is nil once the member has been removed.
func (m *Member) self() *membership.Member {
	return m.etcd.Server.Cluster().Member(m.etcd.Server.MemberID())
}

// Serving says whether the member is a voter in a cluster that has quorum.
func (m *Member) Serving() bool {
	if m == nil || m.stopping.Load() || !m.announced() || m.self() == nil || m.IsLearner() {
		return false
	}
	if m.Leader() != 0 {
		m.lastLeader.Store(time.Now().UnixNano())
	}
	return time.Since(time.Unix(0, m.lastLeader.Load())) < electionAllowance
}

func (m *Member) announced() bool {
	select {
	case <-m.etcd.Server.ReadyNotify():
		return true
	default:
		return false
	}
}
