package sqldb

import "strings"

// Where builds a WHERE clause, whose values are all arguments. The zero value has no condition.
type Where struct {
	Parts []string
	Args  []any
}

// Add adds a condition.
func (w *Where) Add(condition string, args ...any) {
	w.Parts, w.Args = append(w.Parts, condition), append(w.Args, args...)
}

// AddIf adds a condition if ok.
func (w *Where) AddIf(ok bool, condition string, args ...any) {
	if ok {
		w.Add(condition, args...)
	}
}

// AddTags asks for items that have all of tags, in any letter case.
func (w *Where) AddTags(tags []string) {
	for _, tag := range tags {
		w.Add(`lower(tags) LIKE lower(?) ESCAPE '!'`, "%,"+EscapeLike(strings.TrimSpace(tag))+",%")
	}
}

func (w *Where) String() string {
	if len(w.Parts) == 0 {
		return ""
	}
	return "WHERE " + strings.Join(w.Parts, " AND ")
}

// EscapeLike makes text stand for itself in a LIKE pattern that has ! as its escape.
var EscapeLike = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace
