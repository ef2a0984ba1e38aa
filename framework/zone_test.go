package framework_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

// dueIn returns the moment that a step gets for the value Due, after it has been stored.
func dueIn(t *testing.T, zone string, due any) string {
	t.Helper()
	data := must(framework.NewData(map[string]any{"Due": due}))
	item := &framework.Item{Data: framework.Data(must(value.ParseData(value.Data(data).Encode())))}
	tx := framework.NewTransaction(framework.Env{Config: must(config.New(map[string]any{"TimeZone": zone}))}, item)
	var row, again struct{ Due time.Time }
	require.NoError(t, tx.Decode(&row))
	require.NoError(t, tx.Data.Decode(&again))
	assert.Equal(t, row, again)
	assert.Equal(t, value.Data(data).Encode(), value.Data(tx.Data).Encode(), "the zone is not stored")
	return row.Due.Format(time.RFC3339)
}

func TestTimeZonePlacesOnlyTimesWithoutAnOffset(t *testing.T) {
	for _, c := range []struct {
		due  any
		want string
	}{
		{value.Value{Kind: value.Date, Text: "2026-03-04"}, "2026-03-04T00:00:00-05:00"},
		{value.Value{Kind: value.DateTime, Text: "2026-07-04T09:00:00"}, "2026-07-04T09:00:00-04:00"},
		{"25/03/2026 9:00 AM", "2026-03-25T09:00:00-04:00"},
		{"20260304", "2026-03-04T00:00:00-05:00"},
		{"2026-03-08 02:30", "2026-03-08T03:30:00-04:00"}, // the clocks skip it
		{time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), "2026-03-04T00:00:00-05:00"},
		{time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC), "2026-03-04T09:00:00Z"},
		{"2026-03-04T09:00:00Z", "2026-03-04T09:00:00Z"},
		{"2026-03-04T09:00:00+01:00", "2026-03-04T09:00:00+01:00"},
	} {
		assert.Equal(t, c.want, dueIn(t, "America/New_York", c.due), "%v", c.due)
	}
	assert.Equal(t, "2026-03-04T09:00:00Z", dueIn(t, "", "2026-03-04 09:00"))

	_, err := config.New(map[string]any{"TimeZone": "New York"})
	assert.ErrorContains(t, err, "write it like Europe/Berlin")
}

func TestMidnightKeepsItsOffset(t *testing.T) {
	midnight := time.Date(2026, 3, 4, 0, 0, 0, 0, time.FixedZone("", 2*60*60))
	assert.Equal(t, "2026-03-04T00:00:00+02:00", dueIn(t, "", midnight))
	assert.Equal(t, "2026-03-04T00:00:00+02:00", dueIn(t, "America/New_York", &midnight))
	data := must(framework.NewData(map[string]any{"Due": midnight}))
	assert.Equal(t, "2026-03-04", data.Text("Due"), "stored hashes and keys depend on the text")
}
