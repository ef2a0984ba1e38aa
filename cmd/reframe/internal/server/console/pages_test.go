package console

import (
	"bytes"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/assets"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

// found lists what the first group of a pattern matches in a page.
func found(page, pattern string) []string {
	var list []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		list = append(list, html.UnescapeString(m[1]))
	}
	return list
}

func hidden(page, name string) string { return found(page, `name="`+name+`" value="([^"]*)"`)[0] }

func TestActionsOnASelection(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		c := s.user("olive", "operator")
		for do, test := range map[string]struct {
			vendor, amount string
			form           url.Values
			check          func(it *item.Item) bool
		}{
			"retry":    {"Litware", "20000", nil, func(it *item.Item) bool { return it.Status == item.New && it.Manual }},
			"restart":  {"Litware", "20000", nil, func(it *item.Item) bool { return it.Status == item.New && it.Manual }},
			"resolve":  {"Litware", "20000", nil, func(it *item.Item) bool { return it.Fallout() == item.Resolved }},
			"discard":  {"Tailspin", "5", nil, func(it *item.Item) bool { return it.Fallout() == item.Discarded }},
			"delete":   {"Litware", "20000", nil, func(it *item.Item) bool { return it.Status == item.Deleted }},
			"workflow": {"Litware", "20000", formOf("workflow", "by post"), func(it *item.Item) bool { return it.Workflow == "by post" }},
			"change": {"Litware", "20000", formOf("field", "Amount", "value", "20.10"), func(it *item.Item) bool {
				return it.Status == item.New && it.Data.Encode() == invoice("", "Litware", "20.10").Data.Encode()
			}},
			"happened":     {"Tailspin", "5", nil, func(it *item.Item) bool { return it.Status == item.New && it.Checkpoints[0].Done }},
			"not-happened": {"Tailspin", "5", nil, func(it *item.Item) bool { return it.Status == item.New && len(it.Checkpoints) == 0 }},
		} {
			q := s.queue(do, "", invoice(do+"1", test.vendor, test.amount), invoice(do+"2", test.vendor, test.amount))
			s.run(do)
			list := c.page(link("/fallouts/items", "queue", q.ID))
			if do == "discard" { // doubts are closed in bulk only from their own list
				list = c.page(link("/fallouts/items", "queue", q.ID, "code", item.CodeInDoubt))
			}
			before := s.state()
			asked := c.post("/items/act", formOf("do", "other", "other", do, "every", 1, "filter", hidden(list, "filter")))
			require.Equal(t, http.StatusOK, asked.Code, do)
			assert.Equal(t, before, s.state(), "%s asks first", do)

			form := formOf("do", do, "sure", 1, "note", "because")
			form["item"] = found(asked.text, `name="item" value="([^"]*)"`)
			for name, values := range test.form {
				form[name] = values
			}
			c.must("/items/act", form)
			assert.True(t, test.check(s.latest(do+"1")) && test.check(s.latest(do+"2")), do)
			after := s.state()
			assert.Equal(t, []string{"olive", string(actions[do].verb)}, []string{after[0].Who, after[0].Action})
			assert.Contains(t, after[0].Detail, "because")

			assert.Equal(t, http.StatusConflict, c.post("/items/act", form).Code, "%s, sent twice", do)
			assert.Equal(t, after, s.state())
		}
	})
}

func TestARefusalChangesNoneOfASelection(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.busy()
	c := s.user("olive", "operator")
	before, items := s.state(), []string{target(s.latest("INV-1004")), target(s.latest("INV-1013"))}
	assert.Contains(t, c.post("/items/act", url.Values{"do": {"retry"}, "item": items}).text, "is in doubt: first settle")
	assert.Contains(t, c.post("/items/act", url.Values{"do": {"change"}, "sure": {"1"}, "field": {"Amount"}, "value": {"1"}, "item": items}).text, "INV-1013 cannot be retried")
	assert.Equal(t, http.StatusConflict, c.post("/items/act", formOf("do", "retry", "item", s.latest("INV-1004").ID)).Code, "no version is not any version")
	assert.Equal(t, before, s.state())

	require.NoError(t, s.register(store.Bot{Name: "invoices"}))
	assert.Contains(t, c.post("/items/act", formOf("do", "workflow", "item", items[0])).text, "declares no recovery workflow")

	c.must("/items/act", formOf("do", "happened", "sure", 1, "item", items[1], "was", "", "value_name", "Receipt", "value_text", "007", "value_kind", "text"))
	s.run("Invoices")
	assert.Equal(t, value.Data{{Name: "Receipt", Value: value.TextValue("007")}}, s.latest("INV-1013").Output)
}

