package oncetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/replay/record"
)

func TestAJobWithRowsOfEarlierFilesCanBeRecorded(t *testing.T) {
	o := onSQLite(t)
	o.run(o.sheet("monday", invoices("A1", "A2")...))
	o.run(o.sheet("tuesday", invoices("B1")...).with(failing(afterStep, errFroze)))
	o.run(o.sheet("wednesday", invoices("A1", "A2,99", "B1", "C1")...))

	recording, err := record.Record(t.Context(), o.db, record.Options{})
	require.NoError(t, err)
	require.Len(t, recording.Items, 2, "the rows that no robot saw are left out")
	assert.Equal(t, []string{"B1", "C1"}, []string{recording.Items[0].Reference, recording.Items[1].Reference})
	assert.Contains(t, string(recording.Text), "state: done", "the step that B1 took over")
}
