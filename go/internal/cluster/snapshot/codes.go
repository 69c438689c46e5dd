package snapshot

import "daytwo.talos/internal/base/finding"

// Codes of snapshots.
var (
	Damaged         = finding.Define("snapshot_damaged", "An etcd snapshot is cut short, fails its digest, or is no etcd database.")
	Foreign         = finding.Define("snapshot_foreign", "An etcd snapshot is of another cluster.")
	Unidentified    = finding.Define("snapshot_unidentified", "Nothing shows which cluster an etcd snapshot is of.")
	ManifestIgnored = finding.Define("manifest_ignored", "The manifest beside an etcd snapshot is damaged, or describes another file.")
	WriteFailed     = finding.Define("snapshot_not_written", "An etcd snapshot could not be stored, as on a full disk.")
)
