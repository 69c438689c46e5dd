package modules

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/rotate"
)

// rotationOptions are what the plan of a rotation and its steps share.
type rotationOptions struct {
	encryptionOptions

	RestartPods bool          `option:"restart_pods" default:"true" doc:"Whether to restart the pods that hold the old Kubernetes CA or a token of the old key."`
	PodTimeout  time.Duration `option:"pod_timeout" default:"2h" doc:"How long the restart of all pods may take."`
	NodeTimeout time.Duration `option:"node_timeout" default:"10m" doc:"How long a node may take to act on its new config."`
}

func (o rotationOptions) work(call *ansible.Call, reach *talosAccess) (rotate.Options, error) {
	if reach.ClusterDir == "" {
		return rotate.Options{}, finding.Failf(finding.InvalidArgument,
			"give cluster_dir: the cluster folder, or for a cluster without one an empty folder, in which the new secrets and credentials are saved")
	}

	dir, err := findFolder(reach.ClusterDir)
	reach.rotates = true

	return rotate.Options{
		Store: o.store(call, dir), RestartPods: o.RestartPods, PodTimeout: o.PodTimeout, NodeTimeout: o.NodeTimeout,
		Ephemeral: os.Getenv("AWX_ISOLATED_DATA_DIR") != "",
	}, err
}

type rotatePlanOptions struct {
	talosAccess
	ansible.PolicyOptions
	evacuationOptions
	rotationOptions

	Secrets   []rotation.Secret `option:"secrets" default:"talos_ca,kubernetes_ca" choices:"talos_ca,kubernetes_ca,bootstrap_token,machine_token,service_account_key,encryption_key,etcd_ca" doc:"What to rotate. V(machine_token) reboots every node. The two keys need a config in the form of 1.14, and V(etcd_ca) is refused on every version."`
	BatchSize wave.Size         `option:"batch_size" default:"1" doc:"The most workers to reboot at once for a new machine token."`
	Timeout   time.Duration     `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left rebooting."`
}

