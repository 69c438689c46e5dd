// Package controlplane runs the real kube-apiserver, controller manager and scheduler.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
)

// The users whose requests are the lab's own, and not a client's.
const (
	nodeUser       = "lab:nodes"
	controllerUser = "lab:controllers"
)

const controllers = "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,disruption,nodelifecycle," +
	"taint-eviction-controller,garbagecollector,podgc,namespace,serviceaccount,persistentvolume-binder,pvc-protection," +
	"pv-protection,ephemeral-volume,endpoint,endpointslice,horizontalpodautoscaling,resourcequota,root-ca-cert-publisher"

// CheckPrograms says which program is missing from PATH.
func CheckPrograms() error {
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not on PATH; `make toolbox` installs it", program)
		}
	}
	return nil
}

// DirectKubeconfig is an administrator's kubeconfig that goes to the API server itself, not through a node.
func DirectKubeconfig(dir layout.Dir) string { return dir.Path("kubernetes", "direct.kubeconfig") }

// ControlPlane is the three programs. They use the etcd at port 2379 of their own address.
type ControlPlane struct {
	// Config and Client are for the stand-in nodes.
	Config *rest.Config
	Client *kubernetes.Clientset

	dir     layout.Dir
	address netip.Addr
	running sync.WaitGroup
	own     *pki.Pair
	// keys are those in the files.
	keys atomic.Pointer[nodeconfig.KubernetesKeys]
	// stops holds, by program, the context.CancelFunc of its present run.
	stops sync.Map
}

// New returns a control plane that has yet to be given keys. The lab's own clients use the authority own,
// and so outlast any change of the cluster's.
func New(dir layout.Dir, address netip.Addr, own *pki.Pair) (_ *ControlPlane, err error) {
	c := &ControlPlane{dir: dir, address: address, own: own}
	if err := errors.Join(layout.Write(c.file("audit-policy.yaml"), []byte(auditPolicy)), layout.Write(c.file(auditLog), nil), c.writeOwnKeys()); err != nil {
		return nil, err
	}
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.file("nodes.kubeconfig")); err != nil {
		return nil, err
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	c.Client, err = kubernetes.NewForConfig(c.Config)
	return c, err
}

// Address is the API server's host and port.
func (c *ControlPlane) Address() string { return netip.AddrPortFrom(c.address, 6443).String() }

func (c *ControlPlane) file(name string) string { return c.dir.Path("kubernetes", name) }

// Start returns once the API server is ready. The programs run until ctx ends; fail hears of one that ends sooner.
func (c *ControlPlane) Start(ctx context.Context, fail func(error)) error {
	c.run(ctx, fail, "kube-apiserver",
		"--etcd-servers=http://"+netip.AddrPortFrom(c.address, 2379).String(),
		"--bind-address="+c.address.String(), "--advertise-address="+c.address.String(), "--secure-port=6443",
		"--tls-cert-file="+c.file("server.pem"), "--tls-private-key-file="+c.file("server.pem"),
		"--tls-sni-cert-key="+c.file("own.pem")+","+c.file("own.pem")+":"+ownName, "--encryption-provider-config="+c.file("encryption.json"),
		"--client-ca-file="+c.file("clients.crt"), "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-key-file="+c.file("service-account.all"),
		"--service-account-signing-key-file="+c.file("service-account.key"),
		"--service-account-issuer=https://kubernetes.default.svc", "--service-cluster-ip-range=10.96.0.0/12",
		"--audit-policy-file="+c.file("audit-policy.yaml"), "--audit-log-path="+c.file(auditLog), "--audit-log-maxsize=100000",
		"--endpoint-reconciler-type=none", "--enable-priority-and-fairness=false", "--profiling=false",
		"--max-requests-inflight=0", "--max-mutating-requests-inflight=0", "--etcd-db-metric-poll-interval=0")
	err := wait.PollUntilContextCancel(ctx, 150*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Timeout(5*time.Second).Do(ctx).Error() == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for kube-apiserver: %w", context.Cause(ctx))
	}
	shared := []string{
		"--kubeconfig=" + c.file("controllers.kubeconfig"), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=1000",
	}
	// The stand-in kubelets mark a silent node themselves. A short grace period would mark live ones on a busy host.
	c.run(ctx, fail, "kube-controller-manager", append(shared, "--controllers="+controllers,
		"--node-monitor-period=1s", "--node-monitor-grace-period=1h", "--node-startup-grace-period=1h",
		"--node-eviction-rate=100", "--pvclaimbinder-sync-period=2s", "--root-ca-file="+c.file("ca.crt"))...)
	c.run(ctx, fail, "kube-scheduler", shared...)
	return nil
}

// Wait returns when the programs have ended.
func (c *ControlPlane) Wait() { c.running.Wait() }

func (c *ControlPlane) run(ctx context.Context, fail func(error), program string, args ...string) {
	c.running.Go(func() {
		// The kernel ends the program along with the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for ctx.Err() == nil {
			present, stop := context.WithCancel(ctx)
			c.stops.Store(program, stop)
			logFile, err := os.OpenFile(c.dir.Log(program), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
			if err == nil {
				cmd := exec.CommandContext(present, program, args...)
				cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = logFile, logFile, dieWithParent()
				cmd.Env = append(os.Environ(), "GOGC=300")
				err = errors.Join(cmd.Run(), logFile.Close())
			}
			unasked := present.Err() == nil
			if stop(); unasked {
				fail(errors.Join(fmt.Errorf("%s ended; see %s", program, c.dir.Log(program)), err))
				return
			}
		}
	})
}

// restart does nothing to a program that does not run.
func (c *ControlPlane) restart(program string) {
	if stop, runs := c.stops.Load(program); runs {
		stop.(context.CancelFunc)()
	}
}
