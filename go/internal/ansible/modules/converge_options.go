package modules

import (
	"cmp"
	"context"
	"os"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/tfplan"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/converge"
	"daytwo.talos/internal/ops/upgrade"
)

// convergeOptions are what planning a converge and its waves have in common.
type convergeOptions struct {
	talosAccess
	ansible.PolicyOptions
	configSafetyOptions
	upgradeAPIOptions
	factoryAccessOptions
	joinOptions

	Add      []string     `option:"add" doc:"Names of nodes to add. With any, nothing else is done."`
	Machines tfplan.Nodes `option:"machines" doc:"What an earlier plan returned under this name: the nodes that O(terraform_dir) gives."`
	Skip     []string     `option:"skip" doc:"Nodes to leave as they are, by address or name."`
	Digest   string       `option:"digest" doc:"What an earlier plan returned under this name. If the folder has changed since, the task fails as C(folder_changed)."`
}

// joinOptions say how machines are made, and how they join.
type joinOptions struct {
	encryptionOptions

	CertFingerprints []string      `option:"cert_fingerprints" doc:"The certificate fingerprints to trust of machines in maintenance mode, as their consoles show them. By default any is trusted."`
	JoinTimeout      time.Duration `option:"join_timeout" default:"20m" doc:"How long a new machine may take to answer, then to install, and then to join."`

	TerraformDir    string   `option:"terraform_dir" path:"true" file:"folder" doc:"An initialised OpenTofu or Terraform folder that makes the machines. The program gets the task's environment."`
	TerraformBinary string   `option:"terraform_binary" default:"tofu" doc:"The program to run there."`
	TerraformOutput string   `option:"terraform_output" default:"talos_nodes" doc:"The output that gives the nodes, in the form of C(nodes) in C(cluster.yaml)."`
	TerraformAllow  []string `option:"terraform_allow" doc:"Addresses of further resources that a plan may change or delete. V(*) stands for any text."`
	TerraformArgs   []string `option:"terraform_args" doc:"Further arguments for C(plan), such as C(-var-file)."`
}

// readProvider plans the machines, and notes the nodes that they are to be.
func (o *convergeOptions) readProvider(ctx context.Context, call *ansible.Call) (provider converge.Provider, err error) {
	if o.TerraformDir == "" {
		return provider, nil
	}

	// The environment is copied now, since the Kubernetes client adds settings of its own to it.
	provider.Output = o.TerraformOutput
	if provider.Workspace, err = (tfplan.Workspace{
		Program: o.TerraformBinary, Dir: o.TerraformDir, Args: o.TerraformArgs, Env: os.Environ(), Scope: tfplan.Scope{Allow: o.TerraformAllow},
	}).Resolve(); err != nil {
		return provider, err
	}

	if !call.Check {
		provider.DeleteAbandoned()
	}

	defer call.Tracker.Step("", "plan the machines")()

	o.Machines, err = provider.Read(ctx, o.Machines)

	return provider, err
}

// Verify compares the name with the folder's, in load: a cluster that is yet to be made cannot be asked.
func (o *convergeOptions) Verify(context.Context, *ansible.Call) error { return nil }

// load reads the folder. Its secrets are nil if it has none yet.
func (o *convergeOptions) load(ctx context.Context, call *ansible.Call) (work converge.Options, saved secretstore.Saved, err error) {
	if o.ClusterDir == "" {
		return work, saved, finding.Failf(finding.InvalidArgument, "give cluster_dir, the cluster folder")
	}

	source, err := folderSource(ctx, call, o.ClusterDir, o.ClusterData)
	if err != nil {
		return work, saved, err
	}

	if len(o.Machines) > 0 {
		source.Data = append(source.Data, folder.Data{Name: "the output " + o.TerraformOutput, Value: map[string]any{"nodes": o.Machines}, Changes: true})
	}

	work = converge.Options{
		Skip: o.Skip, Only: o.Add, Upgrade: upgrade.Planner{Lifecycle: o.lifecycle()}, JoinTimeout: o.JoinTimeout, Patience: o.connectTimeout(), NoWait: call.Check,
	}

	if work.Folder, err = folder.Load(source); err != nil {
		return work, saved, err
	}

	if work.Fingerprints, err = parseFingerprints(o.CertFingerprints); err != nil {
		return work, saved, err
	}

	if len(o.Endpoints) == 0 && !o.hasOwnTalosconfig() {
		o.Endpoints = work.Endpoints()
	}

	if o.Digest != "" && o.Digest != work.Folder.Digest {
		return work, saved, finding.Failf(converge.FolderChanged, "%s has changed since the plan was shown, so no further node is touched. Run again for a new plan", source.Dir)
	}

	if o.ClusterName != "" {
		origin := cluster.Origin{Name: work.Folder.Name, Credentials: source.Dir}
		if err := call.Tracker.Judge(wrongClusterHeadline, origin.Require(o.ClusterName)...); err != nil {
			return work, saved, err
		}
	}

	work.Talos.Register = !call.Check

	if work.Talos.FactoryAccess, err = o.factoryAccess(work.Folder.Factory); err != nil {
		return work, saved, err
	}

	if work.Config, err = o.safely(call.Check); err == nil {
		err = configure.CheckBackupDir(o.BackupDir)
	}

	if err != nil {
		return work, saved, err
	}

	saved, err = o.store(call, source.Dir).Load(ctx)
	work.Secrets = saved.Bundle

	return work, saved, cmp.Or(err, saved.RequireNoRotation())
}

// connectToOwn refuses a talosconfig of another cluster, in which the run would otherwise take its lock.
func (o *convergeOptions) connectToOwn(call *ansible.Call, saved secretstore.Saved) (*cluster.Cluster, error) {
	if saved.Bundle == nil {
		return nil, saved.Missing()
	}

	connected, err := o.connect(call)
	if err != nil {
		return nil, err
	}

	if certificate := connected.Talos.Certificate(); certificate != nil && !saved.Bundle.Issued(certificate) {
		connected.Close()

		return nil, call.Tracker.Judge("Nothing was changed.", converge.Foreign(saved.Path+" and the talosconfig are of different clusters: its CA did not issue that certificate."))
	}

	return connected, nil
}
