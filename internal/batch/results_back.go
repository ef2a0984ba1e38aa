package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/value"
)

// writeBack reads the input again and matches by identity, so what was typed meanwhile is kept.
// It returns the references of the rows that it left as they were.
func (o Results) writeBack(ctx context.Context) ([]string, error) {
	s, err := o.readAgain(ctx)
	if err != nil {
		return nil, err
	}
	now, err := s.Describe(false)
	if err != nil {
		return nil, err
	}
	matches, err := o.match(ctx, s)
	if err != nil {
		return nil, err
	}
	r := o.report(ctx, nil)
	r.Columns = now.Columns
	var kept []string
	var page []*report.Row
	// Nothing may use s after this call, which lets go of the rows before it reads the new file.
	err = report.WriteBack(s.Table, r, func(i int) (row *report.Row, err error) {
		if i%resultsPage == 0 {
			page, err = o.resultsFrom(ctx, s, matches, i)
			if err != nil {
				return nil, err
			}
		}
		row = page[i%resultsPage]
		// A row with no identity holds nothing but old results, which would pass to whatever is typed there.
		if row == nil && s.mark(i) != "" && s.Ident(i) != "" {
			row, kept = &report.Row{Keep: true}, append(kept, s.Row(i).Reference)
		}
		return row, nil
	})
	if err != nil {
		return nil, err
	}
	return kept, nil
}

func (o Results) readAgain(ctx context.Context) (*Sheet, error) {
	was := o.Queue.Sheet
	if was.File == "" {
		return nil, errors.New("--write-back needs a batch that came from a file")
	}
	if _, err := os.Stat(was.File); err != nil {
		return nil, fmt.Errorf("the results were not written back: %w", err)
	}
	reading := ReadOptions(o.Settings, nil)
	reading.Sheet, reading.Expect = was.Name, was.Columns
	s, err := ReadSheet(was.File, reading, was.Key)
	if err != nil {
		return nil, fmt.Errorf("the results were not written back: %w", err)
	}
	bot, err := o.Store.Bot(ctx, o.Queue.Bot)
	if err != nil {
		return nil, err
	}
	s.Identify(bot.Outputs, was.Columns)
	return s, s.KeepWorked(ctx, o.Store, o.Queue.ID)
}

// rowMatch pairs a stored item with the row that has its identity.
type rowMatch struct {
	first int32 // the position in Rows of its first line
	order int32 // its place in the results file
	id    int64
}

// match pairs the batch's items with the rows of s, sorted by row. A row may have two: one is stored under a
// former reading of its values.
func (o Results) match(ctx context.Context, s *Sheet) ([]rowMatch, error) {
	former := map[string]int{} // for a batch that no job has loaded since the first release
	for i, ident := range s.formerIdents() {
		former[ident] = i
	}
	byIdent := make([]int32, len(s.Rows)) // a tenth of the memory of a map
	for i := range byIdent {
		byIdent[i] = int32(i)
	}
	compare := func(i int32, ident string) int { return strings.Compare(s.Ident(int(i)), ident) }
	slices.SortFunc(byIdent, func(a, b int32) int { return compare(a, s.Ident(int(b))) })

	matches := make([]rowMatch, 0, len(s.Rows))
	err := query.EachRowIdentity(ctx, o.Store, o.Queue.ID, func(stored query.RowIdentity) {
		i, found := former[stored.Ident]
		if at, ok := slices.BinarySearchFunc(byIdent, stored.Ident, compare); ok {
			i, found = int(byIdent[at]), true
		}
		if found {
			order := int32(cmp.Or(stored.Row, math.MaxInt32))
			matches = append(matches, rowMatch{int32(s.linesWith(i)[0]), order, stored.ID})
		}
	})
	slices.SortFunc(matches, func(a, b rowMatch) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.order, b.order), cmp.Compare(a.id, b.id))
	})
	return matches, err
}

// resultsPage is how many rows' results a write-back holds at a time.
const resultsPage = 500

// resultsFrom gives a page of the rows of s their results, or nil where the store has none that may be written there.
func (o Results) resultsFrom(ctx context.Context, s *Sheet, matches []rowMatch, from int) ([]*report.Row, error) {
	page := make([]*report.Row, min(resultsPage, len(s.Rows)-from))
	var ids []int64
	lines := map[int64][]int{} // those on this page
	for i := from; i < from+len(page); i++ {
		first := int32(s.linesWith(i)[0])
		at := sort.Search(len(matches), func(m int) bool { return matches[m].first >= first })
		for ; at < len(matches) && matches[at].first == first; at++ {
			id := matches[at].id
			if lines[id] == nil {
				ids = append(ids, id)
			}
			lines[id] = append(lines[id], i)
		}
	}
	for each, err := range transfer.Report(ctx, o.Store, query.ChosenRows(ctx, o.Store, ids)) {
		if err != nil {
			return nil, err
		}
		it, row := each.Item, each.Row
		first := s.linesWith(lines[it.ID][0])[0]
		if row.Status != string(item.Pending) && !value.Same(row.Data, s.Row(first).Data) {
			const edited = "This result is for the row as it was before it was last edited. "
			row.Message = strings.TrimSpace(edited + row.Message)
		}
		row.Data, row.Attempts = nil, nil
		for _, line := range lines[it.ID] {
			if it.Message == store.PurgedMessage && it.NewData == nil && s.mark(line) == it.Verdict().Status {
				page[line-from] = &report.Row{Keep: true} // the sheet has the outputs, which the store has not
				continue
			}
			allowed, err := o.mayReplace(ctx, s.mark(line), it)
			if err != nil {
				return nil, err
			}
			if allowed {
				page[line-from] = &row
			}
		}
	}
	return page, nil
}
