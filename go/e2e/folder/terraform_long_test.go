//go:build long

package folder_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// A machine's address is known only after the apply, as with a real provider.
const pool = `
variable "workers" { type = list(number) }
variable "note" { default = "first" }

resource "terraform_data" "network" { input = var.note }

resource "terraform_data" "machine" {
  for_each = { for n in var.workers : "w${n}" => n }
  input    = { name = each.key, address = "%[3]s.${20 + each.value}" }

  provisioner "local-exec" { command = "%[1]s add --dir %[2]s ${each.key}" }
  provisioner "local-exec" {
    when    = destroy
    command = "%[1]s destroy --dir %[2]s ${each.key}"
  }
}

output "talos_nodes" {
  value = { for name, machine in terraform_data.machine : name => { address = machine.output.address, pool = "web" } }
}
`

func TestAPoolFromOpenTofu(t *testing.T) {
	s, infra := describeBlank(t, labtest.Start(t, labtest.Options{Talos: "v1.12.6", Blank: true}), "v1.12.6"), site{dir: t.TempDir()}
	s.edit(t, "nodes:", "pools: {web: {labels: {pool: web}}}\nnodes:")

	cp1 := s.Node(t, "cp1")
	infra.write(t, "main.tf", fmt.Sprintf(pool, labtest.LabBinary(), s.Dir, cp1[:strings.LastIndex(cp1, ".")]))
	require.Zero(t, s.Run(t, "tofu", "-chdir="+infra.dir, "init").Code)

	vars := args{"converge_terraform_dir": infra.dir}
	resize := func(workers string) []string {
		infra.write(t, "terraform.tfvars", "workers = "+workers+"\n")

		return s.step(t, vars).Of(journal.Add, journal.Reset, journal.DeleteNode, journal.Destroy).Lines()
	}
	members := func() string {
		return s.kubectl(t, "get", "nodes", "-l", "pool=web", "-o", "jsonpath={.items[*].metadata.name}")
	}

	assert.ElementsMatch(t, []string{"add w1", "add w2"}, resize("[1, 2]"))
	assert.Equal(t, "w1 w2", members())

	assert.Equal(t, []string{"add w3"}, resize("[1, 2, 3]"))
	assert.Equal(t, "w1 w2 w3", members())

	shrunk := resize("[1]")
	require.Len(t, shrunk, 6)
	assert.Equal(t, []string{"reset w2", "node-delete w2", "reset w3", "node-delete w3"}, shrunk[:4])
	assert.Equal(t, []string{"destroy w2", "destroy w3"}, slices.Sorted(slices.Values(shrunk[4:])))
	assert.Equal(t, "w1", members())

	assert.Equal(t, []string{"add w4", "reset w1", "node-delete w1", "destroy w1"}, resize("[4]"))

	infra.write(t, "terraform.tfvars", "workers = [4, 5]\nnote = \"second\"\n")
	s.run(t, "converge", vars).Fails(t, "plan_out_of_scope")
	assert.Equal(t, "w4", members())
	s.RequireCleanAudit(t)
}
