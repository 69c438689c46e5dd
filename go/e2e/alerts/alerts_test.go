package alerts_test

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

type alertmanager struct{ url string }

func startAlertmanager(t *testing.T) alertmanager {
	t.Helper()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())

	dir, address := t.TempDir(), listener.Addr().String()
	require.NoError(t, os.WriteFile(dir+"/config.yml", []byte("{route: {receiver: nobody}, receivers: [{name: nobody}]}"), 0o600))

	// It finds its templates from the folder that it was unpacked to.
	unpacked := cmp.Or(os.Getenv("TOOLBOX"), labtest.Path(".toolbox")) + "-extras/alertmanager"
	labtest.StartProcess(t, nil, "env", "-C", unpacked, "usr/bin/prometheus-alertmanager",
		"--config.file="+dir+"/config.yml", "--storage.path="+dir, "--web.listen-address="+address, "--cluster.listen-address=").
		WaitOutput(t, "Listening")

	a := alertmanager{"http://" + address}
	a.call(t, http.MethodPost, "alerts", `[{"labels": {"alertname": "Down", "node": "w1"}}, {"labels": {"alertname": "Down", "node": "w2"}}]`, nil)

	return a
}

func (a alertmanager) call(t *testing.T, method, path, body string, reply any) {
	t.Helper()

	request, err := http.NewRequestWithContext(t.Context(), method, a.url+"/api/v2/"+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)

	defer response.Body.Close()

	require.Equal(t, http.StatusOK, response.StatusCode)

	if reply != nil {
		require.NoError(t, json.NewDecoder(response.Body).Decode(reply))
	}
}

// silenced names the nodes whose alert is silenced.
func (a alertmanager) silenced(t *testing.T) (nodes []string) {
	t.Helper()

	var alerts []struct {
		Labels map[string]string
		Status struct{ State string }
	}

	a.call(t, http.MethodGet, "alerts", "", &alerts)
	require.Len(t, alerts, 2)

	for _, alert := range alerts {
		if alert.Status.State == "suppressed" {
			nodes = append(nodes, alert.Labels["node"])
		}
	}

	return nodes
}

type silence struct {
	ID     string
	EndsAt time.Time
	Status struct{ State string }
}

func (a alertmanager) active(t *testing.T) (silences []silence) {
	t.Helper()
	a.call(t, http.MethodGet, "silences", "", &silences)

	return slices.DeleteFunc(silences, func(s silence) bool { return s.Status.State == "expired" })
}

// webhook keeps what is posted to it.
type webhook struct {
	url    string
	bodies chan map[string]any
}

const secretPath = "/services/T0/B0/only-we-know-this"

