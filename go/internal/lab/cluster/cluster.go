// Package cluster assembles a lab and runs it.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/controlplane"
	"daytwo.talos/internal/lab/factory"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/machine"
	"daytwo.talos/internal/lab/manifest"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
	"daytwo.talos/internal/lab/scenario"
)

// readyTimeout is generous, because labs start on busy machines.
const readyTimeout = 4 * time.Minute

// lab implements control.Lab.
type lab struct {
	dir  layout.Dir
	plan *scenario.Plan
	ctx  context.Context
	stop context.CancelCauseFunc

	journal      *journal.Journal
	gate         breakpoint.Gate
	requests     *controlplane.Requests
	controlPlane *controlplane.ControlPlane
	kubelets     *kubelet.Fleet
	world        *machine.World
	manifests    *manifest.Client
	network      machine.Network
	// founded tells of a new etcd cluster, whose first member had the config in founder.
	founded chan struct{}
	founder atomic.Pointer[nodeconfig.Config]

	mu sync.Mutex
	// bootstrap holds the manifests that the nodes have rendered, and created those that are in the cluster.
	bootstrap, created map[string]string
	pending            []*pendingFault
}

var errDown = errors.New("the lab was taken down")

// Run runs a lab until ctx ends or it is taken down. It calls ready once, when everything works.
func Run(ctx context.Context, dir layout.Dir, plan *scenario.Plan, ready func()) error {
	l := &lab{dir: dir, plan: plan, founded: make(chan struct{}, 1), bootstrap: map[string]string{}, created: map[string]string{}}
	l.ctx, l.stop = context.WithCancelCause(ctx)
	server, err := control.Listen(dir)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := l.assemble(machine.Network{A: server.Range[0], B: server.Range[1]}); err != nil {
		return err
	}
	go server.Serve(l)
	go wait.Until(l.requests.CatchUp, 50*time.Millisecond, l.ctx.Done())
	go func() {
		if err := l.populate(); err != nil {
			l.stop(err)
			return
		}
		ready()
	}()
	l.runKubernetes()
	if err := context.Cause(l.ctx); ctx.Err() == nil && !errors.Is(err, errDown) {
		return err
	}
	return nil
}

func (l *lab) assemble(network machine.Network) error {
	l.network = network
	secrets, err := pki.NewSecrets()
	if err != nil {
		return err
	}
	strangers, err := pki.NewSecrets()
	if err != nil {
		return err
	}
	if err := l.writeClientFiles(network, secrets, strangers.Certs.OS); err != nil {
		return err
	}
	journalFile, err := os.Create(l.dir.Journal())
	if err != nil {
		return err
	}
	l.journal, l.gate.CatchUp = journal.New(journalFile, l.observe), l.Sync
	if l.controlPlane, err = controlplane.New(l.dir, network.Inside(), strangers.Certs.K8sAggregator); err != nil {
		return err
	}
	if l.manifests, err = manifest.NewClient(l.controlPlane.Config); err != nil {
		return err
	}
	l.kubelets = kubelet.New(l.controlPlane.Client, kubelet.Options{
		PodStartTime: l.plan.PodStartTime.Duration, PodStopTime: l.plan.PodStopTime.Duration, NoticeTime: l.plan.NoticeTime.Duration,
		Changed: func(node string) { l.world.KubernetesChanged(node) },
	})
	if l.requests, err = l.controlPlane.Requests(l.journal); err != nil {
		return err
	}
	relay, err := member.NewRelay(network.Inside())
	if err != nil {
		return err
	}
	images, err := factory.Start(l.ctx, network.Inside(), l.plan.Schematics, l.plan.Lacks)
	if err != nil {
		return err
	}
	if err := layout.Write(l.dir.Factory(), []byte("http://"+images.Address+"\n")); err != nil {
		return err
	}
	l.world, err = machine.NewWorld(l.ctx, machine.Surroundings{
		Dir: l.dir, Plan: l.plan, Network: network, Secrets: secrets, Stranger: strangers.Certs.Etcd,
		Kube: l.controlPlane.Client, Kubelets: l.kubelets, Relay: relay, Gate: &l.gate, Images: images,
		Record: l.record, Manifests: l.wantManifests, Founded: l.restartKubernetes, Rekeyed: l.rekeyKubernetes,
	})
	if err != nil {
		return err
	}
	return l.world.Start()
}