func TestAStaleEditIsRefusedAndKept(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.busy()
	c := s.user("admin", "admin")
	s.user("otto", "viewer")
	for path, form := range map[string]url.Values{
		"/queues/1/edit":                      formOf("name", "Invoices"),
		itemPath(s.latest("EXP-4")) + "/edit": formOf(),
		"/rules/error?key=erp_timeout/1":      formOf("code", "ERP_TIMEOUT"),
		"/assets/edit?name=ErpUrl":            formOf("value", "x"),
		"/users/edit?name=otto":               formOf("role", "viewer"),
	} {
		field := "description"
		if strings.HasPrefix(path, "/users") {
			field = "folders"
		}
		form.Set("version", hidden(c.page(path), "version"))
		form.Set(field, "theirs first")
		c.must(path, form)

		form.Set(field, "mine second")
		r := c.post(path, form)
		assert.Equal(t, http.StatusConflict, r.Code, path)
		assert.Contains(t, r.text, "mine second", path)
		assert.Contains(t, c.page(path), "theirs first", path)

		form.Set("version", hidden(r.text, "version"))
		c.must(path, form)
		assert.Contains(t, c.page(path), "mine second", path)
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `"><i>x</i>`
	s := newSite(t, storetest.SQLite(t))
	c := s.user(text, "admin")
	q := s.queue(text, text, item.Draft{Reference: text, Description: text, Comment: text, Tags: []string{text}, Data: value.Data{{Name: text, Value: value.TextValue(text)}}})
	job, err := s.store.StartJob(s.ctx, store.Job{QueueID: q.ID, Bot: text, Host: text})
	require.NoError(t, err)
	desk := claim.Remote(s.store, q, *job, claim.Filter{})
	held, err := desk.Next(s.ctx)
	require.NoError(t, err)
	require.NoError(t, s.store.SaveScreenshot(s.ctx, 1, text, []byte("<html>"+text)))
	require.NoError(t, desk.Report(s.ctx, held, &framework.Result{Status: framework.BusinessException, Step: text, Code: text, Message: text, Screenshot: text}))
	for _, path := range []string{"/", "/queues/1", "/queues/1/edit", "/items?q=" + url.QueryEscape(text), "/items/1", "/items/1/correct", "/fallouts", "/fallouts/items", "/users"} {
		page := c.page(path)
		assert.NotContains(t, page, "<i>", path)
		assert.Contains(t, page, "&lt;i&gt;x", path)
	}
	assert.NotContains(t, c.get("/items/1/screenshots/0").text, "<i>", "what is no picture is not served")
	assert.Equal(t, `attachment; filename="\"><i>x</i> `+time.Now().Format(time.DateOnly)+`.xlsx"`, c.get("/queues/1/export").Header().Get("Content-Disposition"))
}

func TestListsPageAndSurviveAnUnreadableRow(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		var drafts []item.Draft
		var want []string
		for i := range 2*pageSize + 7 {
			drafts, want = append(drafts, invoice(fmt.Sprintf("R%03d", i), "Litware", "1")), append(want, fmt.Sprintf("R%03d", i))
		}
		s.queue("Invoices", "", drafts...)
		s.sql(`UPDATE items SET data = '{"cut' WHERE reference = 'R003'`)
		c := s.user("olive", "operator")
		const references = `class="name"><a href="/items/\d+">([^<]*)`
		for _, first := range []string{"/items?sort=oldest", "/items?queue=1&status=New", "/items?sort=reference&q=r"} {
			var got []string
			var page string
			for next := []string{first}; next != nil; next = found(page, `href="([^"]*)" rel="next"`) {
				page = c.page(next[0])
				got = append(got, found(page, references)...)
			}
			assert.Equal(t, want, got, first)
			assert.Equal(t, want[pageSize:2*pageSize], found(c.page(found(page, `href="([^"]*)" rel="prev"`)[0]), references), first)
		}
		assert.Contains(t, c.page("/items?sort=oldest"), "This item cannot be read from the store")
		assert.Contains(t, c.page(itemPath(s.latest("R003"))), "This item cannot be read from the store")
		assert.Contains(t, c.get("/items?status=Odd").text, "is not a status")
	})
}

