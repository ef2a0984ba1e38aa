package console

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/purge"
	"github.com/reframe/reframe/internal/store/storetest"
)

func TestUploadNamesACorrectionThatItSkips(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "", invoice("A", "Litware", "30"))
	c := s.user("dan", "dispatcher")
	page := c.upload("list.csv", []byte("No;Amount\nA;3\nB;2\n")).text
	page = c.post("/queues/1/upload", formOf("token", hidden(page, "token"), "key", "No")).text
	assert.Contains(t, page, "The data differs for 1 known reference: A.")
}

func TestThePreviewCountsWhatIsAddedAfterAPurge(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		s.queue("Invoices", "")
		c := s.user("ann", "admin")
		preview := func(content string) string {
			page := c.upload("list.csv", []byte(content)).text
			return c.post("/queues/1/upload", formOf("token", hidden(page, "token"), "key", "No")).text
		}
		add := func(page string) {
			c.must("/queues/1/upload", formOf("token", hidden(page, "token"), "seen", hidden(page, "seen"), "key", "No", "add", 1))
		}
		add(preview("No;Amount\nA;1\nB;2\nC;3\n"))
		s.run("Invoices")
		plan, err := purge.NewPlan(s.ctx, s.store, purge.Spec{})
		require.NoError(t, err)
		done, err := plan.Run(s.ctx)
		require.NoError(t, err)
		require.Equal(t, 3, done.Items)

		page := preview("No;Amount\nA;1\nB;20\nc;3\nD;4\n")
		assert.Contains(t, page, "Add 1 item<")
		assert.Contains(t, page, "has purged, 3 references")
		assert.Regexp(t, `The data differs for \d known references?: B`, page)
		add(page)
		s.run("Invoices")
		assert.Equal(t, map[string]int{"A": 1, "B": 1, "C": 1, "D": 1}, s.paid)
	})
}
