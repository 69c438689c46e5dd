package controlplane

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
)

// event is a line of the audit log. Its request came in the given second, and all requests end within that minute.
func event(second int, user, verb, object string, code int, rest string) string {
	ref := strings.Split(object+"//", "/")
	stage := "ResponseComplete"
	if code == 0 {
		stage = "RequestReceived"
	}
	return fmt.Sprintf(`{"auditID": "%[1]d", "stage": %[2]q, "requestReceivedTimestamp": "2030-01-01T00:00:%02[1]dZ", "stageTimestamp": "2030-01-01T00:01:00Z", `+
		`"user": {"username": %[3]q}, "verb": %[4]q, "objectRef": {"resource": %[5]q, "name": %[6]q, "subresource": %[7]q}, "responseStatus": {"code": %[8]d}%[9]s}`+"\n",
		second, stage, user, verb, ref[0], ref[1], ref[2], code, rest)
}

func created(second int, uid, node string) string {
	return event(second, controllerUser, "create", "pods", 201, fmt.Sprintf(`, "responseObject": {"metadata": {"name": "db", "uid": %q}, "spec": {"nodeName": %q}}`, uid, node))
}

func bound(second int, uid, node string) string {
	return event(second, controllerUser, "create", "pods/db/binding", 201, fmt.Sprintf(`, "requestObject": {"metadata": {"uid": %q}, "target": {"name": %q}}`, uid, node))
}

func evicted(second int, uid string) string {
	return event(second, "admin", "create", "pods/db/eviction", 201, fmt.Sprintf(`, "requestObject": {"deleteOptions": {"preconditions": {"uid": %q}}}`, uid))
}

func wroteNode(second int, user string, revision int, cordoned bool) string {
	return event(second, user, "patch", "nodes/w1", 200,
		fmt.Sprintf(`, "responseObject": {"metadata": {"name": "w1", "resourceVersion": "%d"}, "spec": {"unschedulable": %t}}`, revision, cordoned))
}

func TestTheJournalDoesNotDependOnTheOrderOfTheAuditLog(t *testing.T) {
	deleted, cordoning := event(5, "admin", "delete", "pods/db", 200, ""), event(1, "admin", "patch", "nodes/w1", 0, "")

	for name, c := range map[string]struct {
		// late is logged a second after the journal has begun to catch up.
		logged, late string
		want         []string
	}{
		"a pod that is gone at once":                {created(1, "a", "w1") + deleted, "", []string{"pod-delete w1"}},
		"a pod that the scheduler placed":           {bound(2, "a", "w1") + created(1, "a", "") + evicted(5, ""), "", []string{"evict w1"}},
		"a pod that never had a node":               {created(1, "a", "w1") + created(2, "b", "") + deleted, "", []string{"pod-delete"}},
		"a namesake that is logged first":           {created(1, "a", "w1") + created(6, "b", "w2") + deleted, "", []string{"pod-delete w1"}},
		"a namesake that is evicted in its turn":    {created(1, "a", "w1") + evicted(2, "") + created(3, "b", "w2") + evicted(4, ""), "", []string{"evict w1", "evict w2"}},
		"a pod that a snapshot has brought back":    {created(1, "a", "w1") + created(2, "b", "w2") + evicted(5, "a"), "", []string{"evict w1"}},
		"a creation that is logged after its end":   {event(1, controllerUser, "create", "pods", 0, "") + deleted, created(1, "a", "w1"), []string{"pod-delete w1"}},
		"a kubelet's write that overtakes a cordon": {cordoning + wroteNode(2, nodeUser, 11, true), wroteNode(1, "admin", 10, true), []string{"cordon w1"}},
		"an empty write that overtakes a cordon":    {cordoning + wroteNode(2, nodeUser, 10, true), wroteNode(1, "admin", 10, true), []string{"cordon w1"}},
		"an uncordon that overtakes its cordon":     {cordoning + wroteNode(2, "admin", 11, false), wroteNode(1, "admin", 10, true), []string{"cordon w1", "uncordon w1"}},
		"a request that never ends":                 {cordoning + wroteNode(2, "admin", 11, true), "", []string{"cordon w1"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), auditLog)
			require.NoError(t, os.WriteFile(path, []byte(c.logged), 0o600))
			file, err := os.Open(path)
			require.NoError(t, err)
			defer file.Close()
			writer, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
			require.NoError(t, err)
			defer writer.Close()

			var got []string
			requests := newRequests(journal.New(&bytes.Buffer{}, func(e journal.Entry) { got = append(got, strings.TrimSpace(e.Action+" "+e.Node)) }), file)

			synctest.Test(t, func(t *testing.T) {
				go requests.CatchUp()
				time.Sleep(time.Second)
				_, err := writer.WriteString(c.late)
				require.NoError(t, err)
				time.Sleep(logWait)
			})
			requests.CatchUp()
			assert.Equal(t, c.want, got)
		})
	}
}
