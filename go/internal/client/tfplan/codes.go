package tfplan

import "daytwo.talos/internal/base/finding"

// Codes of the plan check.
var (
	OutOfScope       = finding.Define("plan_out_of_scope", "A Terraform plan touches the machine secrets or a resource that was not named, or does not replace one that was.")
	IdentityChanged  = finding.Define("plan_changes_identity", "A Terraform plan gives the replacement another name, VM ID or host.")
	SecretsMissing   = finding.Define("secrets_not_in_state", "The Terraform state does not hold the cluster's machine secrets.")
	AlreadyDestroyed = finding.Define("plan_only_creates", "A resource that is to be replaced is not in the Terraform state, so the plan only creates it.")
	ProgramFailed    = finding.Define("terraform_failed", "OpenTofu or Terraform failed to plan or to apply.")
)
