package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/wording"
)

// RepeatError refuses a batch whose keys a Once step has already seen elsewhere.
type RepeatError struct {
	// Batch is where. It is empty when that was a queue, or only the sheet's own result column says so.
	Batch string
	// Marked is true when only that column says so.
	Marked bool
	// Running is true when that batch has not reached the keys yet, but is being worked.
	Running bool
	Rows    SomeRows
}

// SomeRows counts rows, and keeps the references of the first few.
type SomeRows struct {
	Count    int
	Examples []string
}

func (r *SomeRows) add(reference string) {
	r.Count++
	if len(r.Examples) < 3 {
		r.Examples = append(r.Examples, reference)
	}
}

func (r SomeRows) String() string {
	return fmt.Sprintf("%d of these rows (such as %s)", r.Count, strings.Join(r.Examples, ", "))
}

// Unwrap makes it a refusal.
func (e *RepeatError) Unwrap() error { return &refusal.Error{Kind: refusal.ErrState} }

func (e *RepeatError) Error() string {
	switch {
	case e.Marked:
		return fmt.Sprintf("the column Bot Status says that %s were already worked, but this store has no record of them", e.Rows)
	case e.Running:
		return fmt.Sprintf("%s are being worked right now in the batch %q", e.Rows, e.Batch)
	case e.Batch == "":
		return fmt.Sprintf("a step that must not repeat has already run for %s in a queue", e.Rows)
	}
	return fmt.Sprintf("a step that must not repeat has already run for %s in the batch %q", e.Rows, e.Batch)
}

// survey is what the ledger says of a batch's unfinished rows when it is loaded. It tells the person
// early, and ends the rows that are done already. What may run is decided when each row is taken.
type survey struct {
	// refused are rows that need a person's word first, and repeated those that go ahead with a warning.
	refused     *RepeatError
	repeated    SomeRows
	repeatedIn  *ledger.Earlier
	doneAlready int
	// unknown are rows whose Bot Status says that they were worked, of which the store has no record.
	unknown SomeRows
	// otherBots are the rows for which another bot ran a Once step, by that bot and step.
	otherBots map[[2]string]*SomeRows
	// matched is true when any row has an entry, and followed when the rows have columns that keyed any.
	matched, followed bool
	columns           string
}

