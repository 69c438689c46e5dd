package machine

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/cosi"
	"daytwo.talos/internal/lab/events"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
	"daytwo.talos/internal/lab/release"
)

// boot is a machine between a start and the next stop. It implements the node's MachineService.
type boot struct {
	machineapi.UnimplementedMachineServiceServer
	*Machine

	id     string
	system release.Installer
	ctx    context.Context
	end    context.CancelFunc
	server *apid.Server
	tls    atomic.Pointer[tls.Config]
	store  *cosi.Store
	events events.Stream
	kernel events.Log
	// installing is held by a call to LifecycleService.
	installing sync.Mutex

	// The rest needs the lock.
	stage    runtime.MachineStage
	unmet    []runtime.UnmetCondition
	reported *machineapi.MachineStatusEvent
	wasReady bool
	services map[string]*service
	// started is set once the boot has got as far as the kubelet and etcd.
	started bool
	// stopping is set once a sequence has stopped the services.
	stopping bool
	// afflictions are the faults that last as long as this boot.
	afflictions  fault.Set
	discovered   int
	memoryImages []pulledImage
	// metaStale says that an installer has written META since the node read it.
	metaStale bool

	config *nodeconfig.Config // nil in maintenance mode
	// authority has signed the certificate of the Talos API.
	authority *pki.Pair
	// trusted are the authorities whose certificates it accepts, and certifiedWith the secrets with which it got them.
	trusted       nodeconfig.Authorities
	certifiedWith string
	// keys are what the node has given its API server, and keysVersion counts their changes.
	keys        *nodeconfig.KubernetesKeys
	keysVersion int
	// rebootsForConfig is set once a config has been applied with a reboot.
	rebootsForConfig bool
	revert           *time.Timer
	cutOffSince      time.Time

	staticPods     []*corev1.Pod
	kubeletImage   string
	kubeletStart   string
	kubeletSecrets string
	// The kubelet and the API server are away until these times, after a change of image.
	kubeletBack, apiServerBack time.Time

	etcd         *member.Member
	etcdVersion  release.Etcd
	etcdStopping bool
	endEtcd      func()
	bootstrap    *machineapi.BootstrapRequest
}

// powerOn needs the lock.
func (m *Machine) powerOn() { m.powerOnWith(fault.Set{}) }

func (m *Machine) powerOnWith(afflictions fault.Set) {
	if m.boot != nil || m.disk.system == nil {
		return
	}
	if m.disk.empty {
		m.disk.config, m.disk.identity, m.disk.talosCAs = nil, "", nil
	}
	m.rename()
	b := &boot{
		Machine: m, id: uuid.NewString(), system: *m.disk.system, stage: runtime.MachineStageMaintenance,
		store: cosi.NewStore(m.disk.system.Version), services: map[string]*service{}, afflictions: afflictions,
	}
	b.ctx, b.end = context.WithCancel(m.world.ctx)
	b.server = apid.NewServer(b, b.tls.Load)
	m.boot = b
	b.say("Linux version %s", b.system.Version.Defaults().Kernel)
	b.publishHardware()
	b.publishHostname()
	m.note(journal.Boot, "", "version", b.system.Version.String(), "schematic", b.system.Schematic, "boot_id", b.id)
	if m.disk.config == nil {
		b.serveAs(m.world.Stranger, nil, m.names())
	} else {
		b.startServices()
	}
	b.reconcile()
}

// startServices goes on with the boot once there is a config. It needs the lock.
func (b *boot) startServices() {
	b.stage = runtime.MachineStageBooting
	b.events.Publish("", &machineapi.SequenceEvent{Sequence: "boot", Action: machineapi.SequenceEvent_START})
	for _, kind := range []fault.Kind{fault.NeverReady, fault.PodsUnready, fault.ServiceFails} {
		if value := b.faults[kind]; b.faults.Take(kind) {
			b.afflictions[kind] = value
		}
	}
	if b.disk.identity == "" {
		b.disk.identity = rand.Text()
	}
	if b.disk.talosCAs == nil {
		b.disk.talosCAs, b.disk.clusterID = b.disk.config.TalosCAs(), b.disk.config.Cluster().ID()
	}
	// Talos writes its config to STATE at each boot.
	b.disk.saved = time.Now()
	b.activate(b.disk.config)
	b.world.announce()
	if b.disk.empty {
		b.interrupt("install", "", (*sequence).installFirst)
		return
	}
	b.publishInstall(cosi.Installed, nil)
	if task, err := b.applyAtBoot(); err != nil {
		b.pauseOnFailure(task, err)
		return
	}
	b.started = true
	if b.ControlPlane {
		b.startEtcd()
		b.world.certifyWorkers()
	}
}

func (b *boot) serveAs(authority *pki.Pair, clients *pki.Clients, names []string) {
	settings, err := pki.ServerTLS(authority, clients, names...)
	logFailure(b.Name, err)
	if settings != nil {
		settings.Time = b.now
	}
	b.tls.Store(settings)
}

// now is the time on the node's clock. It takes the lock.
func (b *boot) now() (now time.Time) {
	b.locked(func() { now = time.Now().Add(-b.faults.Duration(fault.ClockBehind, 0)) })
	return now
}

// halt ends the present boot. With grace, replies that are on their way get that long to leave.
func (m *Machine) halt(grace time.Duration) {
	var b *boot
	m.update(func() {
		if b = m.boot; b != nil && grace == 0 {
			m.detach()
		}
	})
	if b == nil {
		return
	}
	b.end()
	b.server.Stop(grace)
	b.stopEtcd()
	if grace > 0 {
		m.update(m.detach)
	}
	m.note(journal.Down, "")
}

// detach takes the machine off the network. It needs the lock.
func (m *Machine) detach() {
	b := m.boot
	b.cancelRevert()
	if !b.stopping {
		m.setKubelet(kubelet.Spec{State: kubelet.Vanished})
	}
	m.boot = nil
}

// after runs change that much later, unless the boot has ended by then.
func (b *boot) after(delay time.Duration, change func()) *time.Timer {
	return time.AfterFunc(delay, func() {
		b.update(func() {
			if b.boot == b {
				change()
			}
		})
	})
}

// say writes to the kernel log, as machined does.
func (b *boot) say(format string, args ...any) {
	b.kernel.Printf("user: warning: [%s]: [talos] "+format, append([]any{time.Now().UTC().Format(time.RFC3339Nano)}, args...)...)
}
