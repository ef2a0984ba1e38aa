package transfer

import (
	"iter"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// Count is how many drafts the input has.
func (in *Input) Count() int { return len(in.references) }

// Draft returns one of them. A row's is made anew each time, since a large sheet's would not all fit in memory.
func (in *Input) Draft(i int) item.Draft {
	d := in.draftAt(i)
	d.Data = value.Without(d.Data, in.outputs)
	return d
}

// keep makes these the input's drafts.
func (in *Input) keep(drafts []item.Draft) {
	in.references, in.keys = make([]string, len(drafts)), nil
	for i, d := range drafts {
		in.references[i] = d.Reference
	}
	in.draftAt = func(i int) item.Draft { return drafts[i] }
}

// additions are the drafts that are about to be added.
type additions struct {
	in *Input
	// origins are their positions among the input's drafts.
	origins []int
	// files are their attachments, by position in origins.
	files map[int][]item.File
}

func (a additions) draft(n int) item.Draft {
	d := a.in.Draft(a.origins[n])
	if files := a.files[n]; files != nil {
		d.Files = files
	}
	return d
}

func (a additions) series() store.Series { return store.Series{Count: len(a.origins), At: a.draft} }

func (a additions) references() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, i := range a.origins {
			if !yield(a.in.references[i]) {
				return
			}
		}
	}
}
