package forecast

import "daytwo.talos/internal/base/finding"

// What a forecast can find.
var (
	PDBNeverAllows = finding.Define("pdb_never_allows", "A disruption budget will not let a pod go, however long the drain waits.")
	PDBOverlap     = finding.Define("pdb_overlap", "Two disruption budgets select one pod, which Kubernetes then refuses to evict.")
	PDBDeadlock    = finding.Define("pdb_deadlock", "A disruption budget waits for a replacement that cannot start.")
	PDBWaiting     = finding.Define("pdb_waiting", "A disruption budget allows nothing until pods that are starting are Ready.")
	PDBOperator    = finding.Define("pdb_operator", "A disruption budget allows nothing now, and its operator is expected to open it after the cordon.")
	PDBStale       = finding.Define("pdb_stale", "A disruption budget's status is behind its spec, and evictions are refused until it catches up.")

	UnmanagedPod = finding.Define("unmanaged_pod", "No controller would recreate a pod.")
	EmptyDirData = finding.Define("emptydir_data", "Evicting a pod deletes the data in its emptyDir volume.")
	HostPathData = finding.Define("hostpath_data", "A pod can write to a hostPath of a node that is to be removed or wiped.")
	DaemonSetPod = finding.Define("daemonset_pod", "A DaemonSet has a pod on the node, and ignore_daemonsets is off.")
	JobFails     = finding.Define("job_fails", "Evicting a pod makes its Job fail for good.")
	PodSkipped   = finding.Define("pod_skipped", "A rule leaves a pod on the node.")
	NeverEnds    = finding.Define("never_completes", "A rule waits for a pod that is restarted whenever it ends.")
	LongGrace    = finding.Define("long_grace_period", "A pod may take longer to stop than the drain's timeout.")

	NoEligibleNode   = finding.Define("no_eligible_node", "No other node can run a pod's replacement.")
	VolumePinned     = finding.Define("volume_pinned", "A volume can be used only while the drained node is there.")
	VolumeRebuilding = finding.Define("volume_rebuilding", "The node holds a Longhorn volume's last healthy replica until a rebuild ends, and the drain waits for that.")
	AdmissionRefused = finding.Define("admission_refused", "The API server would refuse to create a pod's replacement.")
	ReturnsToNode    = finding.Define("returns_to_node", "A pod's replacement is not kept off the node by the cordon.")
	PlacementUnknown = finding.Define("placement_unknown", "Whether a pod's replacement can start depends on something that the forecast cannot judge.")

	Downtime         = finding.Define("downtime", "A workload has no Ready pod for a time.")
	AlreadyUnhealthy = finding.Define("already_unhealthy", "A workload on the node lacks Ready pods before the drain, which does not wait for it.")
	SurgeRefused     = finding.Define("surge_refused", "A second copy of a pod is unsafe or impossible, so it is evicted in the ordinary way.")

	ForeignCordon = finding.Define("foreign_cordon", "Someone else has cordoned the node, and that cordon is left in place.")
	DeadNode      = finding.Define("dead_node", "The node is not Ready, so the drain does not wait for its pods to stop.")
	Narrowed      = finding.Define("forecast_narrowed", "A missing permission, or the cordon of an earlier run, kept a forecast from checking something.")
)