// surveyRows looks up every unfinished row. marks holds the rows' own Bot Status, by identity.
func (b *Batch) surveyRows(t *store.Tx, marks map[string]framework.Status) error {
	b.survey = survey{otherBots: map[[2]string]*SomeRows{}}
	usedColumns, err := t.LedgerColumns(b.queue.Bot)
	if err != nil || b.queue.Sheet.Key == "" || len(usedColumns) == 0 && len(marks) == 0 && !b.DefaultName {
		return err
	}
	ids, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM items WHERE queue_id = ? AND status IN ('New', 'Failed')
		AND sheet_row > 0 AND resolution = '' AND NOT once ORDER BY sheet_row`, b.queue.ID)
	if err != nil {
		return err
	}
	policy := b.Source.Policy()
	for chunk := range slices.Chunk(ids, 400) {
		rows, err := t.ItemsWhere(`id ` + sqldb.In(chunk) + ` ORDER BY sheet_row`)
		if err != nil {
			return err
		}
		histories, err := policy.LookUp(t, rows...)
		if err != nil {
			return err
		}
		for _, h := range histories {
			b.survey.columns = h.Key.Columns
			b.survey.followed = b.survey.followed || slices.ContainsFunc(usedColumns, func(c string) bool { return h.Item.KeyHashesUnder(c) != nil })
			if err := b.surveyRow(t, policy, h, marks[h.Item.Ident]); err != nil {
				return err
			}
		}
	}
	return b.checkKeyColumns(usedColumns)
}

func (b *Batch) surveyRow(t *store.Tx, policy ledger.Policy, h ledger.History, mark framework.Status) error {
	s, it := &b.survey, h.Item
	s.matched = s.matched || len(h.Earlier) > 0
	askedFor := it.Repeat && (!b.Restart || b.Confirmed)
	recorded := slices.ContainsFunc(h.Earlier, func(e ledger.Earlier) bool { return e.Started() || e.Item.IsDone() })
	if mark != "" && !recorded && !askedFor && (mark == framework.Successful || it.OnceJob == 0) {
		s.unknown.add(it.Reference)
	}
	if it.Status != item.New || askedFor {
		return nil
	}
	for _, e := range h.OtherBots {
		for _, c := range e.Item.Checkpoints {
			by := [2]string{e.Bot, c.Step}
			s.otherBots[by] = cmp.Or(s.otherBots[by], &SomeRows{})
			s.otherBots[by].add(it.Reference)
		}
	}
	if i := slices.IndexFunc(h.Earlier, func(e ledger.Earlier) bool { return b.needsWord(policy, it, e) }); i >= 0 {
		name := ""
		if q := h.Earlier[i].Queue; q != nil && q.IsBatch() {
			name = q.Name
		}
		s.refused = cmp.Or(s.refused, &RepeatError{Batch: name})
		if s.refused.Batch == name {
			s.refused.Rows.add(it.Reference)
		}
		return nil
	}
	d := policy.Decide(h, func(other *item.Item) bool { return other.Token != 0 })
	if d.Repeats != nil {
		s.repeated.add(it.Reference)
		s.repeatedIn = cmp.Or(s.repeatedIn, d.Repeats)
	}
	// A row with unfinished namesakes is left until it is taken, when they can be locked and closed.
	if d.Verdict != ledger.DoneAlready || slices.ContainsFunc(h.Earlier, func(e ledger.Earlier) bool { return !e.Item.IsDone() }) {
		return nil
	}
	s.doneAlready++
	_, err := d.Finish(t, it, b.Source.JobID())
	return err
}

// needsWord says whether an earlier Once step keeps the batch from starting until a person has chosen:
// at a restart, and where neither OncePer nor a batch's name says what a key in another file means.
func (b *Batch) needsWord(policy ledger.Policy, it *item.Item, e ledger.Earlier) bool {
	switch {
	case !e.Started():
		return false
	case b.Restart:
		return policy.OncePer != ledger.PerBatch || e.Queue != nil && strings.EqualFold(e.Queue.Name, b.queue.Name)
	}
	return policy.OncePer == "" && !b.Named && !it.MayRepeat && e.Item.IsRow() && e.Match != ledger.NearTwin
}

// checkKeyColumns refuses a file whose rows could not be recognised: it lacks the columns that the
// bot's work was keyed by, and none of its keys is known, as some would be under a renamed header.
func (b *Batch) checkKeyColumns(usedColumns []string) error {
	s, sheet := b.survey, b.queue.Sheet
	used := slices.DeleteFunc(slices.Clone(usedColumns), func(c string) bool { return c == "" })
	oncePer := b.Source.Policy().OncePer
	if len(used) == 0 || s.columns == "" || s.matched || s.followed || sheet.File == "" || b.NewKey || b.Confirmed || oncePer == ledger.PerBatch {
		return nil
	}
	text := fmt.Sprintf("this file is keyed by %q and lacks %q, by which the bot's earlier work is known, so rows that were done would not be recognised",
		table.KeyHeaders(sheet.Key, sheet.Columns), strings.ReplaceAll(used[0], " ", ","))
	if oncePer == "" {
		b.warn(wording.Capitalize(text) + ". Set OncePer to key to have such a file refused, or to batch if rows are new work each time.")
		return nil
	}
	return refusal.New(refusal.ErrInvalid, "%s. Put that column back in the file. If it has only been renamed, or none of these rows was done before, "+
		"run this once with --new-key", text)
}

// checkSurvey refuses a load for what the survey found, or else tells the person.
func (b *Batch) checkSurvey(t *store.Tx) error {
	s := b.survey
	switch {
	case s.refused != nil:
		return s.refused
	case s.unknown.Count > 0 && (b.Restart || b.Source.Policy().OncePer == ledger.PerKey):
		return &RepeatError{Marked: true, Rows: s.unknown}
	}
	if err := b.checkRunning(t); err != nil {
		return err
	}
	if s.repeated.Count > 0 {
		b.warn(ledger.RepeatWarning(s.repeated.Count, s.repeated.Examples, s.repeatedIn))
	}
	if s.doneAlready > 0 && b.Source.Notify != nil {
		b.Source.Notify(ledger.Notice{Text: wording.Count(s.doneAlready, "row was", "rows were") + " done already in another batch or queue."})
	}
	return nil
}

func (b *Batch) warn(text string) {
	if b.Source.Notify != nil {
		b.Source.Notify(ledger.Notice{Text: text, Warning: true})
	}
}

// checkOnceBot refuses a bot with Once steps for what the survey found.
func (b *Batch) checkOnceBot(t *store.Tx, bot store.Bot) error {
	if s := b.survey; s.unknown.Count > 0 {
		return &RepeatError{Marked: true, Rows: s.unknown}
	}
	for _, by := range slices.SortedFunc(maps.Keys(b.survey.otherBots), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if b.DefaultName && slices.ContainsFunc(bot.Steps, func(s store.StepInfo) bool { return s.Once && s.Name == by[1] }) {
			return refusal.New(refusal.ErrState, "the bot %q has already run the step %q for %s, and this run has no name of its own, so nothing was done.\n"+
				"  If this is that bot, say so:  --name %s  (or BotName in Config)\n  If it is another, whose work is still to be done, give it its own name",
				by[0], by[1], b.survey.otherBots[by], terminal.Quote(by[0]))
		}
	}
	return b.checkRunning(t)
}

// checkRunning refuses a copy of a file that is being worked, where nothing says what its keys mean.
// The bot must be locked.
func (b *Batch) checkRunning(t *store.Tx) error {
	if b.Source.Policy().OncePer != "" || b.Named || b.Confirmed || b.queue.Sheet.Key == "" {
		return nil
	}
	jobs, err := t.JobsWhere(`state = 'Running' AND bot = ? AND has_once AND queue_id <> ?`, b.queue.Bot, b.queue.ID)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if b.store.Liveness(j).Stopped() {
			continue
		}
		found := &RepeatError{Running: true}
		err := t.Each(`SELECT reference, (SELECT name FROM queues WHERE id = ?) FROM items WHERE queue_id = ? AND status = 'New' AND NOT may_repeat AND NOT once
			AND ident IN (SELECT ident FROM items WHERE queue_id = ? AND status <> 'Deleted') ORDER BY sheet_row`,
			[]any{j.QueueID, b.queue.ID, j.QueueID}, func(r sqldb.Row) error {
				var reference string
				err := r.Scan(&reference, &found.Batch)
				found.Rows.add(reference)
				return err
			})
		if err != nil {
			return err
		}
		if found.Rows.Count > 0 {
			return found
		}
	}
	return nil
}
