package ansible

import "daytwo.talos/internal/base/finding"

var (
	binaryMismatch = finding.Define("binary_mismatch", "The daytwo-talos binary is of another version than the collection.")

	// The action plugin raises this one; it is defined here for the reference.
	_ = finding.Define("binary_missing", "The daytwo-talos binary was not found, could not be built, or cannot be run.")
)