func startWebhook(t *testing.T, status int) webhook {
	t.Helper()

	w := webhook{bodies: make(chan map[string]any, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var body map[string]any

		assert.NoError(t, json.NewDecoder(request.Body).Decode(&body))
		w.bodies <- body
		http.Error(response, request.URL.Path, status)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL + secretPath

	return w
}

func (w webhook) take(keys ...string) (lines []string) {
	for len(w.bodies) > 0 {
		body, words := <-w.bodies, []string{}
		for _, key := range keys {
			words = append(words, fmt.Sprint(body[key]))
		}

		lines = append(lines, strings.Join(words, " "))
	}

	return lines
}

func TestSilencesAndNotifications(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 2, Scenario: "{format: 1, talos: v1.11.6, rebootTime: 500ms, addons: false}"})
	alerts, hook, dir := startAlertmanager(t), startWebhook(t, http.StatusOK), t.TempDir()
	with := func(more args) args {
		all := args{"talos_alertmanager_url": alerts.url, "talos_notify_url": hook.url, "talos_nodes": []string{"w1"}, "rolling_reboot_lock_duration": "1s"}
		maps.Copy(all, more)

		return all
	}

	// This hook holds its wave until the file is there.
	require.NoError(t, os.WriteFile(dir+"/hold.yml", []byte("[{name: Hold, ansible.builtin.wait_for: {path: "+dir+"/go, sleep: 1}}]"), 0o600))

	held := func(duration string) labtest.PlaybookRun {
		run := lab.StartPlaybook(t, "daytwo.talos.rolling_reboot", with(args{"talos_hooks": args{"before_reboot": dir + "/hold.yml"}, "talos_alertmanager_duration": duration}), "-vvv")
		run.WaitOutput(t, ": Hold]")

		return run
	}

	t.Run("a silence is renewed, and runs out after a kill", func(t *testing.T) {
		run := held("6s")
		assert.Equal(t, []string{"w1"}, alerts.silenced(t))

		first := alerts.active(t)[0]
		labtest.Eventually(t, "a renewal", func() bool { return alerts.active(t)[0].EndsAt.After(first.EndsAt) })
		assert.Equal(t, first.ID, alerts.active(t)[0].ID)

		run.KillAll()
		labtest.Eventually(t, "the end of the silence", func() bool { return len(alerts.active(t)) == 0 })
	})

	t.Run("a kill and a rerun leave one silence, then none", func(t *testing.T) {
		held("10m").KillAll()

		left := alerts.active(t)
		require.Len(t, left, 1)
		hook.take()

		run := held("10m")
		require.Len(t, alerts.active(t), 1)
		assert.Equal(t, left[0].ID, alerts.active(t)[0].ID)

		require.NoError(t, os.WriteFile(dir+"/go", nil, 0o600))
		assert.NotContains(t, run.Wait(t).OK(t).String(), secretPath)
		assert.Empty(t, alerts.active(t))
		assert.Empty(t, alerts.silenced(t))
		assert.Equal(t, []string{"start lab 0 1 []", "wave lab 1 1 [w1]", "end lab 0 0 []"}, hook.take("event", "cluster", "wave", "waves", "nodes"))
	})

	t.Run("a failed node is not left silenced, and its bundle is from before the rollback", func(t *testing.T) {
		lab.Fault(t, "w1", "never-ready")
		lab.Playbook(t, "daytwo.talos.rolling_upgrade", with(args{
			"talos_version": "v1.11.7", "rolling_upgrade_rollback": true, "rolling_upgrade_reboot_timeout": "6s", "rolling_upgrade_support_bundle": dir + "/bundles",
		})).Fails(t, "rolling_upgrade failed")

		assert.Empty(t, alerts.active(t))
		assert.Equal(t, []string{"start []", "wave [w1]", "failure [w1]"}, hook.take("event", "nodes"))
		assert.NotEmpty(t, lab.Journal(t).Of(journal.Rollback))

		bundles, _ := filepath.Glob(dir + "/bundles/*.zip")
		require.Len(t, bundles, 1)

		bundle, err := zip.OpenReader(bundles[0])
		require.NoError(t, err)

		defer bundle.Close()

		summary, err := fs.ReadFile(bundle, "w1/summary")
		require.NoError(t, err)
		assert.Contains(t, string(summary), "v1.11.7")
	})

	t.Run("a pause, a role without waves, and check mode", func(t *testing.T) {
		later := time.Now().UTC().Add(6 * time.Hour)
		window := args{"start": later.Format("15:04"), "end": later.Add(time.Hour).Format("15:04"), "timezone": "UTC"}
		lab.Playbook(t, "daytwo.talos.rolling_reboot", with(args{"rolling_reboot_window": window, "talos_nodes": []string{"w2"}, "talos_accept": "unfinished_operation"})).OK(t)
		lab.Playbook(t, "daytwo.talos.etcd_backup", with(args{"etcd_backup_dest": t.TempDir()}), "--check").OK(t)
		lab.Playbook(t, "daytwo.talos.etcd_backup", with(args{"etcd_backup_dest": t.TempDir(), "talos_notify_events": "end"})).OK(t)
		assert.Equal(t, []string{"pause rolling_reboot", "end etcd_backup"}, hook.take("event", "operation"))
	})

	t.Run("text stays text, and a failure is a warning", func(t *testing.T) {
		event := args{"url": hook.url, "format": "slack", "event": "failure", "operation": "test", "reason": "gate_failed", "message": "<!channel> & \x1b[31m"}
		labtest.Module(t, "roll_notify", event).OK(t)
		assert.Regexp(t, `(?s)^false .*&lt;!channel&gt; &amp; [^\x1b]*$`, hook.take("mrkdwn", "text")[0])

		broken := startWebhook(t, http.StatusNotFound)
		play := lab.Playbook(t, "daytwo.talos.etcd_backup", args{"etcd_backup_dest": t.TempDir(), "talos_notify_url": broken.url}, "-vvv").OK(t)
		assert.Contains(t, play.String(), "404 Not Found")
		assert.NotContains(t, play.String(), secretPath)

		silenced := labtest.Module(t, "alertmanager_silence", args{"url": "http://127.0.0.1:1", "cluster": "lab", "nodes": "w1"}).OK(t)
		assert.Equal(t, []string{"silence_failed"}, silenced.Codes())
	})
}
