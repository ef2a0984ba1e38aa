package console

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

func TestUploadGroupsLinesAndUpdatesThem(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "")
	operator, dispatcher := s.user("olga", "operator"), s.user("dan", "dispatcher")
	add := func(file string, choices ...any) (preview string) {
		page := operator.upload("list.csv", []byte(file)).text
		form := formOf(append(choices, "token", hidden(page, "token"), "key", "No", "group", true)...)
		preview = operator.post("/queues/1/upload", form).text
		form.Set("seen", hidden(preview, "seen"))
		form.Set("add", "1")
		operator.post("/queues/1/upload", form)
		return preview
	}

	preview := add("No;Vendor;Article;Status\nA;Acme;<b>Bolts;\nB;Brix;Sand;Paid\nA;Acme;Nuts;\n", "skip_column", "Status")
	assert.Contains(t, preview, "Add 1 item")
	page := operator.get("/items/1").text
	assert.Contains(t, page, "<td>&lt;b&gt;Bolts</td>")
	assert.Contains(t, page, "<td>Nuts</td>")
	assert.NotContains(t, page, "Bot Lines")
	assert.Contains(t, operator.get("/items?queue=1").text, "2 lines")

	preview = add("No;Vendor;Article;Status\nA;Acme;Bolts;\nA;Acme;Nails;\n", "update", true)
	assert.Contains(t, preview, "New data for 1 item: A.")
	assert.Equal(t, `{"Article":"Nails"}`, value.OwnValues(s.latest("A").Data)[1].Encode())

	// The form edits what the lines share, and keeps them.
	page = operator.get("/items/1/edit").text
	assert.NotContains(t, page, "Bot Lines")
	form := formOf("version", hidden(page, "version"), "was", hidden(page, "was"), "work", true, "reference", "A", "priority", "Normal")
	form["value_name"], form["value_text"] = []string{"No", "Vendor", "Status", "Article"}, []string{"A", "Apex", "", "Screws"}
	assert.Contains(t, operator.post("/items/1/edit", form).text, "lines differ in")
	form["value_name"] = form["value_name"][:3]
	operator.post("/items/1/edit", form)
	lines := value.LineData(s.latest("A").Data)
	require.Len(t, lines, 2)
	assert.Equal(t, `{"No":"A","Vendor":"Apex","Article":"Nails","Status":null}`, lines[1].Encode())

	page = dispatcher.upload("list.csv", []byte("No;Vendor\nA;Other\n")).text
	assert.NotContains(t, page, `name="update"`)
	refused := dispatcher.post("/queues/1/upload", formOf("token", hidden(page, "token"), "key", "No", "update", true))
	assert.Equal(t, http.StatusForbidden, refused.Code)
}
