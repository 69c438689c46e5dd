# One VM that starts in maintenance mode, and a resource that depends on it.
# While a file hold-POINT is in this folder, the apply writes at-POINT there and waits to be killed.

variable "lab_binary" { type = string }
variable "lab_dir" { type = string }
variable "node" { type = string }

# False for the first apply, which only adopts the machine that the lab has started.
variable "live" { default = true }

locals {
  hold = "hold() { while [ -e hold-$1 ]; do touch at-$1; sleep 1; done; }"
  make = "'${var.lab_binary}' replace --dir '${var.lab_dir}' --maintenance ${var.node}"
}

resource "terraform_data" "talos_machine_secrets" {
  input = sensitive("MARKER-CLUSTER-SECRET")
}

resource "terraform_data" "vm" {
  provisioner "local-exec" {
    command = var.live ? "${local.hold}; hold destroyed && ${local.make} && hold made" : "true"
  }
}

resource "terraform_data" "config" {
  triggers_replace = terraform_data.vm.id
}