func TestASheetsRows(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	c := s.user("olive", "operator")
	s.runSheet("refunds", invoice("REF-1", "Litware", "20"), invoice("REF-2", "Litware", "20000"))
	batch := s.runSheet("refunds", invoice("REF-1", "Litware", "25"), invoice("REF-2", "Litware", "20000"))

	assert.Contains(t, c.page("/"), "Changed in the sheet")
	changed := c.page(itemPath(s.latest("REF-1")))
	assert.Contains(t, changed, "What the sheet holds now")
	assert.Equal(t, []string{"restart", "resolve", "discard"}, found(changed, `name="do" value="([^"]*)"`))
	assert.Contains(t, c.page(itemPath(s.latest("REF-2"))), "change the sheet and run the bot again")
	assert.Contains(t, c.get(queuePath(batch)+"/edit").text, "its settings from Config")
	assert.Equal(t, http.StatusOK, c.get(queuePath(batch)+"/export").Code)

	// The rows that "Define rule" gives for Config.xlsx are read as that rule.
	page, book := c.page(itemPath(s.latest("REF-2"))+"/rule"), excelize.NewFile()
	for i, sheet := range found(page, `In the sheet (\w+)`) {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		cells := strings.Split(page, "<table")[i+1]
		require.NoError(t, book.SetSheetRow(sheet, "A1", new(found(cells, `<th scope="col">([^<]*)`))))
		require.NoError(t, book.SetSheetRow(sheet, "A2", new(found(cells, `<td>([^<]*)`))))
	}
	path := filepath.Join(t.TempDir(), "Config.xlsx")
	require.NoError(t, book.SaveAs(path))
	rules, err := retry.ReadSheets(path)
	require.NoError(t, err)
	assert.True(t, rules.Decide(retry.Failure{Bot: "invoices", Step: "validate", Code: "OVER_LIMIT", Business: true}, 0, retry.Policy{}, time.Now()).Retry)
}

func TestAddAnItem(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "", invoice("INV-1", "Litware", "1"))
	c := s.user("dan", "dispatcher")
	assert.Equal(t, []string{"Vendor", "Amount", "Due", "Cost centre", ""}, found(c.page("/queues/1/add"), `name="value_name" value="([^"]*)"`))
	c.must("/queues/1/add", formOf("work", 1, "was", "", "reference", "NOTE", "shape", "text", "text", "two\nlines", "priority", "High", "tags", "a, b", "deadline", "2030-01-02T03:04"))
	assert.Equal(t, item.Draft{
		Reference: "NOTE", Priority: item.High, Tags: []string{"a", "b"}, Deadline: time.UnixMilli(time.Date(2030, 1, 2, 3, 4, 0, 0, time.Local).UnixMilli()),
		Data: value.Data{{Name: "Text", Value: value.TextValue("two\nlines")}},
	}, s.latest("NOTE").Draft())
}

func (c client) upload(name string, content []byte) reply {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	part, err := w.CreateFormFile("file", name)
	require.NoError(c, err)
	_, _ = part.Write(content)
	require.NoError(c, w.Close())
	return c.send("POST", "/queues/1/upload", w.FormDataContentType(), &body)
}

func TestUpload(t *testing.T) {
	const path = "/queues/1/upload"
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "", invoice("A", "Litware", "1"))
	c, other := s.user("dan", "dispatcher"), s.user("dora", "dispatcher")
	total := func() int {
		counts, err := query.Counts(s.ctx, s.store, 1)
		require.NoError(t, err)
		return counts[item.New]
	}
	assert.Contains(t, c.upload("scan.pdf", []byte("x")).text, "save it as .xlsx or .csv")
	assert.Contains(t, c.upload("big.csv", make([]byte, maxUpload+maxLogin)).text, "larger than 32 MB")
	damaged := c.upload("damaged.xlsx", []byte("PK\x03\x04 and no more"))
	assert.Equal(t, http.StatusUnprocessableEntity, damaged.Code)
	assert.NotContains(t, damaged.text, "reframe-upload", "the server's own paths stay out")

	page := c.upload("list.csv", []byte("No;Urgency\nA;Low\nB;soon\nC;high\n")).text
	form := formOf("token", hidden(page, "token"), "seen", hidden(page, "seen"), "add", 1, "key", "No", "priority_column", "Urgency")
	assert.Contains(t, other.post(path, form).text, "already used, or is too old")
	page = c.post(path, form).text
	assert.Contains(t, page, "list.csv, cell B3")
	assert.Equal(t, []string{"⚠ soon"}, found(page, `<td class="bad">([^<]*)`))

	form.Del("priority_column")
	page = c.post(path, form).text
	assert.Contains(t, page, "One more look")
	assert.Equal(t, 1, total())
	form.Set("seen", hidden(page, "seen"))
	c.must(path, form)
	assert.Equal(t, 3, total(), "A was there already")
	assert.Contains(t, c.post(path, form).text, "already used")
}

func TestUploadWarnsOfRowsThatWereWorkedFromASheet(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "Finance")
	s.runSheet("march", invoice("A", "Litware", "1"))
	preview := func(c client) string {
		page := c.upload("list.csv", []byte("No;Amount\nA;1\nB;2\n")).text
		return c.post("/queues/1/upload", formOf("token", hidden(page, "token"), "key", "No")).text
	}
	assert.Regexp(t, "already run for 1 of these items.*march", preview(s.user("dan", "dispatcher")))
	assert.NotContains(t, preview(s.user("fay", "dispatcher", "Finance")), "march", "batches are beyond this user's folder")
}

