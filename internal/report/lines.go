package report

import (
	"container/heap"
	"iter"

	"github.com/reframe/reframe/internal/value"
)

// lines yields a row for each line of each item, all with the item's outcome. The lines of a sheet come
// in its order, even where other items stand between them.
func (r Results) lines() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var waiting rowHeap
		// flush yields the lines that stand before a row's number, or for 0 all of them.
		flush := func(before int) bool {
			for len(waiting) > 0 && (before == 0 || waiting[0].Number < before) {
				if !yield(heap.Pop(&waiting).(Row), nil) {
					return false
				}
			}
			return true
		}
		for row, err := range r.rows() {
			if err != nil {
				yield(row, err)
				return
			}
			if !flush(row.Number) {
				return
			}
			for i, line := range value.Lines(row.Data) {
				each := row
				each.Data, each.furtherLine = line.Data, i > 0
				if i > 0 && row.Number != 0 && line.Row != 0 {
					each.Number = line.Row
					heap.Push(&waiting, each)
				} else if !yield(each, nil) {
					return
				}
			}
		}
		flush(0)
	}
}

// rowHeap keeps the row with the lowest Number first.
type rowHeap []Row

func (h rowHeap) Len() int           { return len(h) }
func (h rowHeap) Less(i, j int) bool { return h[i].Number < h[j].Number }
func (h rowHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *rowHeap) Push(row any)      { *h = append(*h, row.(Row)) }

func (h *rowHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