var _ = register(ansible.Module[rotatePlanOptions, rotate.Plan]{
	Name:    "talos_rotate_plan",
	Summary: "Plan the rotation of a cluster's CAs, keys and tokens",
	Description: []string{
		"Reads from each node's config how far it has got, and returns the passes that are left, with the pods that will be restarted.",
		"It fails on a blocker, such as a node that does not answer, and returns the plan even then. It changes nothing and makes no key.",
	},
	Added:    release020,
	Notes:    []string{"Needs the role C(os:admin)."},
	ReadOnly: true,
	Examples: `
- name: See what new CAs would take
  daytwo.talos.talos_rotate_plan:
    cluster_dir: clusters/prod
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rotatePlanOptions, result *rotate.Plan) error {
		work, err := opts.work(call, &opts.talosAccess)
		if work.Secrets = opts.Secrets; err != nil {
			return err
		}

		if len(opts.Secrets) == 0 {
			return finding.Failf(finding.InvalidArgument, "secrets is empty, so there is nothing to rotate")
		}

		var planner *rotate.Planner

		whole := planOptions{talosAccess: opts.talosAccess, evacuationOptions: opts.evacuationOptions, BatchSize: opts.BatchSize, Canary: true}
		err = whole.preview(ctx, call, "a rotation", &result.Plan,
			func(connected *cluster.Cluster, _ []cluster.Member, session *maintenance.Options) (maintenance.RollPlanner, error) {
				session.Operation, planner = rotate.Kind, rotate.NewPlanner(connected, call.Tracker, work)

				return planner.Tasks, nil
			})

		if planner != nil {
			*result = planner.Complete(result.Plan)
			call.Summarize("Waves to rotate %v: %d.", result.Secrets, result.Waves)
		}

		return err
	},
})

type rotateStepOptions struct {
	talosAccess
	ansible.PolicyOptions
	takeDownOptions
	rotationOptions

	Step      rotate.Step       `option:"step" required:"true" choices:"accept,swap,drop,machine_token,finish" doc:"What to do. A wave of the plan has it in its C(options)."`
	Begin     []rotation.Secret `option:"begin" choices:"talos_ca,kubernetes_ca,bootstrap_token,machine_token,service_account_key,encryption_key,etcd_ca" doc:"For the first wave of a new rotation, the secrets to make. It is in that wave's C(options)."`
	Targets   []string          `option:"targets" doc:"For V(machine_token), the names of the wave's nodes."`
	DrainOnly bool              `option:"drain_only" default:"false" doc:"For V(machine_token), make every check and drain the nodes, then stop."`
	Timeout   time.Duration     `option:"timeout" default:"24h" doc:"How long the whole task may take, the wait for the lock included."`
}

var _ = register(ansible.Module[rotateStepOptions, rotate.Result]{
	Name:    "talos_rotate",
	Summary: "Do one step of a rotation",
	Description: []string{
		"Saves the new secrets if no earlier step has, checks that every node has had the pass before, and takes the control plane and then the workers through this one. " +
			"The role C(rotate_ca) calls it for the waves of M(daytwo.talos.talos_rotate_plan), and playbooks have no need to. Check mode does nothing.",
	},
	Added: release020,
	Notes: []string{"Needs the role C(os:admin)."},
	Examples: `
- name: Save a new Talos CA, and have every node accept it
  daytwo.talos.talos_rotate:
    cluster_dir: clusters/prod
    step: accept
    begin: [talos_ca]
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rotateStepOptions, result *rotate.Result) error {
		work, err := opts.work(call, &opts.talosAccess)
		if err == nil {
			work.Maintenance, err = opts.maintenance(call, rotate.Kind)
		}

		if opts.Step == rotate.MachineTokenStep && len(opts.Targets) == 0 {
			return finding.Failf(finding.InvalidArgument, "the step %s needs targets", opts.Step)
		}

		if work.Maintenance.StopAfterDrain = opts.DrainOnly; err != nil || call.Check || opts.DrainOnly && opts.Step != rotate.MachineTokenStep {
			return err
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}
		defer connected.Close()

		if work.Name, work.Endpoints, err = opts.accessEndpoints(ctx, call); err != nil {
			return err
		}

		*result, err = rotate.Act(ctx, connected, call.Tracker, work, rotate.Request{Step: opts.Step, Begin: opts.Begin, Targets: opts.Targets})
		call.Summarize("%s", maintenance.Result{Nodes: result.Nodes}.Summary())

		return err
	},
})

// accessEndpoints are those for the talosconfig in access/: the folder's, or else those of the talosconfig in use.
func (o *rotateStepOptions) accessEndpoints(ctx context.Context, call *ansible.Call) (name string, endpoints []string, err error) {
	source, err := folderSource(ctx, call, o.ClusterDir, o.ClusterData)
	if err != nil {
		return "", nil, err
	}

	if file, _ := source.FindDescription(); file != "" || source.Data != nil {
		if described, err := folder.Describe(source); err == nil && len(described.Endpoints()) > 0 {
			return described.Name, described.Endpoints(), nil
		}
	}

	described, err := o.describeTalosconfig(source.Dir, o.Context)
	if len(described.Endpoints) == 0 {
		return cmp.Or(described.Context, filepath.Base(source.Dir)), o.Endpoints, nil
	}

	return described.Context, described.Endpoints, err
}

var _ = declare(ansible.Role{
	Name:    "rotate_ca",
	Summary: "Give a cluster new CAs, keys or tokens",
	Description: []string{
		"Saves the new secrets beside the old ones, has every node accept them, switches to them, restarts the pods that need it, and drops the old ones. " +
			"It ends with C(secrets.yaml) and C(access/) current. A run that was stopped goes on with the same new secrets.",
	},
	Added: release020,
	Examples: `
- name: Shut out a leaked talosconfig
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.rotate_ca
      vars:
        rotate_ca_cluster_dir: clusters/prod
        rotate_ca_secrets: [talos_ca, kubernetes_ca]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[rotatePlanOptions](rolesettings.Request).Only("secrets", "batch_size"),
		ansible.GroupOf[rotationOptions]("change").FallBack("encryption", "talos_encryption"),
		accessGroup.Doc("cluster_dir", "The cluster folder. For a cluster without one, an empty folder in which to save its secrets and credentials."),
		drainGroup, policyGroup, gatesGroup, scheduleGroup, hooksGroup, lockGroup,
	},
})