// record keeps the journal in order: what a client asked of Kubernetes before this comes first.
func (l *lab) record(entry journal.Entry) {
	l.requests.CatchUp()
	l.journal.Record(entry)
}

func (l *lab) observe(entry journal.Entry) {
	l.trigger(entry)
	if l.gate.Observe(entry) {
		l.journal.Record(journal.Entry{Node: entry.Node, Action: journal.Break, Object: entry.Action})
	}
}

// Break implements control.Lab.
func (l *lab) Break(request breakpoint.Request) { l.gate.Set(request) }

func (l *lab) restartKubernetes(founder *nodeconfig.Config) {
	l.founder.Store(founder)
	select {
	case l.founded <- struct{}{}:
	default:
	}
}

// runKubernetes starts afresh after each recovery of etcd, since every cache is then ahead of the data.
func (l *lab) runKubernetes() {
	select {
	case <-l.founded:
	case <-l.ctx.Done():
	}
	for l.ctx.Err() == nil {
		ctx, cancel := context.WithCancel(l.ctx)
		go func() {
			select {
			case <-l.founded:
				cancel()
			case <-ctx.Done():
			}
		}()
		err := l.useKeys()
		if err == nil {
			err = l.controlPlane.Start(ctx, l.stop)
		}
		if err == nil {
			err = l.kubelets.Watch(ctx)
		}
		if err == nil {
			wait.UntilWithContext(ctx, l.createManifests, 200*time.Millisecond)
		} else if ctx.Err() == nil {
			l.stop(err)
		}
		cancel()
		l.controlPlane.Wait()
		l.requests.Rewind()
		l.mu.Lock()
		clear(l.created)
		l.mu.Unlock()
	}
}

func (l *lab) useKeys() error {
	founder := l.founder.Load()
	names := slices.Concat(l.network.KubernetesHosts(l.plan), founder.Cluster().CertSANs(), []string{founder.Cluster().Endpoint().Hostname()})
	return l.controlPlane.UseKeys(founder.KubernetesKeys(), names)
}

func (l *lab) rekeyKubernetes(cfg *nodeconfig.Config) {
	l.founder.Store(cfg)
	if err := l.useKeys(); err != nil {
		log.Print(err)
	}
}

// WaitReady implements control.Lab.
func (l *lab) WaitReady(ctx context.Context) error {
	return l.await(ctx, func(context.Context) []string { return l.world.Unready() })
}

// await waits until missing returns nothing.
func (l *lab) await(ctx context.Context, missing func(context.Context) []string) error {
	var last []string
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, readyTimeout, true, func(ctx context.Context) (bool, error) {
		last = missing(ctx)
		return len(last) == 0, nil
	})
	if err != nil {
		return fmt.Errorf("not ready: %s", strings.Join(last, "; "))
	}
	return nil
}

// Replace implements control.Lab.
func (l *lab) Replace(node string, maintenance bool) error { return l.world.Replace(node, maintenance) }

// Add implements control.Lab.
func (l *lab) Add(name string, keys scenario.Node) error { return l.world.Add(name, keys) }

// Wipe implements control.Lab.
func (l *lab) Wipe(node string) error { return l.world.Wipe(node) }

// Destroy implements control.Lab.
func (l *lab) Destroy(node string) error { return l.world.Destroy(node) }

// Sync implements control.Lab.
func (l *lab) Sync() { l.requests.CatchUp() }

// Down implements control.Lab.
func (l *lab) Down() {
	log.Print(errDown)
	l.stop(errDown)
}