func TestRulesAndQueuesAreRenamedAndDeleted(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.busy()
	c := s.user("olive", "operator")
	assert.Contains(t, c.post("/rules/policy?key=office+hours/1", formOf("version", 1, "delete", 1)).text, "is in use by the rule for ERP_TIMEOUT")
	assert.Contains(t, c.post("/rules/policy?key=office+hours/1", formOf("version", 1, "name", "P", "hours", "late")).text, "are not understood")
	c.must("/rules/policy?key=office+hours/1", formOf("version", 1, "name", "Slow", "policy_active", 1, "max_retries", 2, "retry_after", "1.5", "retry_after_unit", "hours"))
	rules, _, err := s.store.Rules(s.ctx)
	require.NoError(t, err)
	assert.Equal(t, "Slow", rules.Rules[0].Policy)
	assert.Equal(t, 90*time.Minute, rules.Policies[0].RetryAfter)
	c.must("/rules/rule?key=//erp_timeout/1", formOf("version", 2, "delete", 1))
	assert.Contains(t, c.page("/rules"), "No rules yet")

	assert.Contains(t, c.post("/queues/1/delete", formOf("name", "Invoice", "force", 1)).text, "type its name")
	assert.Contains(t, c.post("/queues/1/delete", formOf("name", "Invoices")).text, "would lose them")
	c.must("/queues/1/delete", formOf("name", "Invoices", "force", 1))
	assert.Equal(t, http.StatusNotFound, c.get("/queues/1").Code)
}

func TestAssetsUsersAndKeys(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	t.Setenv("REFRAME_SECRET_KEY", strings.Repeat("A", 43)+"=")
	s.busy()
	c := s.user("admin", "admin")
	c.must("/assets/edit", formOf("name", "Erp", "type", "credential", "value", "robot1", "password", "hunter2hunter2"))
	assert.Contains(t, c.post("/assets/edit", formOf("name", "erp", "type", "text")).text, "already an asset")
	c.must("/assets/edit?name=Erp", formOf("version", 1, "value", "robot2"))
	c.must("/assets/edit?name=ApiToken", formOf("version", 1, "description", "kept"))
	for name, want := range map[string]any{"Erp": config.Credential{Username: "robot2", Password: "hunter2hunter2"}, "ApiToken": "s3cr3t-value"} {
		got, err := assets.Fetch(s.ctx, s.store, config.Asset{Asset: name})
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.NotRegexp(t, "hunter2|s3cr3t", c.page("/assets")+c.page("/assets/edit?name="+name))
	}
	assert.NotContains(t, s.user("olive", "operator").page("/assets"), "robot2")
	c.must("/assets/edit?name=Erp", formOf("version", 2, "delete", 1))
	assert.NotContains(t, c.page("/assets"), "robot2")

	c.must("/users/role", url.Values{"name": {"auditor"}, "right": {"items.read", "assets.read"}})
	c.must("/users/edit", formOf("name", "ada", "role", "auditor", "password", password, "folders", "Finance\nHR"))
	secret := found(c.post("/users/keys", formOf("user", "ada", "days", 1)).text, `id="secret">([^<]*)`)[0]
	p, err := s.guard.Bearer(s.ctx, secret)
	require.NoError(t, err)
	assert.Equal(t, []any{[]accounts.Right{accounts.ReadItems, accounts.ReadAssets}, []string{"Finance", "HR"}}, []any{p.Rights, p.Folders})
	assert.NotRegexp(t, secret+`|\$2a\$`, c.page("/users"))
	c.must("/users/keys", formOf("revoke", p.KeyID))
	_, err = s.guard.Bearer(s.ctx, secret)
	assert.Error(t, err)
	c.must("/users/edit?name=ada", formOf("version", 1, "delete", 1))
	c.must("/users/role?name=auditor", formOf("version", 1, "delete", 1))
	assert.Contains(t, c.post("/users/edit?name=admin", formOf("version", 1, "role", "viewer")).text, "would leave no admin")
}

func TestOverviewTellsOfAJobThatBrokeOff(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	q, c := s.queue("Invoices", ""), s.user("vera", "viewer")
	job, err := s.store.StartJob(s.ctx, store.Job{QueueID: q.ID, Bot: "invoices"})
	require.NoError(t, err)
	require.NoError(t, s.store.EndJob(s.ctx, job.ID, "Stopped", "init_failed", "the ERP refused the login"))
	assert.Contains(t, c.page("/"), "Init failed to open its applications. The ERP refused the login.")
	s.run(q.Name)
	assert.NotContains(t, c.page("/"), "broke off")
}
