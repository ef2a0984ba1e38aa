package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/zone"
)

const (
	// uploadLife is how long a file is kept between its preview and its adding, and maxKept how many bytes of them.
	uploadLife = time.Hour
	maxKept    = 4 * maxUpload
	// previewRows is how many rows a preview shows, besides those with a problem.
	previewRows = 10
)

var sheetTypes = []string{".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".txt"}

// upload is a file that waits for its owner to accept its preview.
type upload struct {
	Token, Name string
	user, queue int64
	content     []byte
	password    string // of an encrypted workbook, kept here so that no page holds it
	at          time.Time
}

type uploads struct {
	mu   sync.Mutex
	kept []*upload
	// reading lets one file be read at a time, since a sheet takes far more memory than its file.
	reading sync.Mutex
}

// keep drops the oldest files to make room.
func (s *uploads) keep(u *upload) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = append(s.kept, u)
	size := 0
	for i, each := range slices.Backward(s.kept) {
		size += cap(each.content)
		if size > maxKept || time.Since(each.at) > uploadLife {
			s.kept = slices.Delete(s.kept, 0, i+1)
			break
		}
	}
}

// take removes a file, so that a form that is sent twice adds its rows once.
func (s *uploads) take(token string, user, queue int64) *upload {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, u := range s.kept {
		if u.Token == token && u.user == user && u.queue == queue && time.Since(u.at) <= uploadLife {
			s.kept = slices.Delete(s.kept, i, i+1)
			return u
		}
	}
	return nil
}

func (r *request) upload(q *store.Queue) error {
	var u *upload
	var err error
	switch {
	case r.posted() && r.Form.Has("token"):
		u = r.uploads.take(r.Form.Get("token"), r.Me.ID, q.ID)
		if u == nil {
			err = invalid("this preview was already used, or is too old. Look whether the queue has its items, and if not upload the file again")
		}
	case r.posted():
		u, err = r.receiveUpload(q)
	}
	if err != nil && !r.showRefusal(err) {
		return err
	}
	if u == nil {
		return r.render("upload", "Upload a sheet to "+q.Name, vars{"Queue": q, "Types": strings.Join(sheetTypes, ","), "Limit": maxUpload >> 20})
	}
	p, err := r.readUpload(u)
	if err != nil {
		return err
	}
	var known transfer.Skipped
	if p.Input != nil {
		shown := len(p.Input.Warnings)
		if known, err = p.Input.Compare(r.ctx, r.store, q.ID); err != nil {
			return err
		}
		p.Warnings = slices.Concat(p.Warnings, p.Input.Warnings[shown:], known.Notes(20))
		if p.Known, err = p.Input.CountKnown(r.ctx, r.store, q.ID); err != nil {
			return err
		}
		p.New = len(p.Input.Drafts) - p.Known
	}
	if p.Input != nil && r.ticked("update") {
		planned, err := p.Input.PlanUpdates(r.ctx, r.store, q.ID)
		if err != nil {
			return err
		}
		p.Updates = planned.Notes(20)
	}
	if r.ticked("add") && p.Input != nil && r.Form.Get("seen") == p.Seen {
		added, skipped, err := p.Input.Add(r.ctx, r.store, r.Me.Name, q.ID)
		r.counts.invalidate()
		if !r.showRefusal(err) {
			note := ""
			if skipped > 0 {
				note = " Skipped " + wording.Count(skipped, "row", "rows") + " whose reference the queue already has."
			}
			note += table.PassedOverNote(p.PassedOver)
			for _, text := range append(p.Input.Updates.Notes(3), known.Notes(3)...) {
				note += " " + text
			}
			return r.redirectWithNotice(err, queuePath(q), "Added %s from %s.%s", wording.Count(added, "item", "items"), u.Name, note)
		}
		p.Problems, r.Problem = strings.Split(r.Problem, "\n"), ""
	} else if r.ticked("add") && p.Input != nil {
		r.Problem = "Nothing is added yet, because the choices changed. Check this new preview, then add the items."
	}
	r.uploads.keep(u)
	return r.render("preview", "Check "+u.Name, vars{"Queue": q, "Upload": u, "Preview": p})
}

func (r *request) receiveUpload(q *store.Queue) (*upload, error) {
	tooLarge := invalid("this file is larger than %d MB. Split it, or add it with the command: reframe queue add", maxUpload>>20)
	if r.req.ContentLength > maxUpload+maxLogin {
		return nil, tooLarge
	}
	parts, err := r.req.MultipartReader()
	if err != nil {
		return nil, errBadForm
	}
	part, err := parts.NextPart()
	if err != nil || part.FileName() == "" {
		return nil, invalid("choose a file first")
	}
	u := &upload{Token: rand.Text(), Name: oneLine(part.FileName()), user: r.Me.ID, queue: q.ID, at: time.Now()}
	if !slices.Contains(sheetTypes, strings.ToLower(filepath.Ext(u.Name))) {
		return nil, invalid("%q is not a sheet that can be read; save it as .xlsx or .csv", u.Name)
	}
	if u.content, err = io.ReadAll(part); isTooLarge(err) {
		return nil, tooLarge
	} else if err != nil {
		return nil, errBadForm
	}
	return u, nil
}

// sheetPreview is what an upload would add, or why it cannot.
type sheetPreview struct {
	// Input is nil if there are problems.
	Input              *transfer.Input
	Problems, Warnings []string
	// Updates says what would become of the items that the queue already has.
	Updates []string
	// New counts the items that would be added, and Known those whose reference the queue has, or has purged.
	New, Known int
	// Seen encodes the choices that this preview shows, so that rows are added only as previewed.
	Seen                    string
	Sheets, Ranges, Choices []option
	// PassedOver counts the rows that are no transactions.
	PassedOver int
	Columns    []string
	Rows       []previewRow
	Count      int
}

