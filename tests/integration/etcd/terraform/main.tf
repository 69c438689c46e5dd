# Stands for the VMs of a lab. Making a resource anew makes its machine anew.

variable "lab_binary" { type = string }
variable "lab_dir" { type = string }
variable "nodes" { type = set(string) }

# False for the first apply, which only adopts the machines that the lab has started.
variable "live" { default = true }
variable "secrets_generation" { default = 1 }

resource "terraform_data" "talos_machine_secrets" {
  input            = sensitive("MARKER-CLUSTER-SECRET")
  triggers_replace = var.secrets_generation
}

resource "terraform_data" "vm" {
  for_each = var.nodes
  input    = each.key

  # A test holds an apply open by making this file.
  provisioner "local-exec" {
    command = "while [ -e hold ]; do touch held; sleep 0.2; done"
  }

  provisioner "local-exec" {
    command = var.live ? "'${var.lab_binary}' replace --dir '${var.lab_dir}' ${each.key}" : "true"
  }
}

resource "terraform_data" "config" {
  for_each         = var.nodes
  triggers_replace = terraform_data.vm[each.key].id

  # Not marked as sensitive, as a provider's user data often is not.
  input = "MARKER-USER-DATA"
}
