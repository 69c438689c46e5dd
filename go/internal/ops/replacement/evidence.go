package replacement

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/k8s/kubenode"
	"daytwo.talos/internal/maintenance"
)

const reportFormat = 1

// Report is the evidence that a replacement is complete.
type Report struct {
	Format   int         `json:"format"`
	Cluster  string      `json:"cluster"`
	Node     string      `json:"node"`
	Address  string      `json:"address"`
	Role     string      `json:"role"`
	Started  time.Time   `json:"started"`
	Finished time.Time   `json:"finished"`
	Old      Identifiers `json:"old_machine"`
	New      Identifiers `json:"new_machine"`
	// Evidence is what the role handed in: the reason, the snapshot, the plan, the health check.
	Evidence      map[string]any    `json:"evidence"`
	MembersBefore []etcd.Member     `json:"members_before"`
	MembersAfter  []etcd.Member     `json:"members_after"`
	Workloads     []string          `json:"disrupted_workloads"`
	Nodes         []Row             `json:"nodes"`
	Pods          []Row             `json:"pods"`
	Flux          []Row             `json:"flux"`
	Findings      []finding.Finding `json:"findings"`
}

// Row is one object as it was at the end.
type Row struct {
	Name   string `json:"name"`
	Ready  bool   `json:"ready"`
	Detail string `json:"detail"`
}

//go:embed report.html
var reportBody string

var page = report.Page(reportBody, nil)

// Finish checks the new node once more, gives the disrupted workloads time, writes the report, and marks the Node as replaced.
func (r *Run) Finish(ctx context.Context) error {
	return r.underLock(ctx, func(ctx context.Context) error {
		state, err := r.joined(ctx)
		if err != nil || r.opts.Check {
			return err
		}

		image := r.journal.JudgeImage(state.Machine, r.cluster.InspectAll(ctx, state.Nodes))
		if err := r.tracker.Judge(r.journal.Name+" has joined, but with another image.", image...); err != nil {
			return err
		}

		pods, err := r.awaitWorkloads(ctx)
		if err != nil {
			return err
		}

		if err := r.save(ctx, Recreated); err != nil {
			return err
		}

		if r.opts.Report != "" {
			if err := r.writeReport(ctx, state, pods); err != nil {
				return fmt.Errorf("%s is replaced, but: %w. A rerun only writes the report", r.journal.Name, err)
			}
		}

		// What is left to do by hand must not be lost among the earlier steps, or the earlier runs.
		if i := slices.IndexFunc(r.journal.Findings, isInterruption); i >= 0 {
			r.tracker.Report(r.journal.Findings[i])
		}

		outcome := &r.Result.Nodes[0]
		outcome.Status, outcome.Version, outcome.Schematic = maintenance.Done, state.Machine.Version.String(), state.Machine.Schematic
		outcome.To, r.Result.Next = outcome.Version, Nothing

		return kubenode.Annotate(ctx, r.kube, r.journal.Name, replacedAnnotation, replaced{Version: replacedVersion, At: time.Now().UTC().Truncate(time.Second)})
	})
}

const workloadInterval = 3 * time.Second

func (r *Run) awaitWorkloads(ctx context.Context) (pods []*corev1.Pod, err error) {
	defer r.tracker.Step("", "wait for the disrupted workloads")()

	var late []finding.Finding

	began := time.Now()

	err = wait.Until(ctx, workloadInterval, 0, func(ctx context.Context) (_ bool, _ string, err error) {
		if pods, err = r.pods(ctx, ""); err != nil {
			return false, "", err
		}

		late = r.journal.lateWorkloads(pods)

		return len(late) == 0 || time.Since(began) >= r.opts.WorkloadWait, fmt.Sprint(len(late), " pods are not Ready"), nil
	})
	if err != nil {
		return nil, err
	}

	return pods, r.tracker.Judge(r.journal.Name+" has joined, but its workloads are not back.", late...)
}

