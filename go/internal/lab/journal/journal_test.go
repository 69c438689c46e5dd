package journal_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
)

func TestAJournalIsReadUpToItsLastWholeLine(t *testing.T) {
	var file bytes.Buffer
	var written []journal.Entry
	j := journal.New(&file, func(entry journal.Entry) { written = append(written, entry) })
	j.Record(journal.Entry{Node: "w1", Action: journal.Reboot, Change: true})
	j.Record(journal.Entry{Node: "w1", Action: journal.Boot})

	read, err := journal.Parse(append(file.Bytes(), `{"format":1,"se`...))
	require.NoError(t, err)
	assert.Equal(t, written, read)
	assert.Equal(t, 2, read[1].Seq)
}

func TestANewerFormatIsRefused(t *testing.T) {
	_, err := journal.Parse([]byte("{\"format\":2}\n"))
	assert.ErrorContains(t, err, "line 1 has format 2")
}
