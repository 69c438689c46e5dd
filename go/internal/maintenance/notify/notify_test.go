package notify_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/vault"
	"daytwo.talos/internal/maintenance/notify"
)

func TestAWebhookIsNotToldThePasswordOfAKeptConfig(t *testing.T) {
	password := rand.Text()
	event := notify.Event{Kind: "failure", Message: "It is kept in w1.yaml for ansible-vault, " + vault.TellPassword(password) + "."}.Worded()

	assert.NotContains(t, fmt.Sprint(event, event.Slack()), password)
	assert.Contains(t, event.Text, "kept in w1.yaml")
}
