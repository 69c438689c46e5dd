package configure

import "daytwo.talos/internal/base/finding"

// The findings and failures of a change of config.
var (
	Drift             = finding.Define("config_drift", "The config would undo a change that was made on the node since a whole config was last applied, or take Kubernetes back a minor.")
	StagedPending     = finding.Define("config_staged", "The node holds another config for its next boot.")
	StagedLost        = finding.Define("staged_config_lost", "The config would discard changes that are staged on the node.")
	Reverted          = finding.Define("config_reverted", "The change cut the node off or made it less healthy, and the node went back to its previous config.")
	RebootInferred    = finding.Define("reboot_inferred", "Talos does not ask for a reboot, but the change is known to take effect only at boot.")
	NotRepeatable     = finding.Define("patch_not_repeatable", "The patch would change the config again at every run.")
	Deferred          = finding.Define("config_deferred", "Talos takes the change, but a part of it has no effect until something else is done.")
	InstallUnverified = finding.Define("install_unverified", "A machine took its first config, but was not seen to run from its disk.")
	NotRestored       = finding.Define("config_not_restored", "A node could not be given its previous config.")
	Unverified        = finding.Define("node_unverified", "A first config, with its secrets, goes to a node whose certificate was not checked.")
	WrongIdentity     = finding.Define("fingerprint_mismatch", "The node's certificate does not have the expected fingerprint.")
)