type previewRow struct {
	Number int
	Cells  []previewCell
}

type previewCell struct {
	Text string
	Bad  bool
}

// readingOptions are the form's settings for reading a sheet, but for the password.
func (r *request) readingOptions(key string) (table.Options, error) {
	how := table.Options{
		Sheet: r.Form.Get("sheet"), Table: r.text("table"), Delimiter: r.text("delimiter"), Encoding: r.text("encoding"),
		HiddenRows: r.text("hidden"), TotalsRows: r.text("totals"), StruckRows: r.text("struck"),
		DateOrder: r.text("date_order"), DecimalMark: r.text("decimal"), Key: key, GroupRows: r.ticked("group"),
		SkipColumn: r.text("skip_column"), SkipValues: r.text("skip_values"),
	}
	var err error
	how.HeaderRow, err = strconv.Atoi(cmp.Or(r.text("header_row"), "0"))
	if err != nil {
		return how, errors.New("the header row must be a row's number, or empty")
	}
	return how, nil
}

func (r *request) readUpload(u *upload) (*sheetPreview, error) {
	what := transfer.Options{
		Key: strings.Trim(r.text("key")+","+r.text("key2"), ","), Defaults: item.Draft{Tags: split(r.text("tags"), ",")},
		PriorityColumn: r.text("priority_column"), DeadlineColumn: r.text("deadline_column"), PostponeColumn: r.text("postpone_column"),
		Update: r.ticked("update"),
	}
	mayUpdate := r.Can(accounts.UpdateItems) && (r.text("skip_column") == "" || r.Can(accounts.DeleteItems))
	if what.Update && !mayUpdate {
		return nil, errForbidden
	}
	how, howErr := r.readingOptions(what.Key)
	p := &sheetPreview{Seen: fmt.Sprintf("%q", []any{fmt.Sprint(how, what.Update), what.Key, what.PriorityColumn, what.DeadlineColumn, what.PostponeColumn, r.text("time_zone")}), Choices: options("", "None")}
	u.password = cmp.Or(r.Form.Get("password"), u.password)
	how.Password = u.password // after Seen, which the page shows
	var zoneErr error
	what.Zone, zoneErr = zone.Parse(r.text("time_zone"))

	r.uploads.reading.Lock()
	defer r.uploads.reading.Unlock()
	dir, err := os.MkdirTemp("", "reframe-upload")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, u.Token+filepath.Ext(u.Name))
	if err := os.WriteFile(path, u.content, 0o600); err != nil {
		return nil, err
	}
	ownName := strings.NewReplacer(path, u.Name, filepath.Base(path), u.Name)

	var t *table.Table
	book, problem := table.OpenWith(path, how)
	problem = cmp.Or(howErr, problem)
	if problem == nil {
		if names := book.Sheets(); len(names) > 1 {
			p.Sheets = append(options("", "The first with a table"), optionsOf(names)...)
		}
		if names := book.Ranges(); names != nil {
			p.Ranges = append(options("", "The whole sheet"), optionsOf(names)...)
		}
		t, problem = book.Table(how)
	}
	if problem == nil {
		t.File = u.Name
		p.Input, problem = transfer.FromTable(t, what)
		problem = errors.Join(zoneErr, problem)
		if problem == nil && len(t.Rows) == 0 {
			problem = errors.New("This sheet has a header and no rows.") //nolint:staticcheck // it is shown as it stands
		}
	}
	if problem == nil && r.Me.Reaches("") { // which is where batches are
		if err := p.Input.WarnOfRepeats(r.ctx, r.store); err != nil {
			return nil, err
		}
	}
	if p.Input != nil {
		for _, w := range p.Input.Warnings {
			p.Warnings = append(p.Warnings, ownName.Replace(w))
		}
	}
	if problem != nil {
		p.Input, p.Problems, r.status = nil, strings.Split(ownName.Replace(problem.Error()), "\n"), http.StatusUnprocessableEntity
	}
	if t != nil {
		p.addRows(t, split(strings.Join([]string{what.Key, what.PriorityColumn, what.DeadlineColumn, what.PostponeColumn}, ","), ","))
	}
	return p, nil
}

// addRows takes the first rows, and some with a spoilt cell or with a problem in a column that was chosen.
func (p *sheetPreview) addRows(t *table.Table, chosen []string) {
	const maxBad = 20
	p.Columns, p.Count, p.PassedOver = t.Columns, len(t.Rows), len(t.PassedOver)
	p.Choices = append(p.Choices, optionsOf(t.Columns)...)
	named := func(i int, column string) bool {
		if p.Problems == nil || !slices.Contains(chosen, column) {
			return false
		}
		cell := t.Origin(i).Cell(column) + ":"
		return slices.ContainsFunc(p.Problems, func(line string) bool { return strings.HasPrefix(line, cell) })
	}
	spoiltCells := 0
	for i, row := range t.Rows {
		cells, bad := make([]previewCell, len(row.Values)), false
		for c, v := range row.Values {
			spoilt := value.Spoilt(v) != nil
			if spoilt {
				spoiltCells++
			}
			cells[c] = previewCell{displayText(v), spoilt && spoiltCells <= maxBad || named(i, t.Columns[c])}
			bad = bad || cells[c].Bad
		}
		if i < previewRows || bad {
			p.Rows = append(p.Rows, previewRow{row.Number, cells})
		}
	}
}