func (j *Journal) lateWorkloads(pods []*corev1.Pod) (late []finding.Finding) {
	for _, pod := range pods {
		if owner := workload.Of(pod).String(); workload.Live(pod) && !workload.Ready(pod) && slices.Contains(j.Workloads, owner) {
			late = append(late, finding.Finding{
				Code: WorkloadNotBack, Severity: finding.Warning, Object: owner, Message: fmt.Sprintf("its pod %s is not Ready.", pod.Name),
				Remedy: "A claim on the old machine's disk has to be restored or made anew.",
			})
		}
	}

	return late
}

func (r *Run) writeReport(ctx context.Context, state State, pods []*corev1.Pod) error {
	identity, err := r.cluster.Identity(ctx)
	if err != nil {
		return err
	}

	journal := r.journal
	member, _ := state.Etcd.On(journal.Name)
	evidence := Report{
		Format: reportFormat, Cluster: identity.Name, Node: journal.Name, Address: journal.Address, Role: journal.member().Role(),
		Started: journal.Started, Finished: time.Now().UTC().Truncate(time.Second), Old: journal.Old,
		New: Identifiers{
			Reachable: true, Installation: state.Installation, UUID: state.Machine.MachineID, MemberID: member.ID,
			MachineID: state.object(journal.Name).Status.NodeInfo.MachineID, Version: state.Machine.Version.String(), Schematic: state.Machine.Schematic,
		},
		Evidence: journal.Evidence, MembersBefore: journal.MembersBefore, MembersAfter: state.Etcd.Members,
		Workloads: append([]string{}, journal.Workloads...), Nodes: nodeRows(state.Nodes), Pods: []Row{}, Flux: r.fluxRows(ctx), Findings: journal.Findings,
	}

	for _, pod := range pods {
		evidence.Pods = append(evidence.Pods, Row{Name: workload.Name(pod), Ready: workload.Ready(pod), Detail: fmt.Sprint(pod.Status.Phase, " ", pod.Spec.NodeName)})
	}

	dest := r.opts.Report
	if strings.HasSuffix(dest, "/") {
		dest = filepath.Join(dest, fmt.Sprintf("replace-%s-%s", journal.Name, journal.Started.Format("20060102T150405Z")))
	}

	r.Result.Report, _ = report.Paths(dest)

	// A fixed name would be overwritten by the next replacement.
	if dest == r.opts.Report {
		_, err = report.Save(dest, identity.Name, evidence.Finished, evidence, page)

		return err
	}

	return report.Write(dest, evidence, page)
}

func nodeRows(members []cluster.Member) []Row {
	var rows []Row

	for _, member := range members {
		if node := member.Object; node != nil {
			detail := strings.Join([]string{member.Role(), member.Address, node.Status.NodeInfo.OSImage, node.Status.NodeInfo.KubeletVersion}, ", ")
			rows = append(rows, Row{Name: member.Name, Ready: kube.NodeReady(node), Detail: detail})
		}
	}

	return rows
}

// fluxRows is empty where Flux is not installed. The gate flux is what judges these; the report only records them.
func (r *Run) fluxRows(ctx context.Context) []Row {
	rows := []Row{}

	for _, resource := range []schema.GroupVersionResource{
		{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Resource: "kustomizations"},
		{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"},
	} {
		objects, _, _ := kube.List(ctx, r.kube.Dynamic.Resource(resource).List, metav1.ListOptions{}, func(*unstructured.Unstructured) bool { return true })

		for _, object := range objects {
			conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
			ready := slices.ContainsFunc(conditions, func(entry any) bool {
				condition, _ := entry.(map[string]any)

				return condition["type"] == "Ready" && condition["status"] == "True"
			})
			rows = append(rows, Row{Name: workload.Name(object), Ready: ready, Detail: object.GetKind()})
		}
	}

	return rows
}
