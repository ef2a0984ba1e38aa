package console

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

const listedReferences = `class="name"><a href="/items/\d+">([^<]*)`

func TestTheListTheExportAndAnActionSearchAlike(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	q := s.queue("Invoices", "", invoice("10", "MÜLLER AG", "20000"), invoice("2", "Müller & Sohn", "20000"), invoice("1", "Litware", "20000"))
	s.run(q.Name)
	c := s.user("olive", "operator")
	page := c.page("/items?sort=reference&q=müller")
	assert.Equal(t, []string{"2", "10"}, found(page, listedReferences))
	assert.Equal(t, []string{"2 items"}, found(page, `id="total">([^<]*)`))
	assert.Contains(t, c.page("/items?q=Vendor"), "No item matches")

	filter := hidden(c.page("/fallouts/items?q=müller"), "filter")
	asked := c.post("/items/act", formOf("do", "retry", "every", 1, "filter", filter)).text
	assert.Equal(t, []string{"2", "10"}, found(asked, `aria-label="Include ([^"]*)"`))

	book, err := excelize.OpenReader(strings.NewReader(c.page(link(queuePath(q)+"/export", "q", "müller"))))
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	require.Len(t, rows, 3)
	assert.Contains(t, rows[1], "MÜLLER AG")
}

func TestAListAgreesWithTheCountThatLeadsToIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		s.runSheet("March", invoice("stays", "Litware", "20000"), invoice("leaves", "Litware", "20000"))
		batch := s.runSheet("March", invoice("stays", "Litware", "20000"))
		c := s.user("vera", "viewer")
		for status, want := range map[item.Status]string{item.Failed: "stays", item.Deleted: "leaves"} {
			page := c.page(link("/items", "queue", batch.ID, "status", status))
			assert.Equal(t, []string{want}, found(page, listedReferences))
		}
	})
}

func TestALargeListSaysWhereItStopped(t *testing.T) {
	testenv.Slow(t, "makes 50,000 items")
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "", invoice("OLD-1", "Contoso", "1"))
	s.sql(fmt.Sprintf(`INSERT INTO items (queue_id, status, turn, place, guid, chain_key, reference, created, updated, data)
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		SELECT 1, 'Successful', 0, 0, i, i, i, 1, 1, '' FROM n`, naturalLimit))
	c := s.user("olive", "operator")
	follow := func(page, words string) string {
		links := found(page, `href="([^"]*)"[^>]*>`+words)
		require.NotEmpty(t, links, words)
		return c.page(links[0])
	}

	page := c.page("/items")
	assert.Contains(t, page, "More than 1,000 items")
	assert.Contains(t, follow(page, "Count them all"), ">50,001 items<")

	page = c.page("/items?q=contoso")
	assert.Contains(t, page, "Only the newest 10,000 were searched")
	assert.NotContains(t, page, "No item matches")
	page = follow(page, "Search further")
	assert.Equal(t, []string{"OLD-1"}, found(page, listedReferences))
	assert.Contains(t, page, ">1 item<")
	assert.Contains(t, c.page("/items?q=old-1"), "At least 1 item.")

	page = c.page("/items?sort=reference")
	assert.Equal(t, []string{"1", "10"}, found(page, listedReferences)[:2])
	assert.Contains(t, follow(page, "Next"), "character by character")
	page = follow(page, "Sort numbers by value")
	assert.Equal(t, []string{"1", "2"}, found(page, listedReferences)[:2])
	assert.Equal(t, "51", found(follow(page, "Next"), listedReferences)[0])
}

func TestAReferencesHistoryKeepsToTheUsersFolders(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		gone := s.queue("Gone", "Finance", invoice("INV-1", "Litware", "5"))
		s.run(gone.Name)
		s.sql(`UPDATE items SET updated = 1`)
		admin := s.user("admin", "admin")
		admin.post("/store/purge", formOf("days", 5, "sure", 1, "from", hidden(admin.page("/store/purge?days=5"), "from")))
		scanned := invoice("inv-1", "Litware", "20000")
		scanned.Files = []item.File{{Name: "scan.pdf", Content: []byte("a scan")}}
		s.queue("Payroll", "HR", scanned, invoice("INV-2", "Adatum", "5"))
		s.run("Payroll")
		failed := s.latest("inv-1")
		_, err := s.store.Act(s.ctx, item.Action{Verb: item.Resolve, Who: "otto", Note: "Paid by hand"}, store.Target{ID: failed.ID})
		require.NoError(t, err)
		s.runSheet("March", invoice("INV-1", "Litware", "7"))

		ann, harry := s.user("ann", "viewer"), s.user("harry", "viewer", "HR")
		const historyLink = `href="(/items/history\?[^"]*)"`
		path := found(ann.page(itemPath(failed)), historyLink)[0]
		assert.Equal(t, []string{path}, found(ann.page("/items?q="+url.QueryEscape("inv-1")), historyLink))
		page := ann.page(path)
		assert.Regexp(t, `(?s)Purged.*Gone.*<b>done</b>.*Payroll.*OVER_LIMIT.*resolve by otto.*Paid by hand.*March.*Amount: 7.*R-INV-1`, page)
		assert.NotContains(t, page, "Adatum")

		page = harry.page(path)
		assert.NotRegexp(t, "Purged|Gone|March", page)
		assert.Equal(t, "a scan", harry.page(found(page, `href="([^"]*)" download>scan.pdf`)[0]))
		assert.Contains(t, harry.page("/items/history?reference=INV"), "No item has this reference")
	})
}
