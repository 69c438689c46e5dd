//go:build long

package output_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func file(t *testing.T, name string, content any) string {
	t.Helper()

	text, err := json.Marshal(content)
	require.NoError(t, err)

	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, text, 0o600))

	return path
}

func TestTheCommandsOfferedForADeadWorkerWork(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 3, Talos: "v1.8.3"})
	failed := loseInUpgrade(t, lab, "w1")

	check := paste(t, command(lab, "daytwo.talos.maintenance_check", "maintenance_check_health_timeout=1s"))
	assert.Contains(t, check.Stdout, "rolling_upgrade v1.9.6 is half done")
	assert.NotContains(t, check.Stdout, "Ready for maintenance")

	require.Zero(t, paste(t, offered(t, paste(t, command(lab, "daytwo.talos.status")), "to go on without it")).Code)
	require.Zero(t, paste(t, offered(t, failed, "to remove it for good")).Code)
	assert.Equal(t, map[string]string{"cp1": target, "w2": target, "w3": target}, versions(t, lab))
	assert.Equal(t, true, lab.Module(t, "talos_status", nil).OK(t).Get("idle"))
	lab.RequireCleanAudit(t)
}

func TestTheCommandsOfferedForADeadControlPlaneNodeWork(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 1, Talos: "v1.8.3"})
	site := file(t, "site.json", args{
		"replace_node_tasks": labtest.Path("tests/integration/etcd/recreate.yml"), "lab_binary": labtest.LabBinary(), "lab_dir": lab.Dir,
	})

	lab.Module(t, "talos_upgrade", args{"nodes": []string{"cp1", "cp2"}, "version": target}).OK(t)
	failed := loseInUpgrade(t, lab, "cp3", "@"+site)
	assert.Contains(t, failed.Stdout, "etcd 2/3")

	require.Zero(t, paste(t, command(lab, upgrade, "talos_version="+target)+" "+offered(t, failed, "to go on without it")).Code)
	assert.Equal(t, map[string]string{"cp1": target, "cp2": target, "cp3": "", "w1": target}, versions(t, lab))

	lab.ClearFault(t, "cp3", "never-returns")
	require.Zero(t, paste(t, offered(t, failed, "to replace it")).Code)
	assert.EqualValues(t, 3, lab.Module(t, "talos_status", nil).OK(t).Get("etcd.healthy"))
	lab.RequireCleanAudit(t)
}

func TestStatusNamesTheLocksHolderAndAnswersWithKubernetesDown(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.8.3"})
	token := lab.Module(t, "k8s_maintenance_lock", args{"operation": "rolling_reboot", "lock_duration": "1h"}).OK(t).Get("lock_token")
	require.NotEmpty(t, token)

	refused := paste(t, command(lab, upgrade, "talos_version="+target, "rolling_upgrade_lock_wait=1s"))
	assert.Contains(t, refused.Stdout, "[locked]")

	held := paste(t, offered(t, refused, "to see what it is doing"))
	require.Zero(t, held.Code)
	assert.Contains(t, held.Stdout, "rolling_reboot is under way")
	assert.Contains(t, held.Stdout, "  Lock     held by rolling_reboot")

	lab.Fault(t, "cp1", "etcd-down")

	down := paste(t, command(lab, "daytwo.talos.status"))
	require.Zero(t, down.Code)
	assert.Contains(t, down.Stdout, "etcd has NO QUORUM, Kubernetes cannot be read")
	assert.Regexp(t, `w1 +worker +v1\.8\.3`, down.Stdout)
	assert.Empty(t, lab.Journal(t).Of(journal.Upgrade))
}

func TestACheckOfSeveralClustersGoesOnPastABadOneAndFailsAtTheEnd(t *testing.T) {
	t.Parallel()

	lab, reports := labtest.Start(t, labtest.Options{}), t.TempDir()
	inventory := file(t, "clusters.json", args{"clusters": args{"hosts": args{
		"bad":  args{"talosconfig": filepath.Join(reports, "missing")},
		"good": args{"talosconfig": lab.Talosconfig},
	}}})

	output := paste(t, "ansible-playbook daytwo.talos.maintenance_check -i "+inventory+" -e talos_clusters=clusters -e maintenance_check_report="+reports+"/check")
	require.NotZero(t, output.Code)
	assert.Regexp(t, `(?m)^\[bad\]\nFAILED .*\[credentials\]$`, output.Stdout)
	assert.Contains(t, output.Stdout, "good: Ready for maintenance")
	assert.FileExists(t, reports+"/check-bad.html")
	assert.FileExists(t, reports+"/check-good.html")
}

func TestCheckModeAndStatusDoNotWaitForASilentNode(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.8.3"})
	lab.Fault(t, "w1", "never-ready")
	lab.Module(t, "talos_upgrade", args{"nodes": "w1", "version": target, "reboot_timeout": "5s"}).Fails(t, "timeout")
	lab.Fault(t, "w1", "talos-silent")

	assert.Contains(t, paste(t, command(lab, upgrade+" --check", "talos_version="+target, "rolling_upgrade_reboot_timeout=1h")).Stdout, "[node_not_back]")
	assert.Contains(t, paste(t, command(lab, "daytwo.talos.status")).Stdout, "w1: upgrade from 1.8.3 to 1.9.6 in flight")
	assert.Contains(t, lab.Module(t, "talos_health", labtest.Check(args{"timeout": "1h"})).Msg, "check mode does not wait")
}

func TestTheEtcdRolesEndWithAPlainSummaryAndExplainAFailureOnce(t *testing.T) {
	t.Parallel()

	lab, backups := labtest.Start(t, labtest.Options{}), t.TempDir()

	saved := paste(t, command(lab, "daytwo.talos.etcd_backup", "etcd_backup_dest="+backups))
	require.Zero(t, saved.Code)
	assert.Regexp(t, `(?m)^FINISHED etcd_backup.*\n  Result   \S`, saved.Stdout)

	refused := paste(t, command(lab, "daytwo.talos.etcd_recover", "etcd_recover_confirm=lab", "etcd_recover_src="+backups+"/absent.snapshot"))
	require.NotZero(t, refused.Code)
	assert.Regexp(t, `(?m)^FAILED   `, refused.Stdout)
	assert.Len(t, regexp.MustCompile(`(?m)^.*absent\.snapshot.*\[\w+\]$`).FindAllString(refused.String(), -1), 1)
}
