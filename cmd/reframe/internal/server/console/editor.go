package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// maxEditedValues keeps a form within the number of fields that the server reads.
const maxEditedValues = 2000

// editor is an item's data in a form: as named values, as a text or as a table. The form carries
// the data that it was drawn from, and whatever was not touched is taken from that, kind and all.
type editor struct {
	// Was is the original data, encoded for a hidden field.
	Was    string
	Shape  string
	Values []valueRow
	Text   string
	Grid   gridForm
	// TooLarge is true for data that has too many values for a form, and is left as it is.
	TooLarge bool

	// Lost names what another shape would drop, while the form asks whether that is meant.
	Lost string

	// Lines has the own values of each of the item's lines, if it has several.
	Lines []value.Data
	// Line is the number, from 1, of the line that the form holds. With 0 it holds the values that they share.
	Line int

	original, whole value.Data
	// wantsRoom is true when the form was sent only to get more room.
	wantsRoom bool
	// mayLose is the shape for which the person has accepted what Lost names.
	mayLose string
}

// valueRow is one named value. Row i of a form stands for field i of the data that it was drawn from.
type valueRow struct {
	Name, Kind, Text, Problem string
	// Reading is what a bot takes Text for, where Text alone does not say.
	Reading string
	// Focus is on the first row that was added.
	Focus bool
}

// Long says whether the value needs more than a line.
func (r valueRow) Long() bool { return len(r.Text) > 120 || strings.Contains(r.Text, "\n") }

var kindOptions = options("text", "Text", "number", "Number", "bool", "Yes or no", "date", "Date", "datetime",
	"Date and time", "time", "Time", "json", "JSON")

// Kinds are the choices for the row.
func (r valueRow) Kinds() []option {
	if r.Kind == value.Error.String() {
		return append(options(r.Kind, "Error cell"), kindOptions...)
	}
	return kindOptions
}

// formKind is the kind that a form shows for v.
func formKind(v value.Value) string { return cmp.Or(v.Kind, value.Text).String() }

func kindName(v value.Value) string {
	kinds := valueRow{Kind: formKind(v)}.Kinds()
	return kinds[slices.IndexFunc(kinds, func(o option) bool { return o.Value == formKind(v) })].Label
}

// editText is v in a control, where a text is as it was written.
func editText(v value.Value) string {
	if v.Kind == value.DateTime {
		return browserText(displayText(v))
	}
	return browserText(strings.ReplaceAll(v.Text, "\u202E", "\uFFFD"))
}

func readingText(v value.Value) string {
	if reading, ok := value.Reading(v); ok {
		return displayText(reading)
	}
	return ""
}

func newEditor(d value.Data) *editor {
	e := &editor{Was: d.Encode(), original: d, Shape: "values", TooLarge: len(d) > maxEditedValues}
	if e.TooLarge {
		return e
	}
	for _, f := range d {
		e.Values = append(e.Values, valueRow{
			Name: oneLine(f.Name), Kind: formKind(f.Value), Text: editText(f.Value), Reading: readingText(f.Value),
		})
	}
	if text, ok := e.soleValue("Text"); ok && text.Kind == value.Text {
		e.Shape, e.Text = "text", browserText(text.Text)
	}
	g := e.oldGrid()
	if g != nil {
		e.Shape = "table"
	}
	e.Grid = newGridForm(g)
	e.Values = append(e.Values, make([]valueRow, max(1, 3-len(d)))...)
	return e
}

// soleValue returns the old data's one value, if that has this name.
func (e *editor) soleValue(name string) (value.Value, bool) {
	if len(e.original) != 1 || e.original[0].Name != name {
		return value.Value{}, false
	}
	return e.original[0].Value, true
}

// oldGrid is the old data as a table, if it is one that a form can hold.
func (e *editor) oldGrid() *grid {
	value, _ := e.soleValue("Table")
	if g := gridOf(value); g != nil && len(g.Rows)*len(g.Columns) <= maxEditedValues {
		return g
	}
	return nil
}

// clear keeps the names and kinds, and drops the values.
func (e *editor) clear() {
	e.Was, e.original, e.Text, e.TooLarge = "", nil, "", false
	if e.Shape != "values" {
		e.Values = make([]valueRow, 3)
	}
	for i := range e.Values {
		e.Values[i].Text, e.Values[i].Reading = "", ""
		if e.Values[i].Kind == value.Error.String() {
			e.Values[i].Kind = ""
		}
	}
	e.Grid.Rows = nil
	e.Grid.addRows(3)
}

// editor returns the one that was posted, or else a new one for d.
func (r *request) editor(d value.Data) *editor {
	e := newEditor(d)
	if r.posted() && r.Form.Has("was") {
		e = postedEditor(r.Form, d)
	}
	return e
}

// itemEditor is editor for the line of an item's data that the address names, or else for what its lines share.
func (r *request) itemEditor(d value.Data) (*editor, error) {
	edited, lines := value.Shared(d), value.LineData(d)
	var line int64
	if text := r.req.URL.Query().Get("line"); text != "" {
		line = parseID(text)
		if line < 1 || line > int64(len(lines)) {
			return nil, errNotFound
		}
		edited = lines[line-1]
	}
	e := r.editor(edited)
	e.whole, e.Lines, e.Line = d, value.OwnValues(d), int(line)
	return e, nil
}

func postedEditor(form url.Values, current value.Data) *editor {
	was, err := value.ParseData(form.Get("was"))
	if err != nil {
		was = current
	}
	e := &editor{Was: was.Encode(), original: was, Shape: form.Get("shape"), Text: browserText(form.Get("text")),
		TooLarge: len(was) > maxEditedValues}
	for i, name := range form["value_name"] {
		row := valueRow{
			Name: oneLine(name), Kind: elementAt(form["value_kind"], i), Text: browserText(elementAt(form["value_text"], i)),
		}
		if v, err := typedValue(elementAt(was, i).Value, row.Kind, row.Text); err == nil {
			row.Reading = readingText(v)
		}
		e.Values = append(e.Values, row)
	}
	e.mayLose = form.Get("may_lose")
	e.Grid = postedGridForm(form)
	e.wantsRoom = form.Has("more")
	switch form.Get("more") {
	case "values":
		e.Values = append(e.Values, valueRow{Focus: true}, valueRow{}, valueRow{})
	case "rows":
		e.Grid.addRows(3)
	case "columns":
		e.Grid.addColumn()
	}
	return e
}

func elementAt[T any](list []T, i int) (entry T) {
	if i < len(list) {
		return list[i]
	}
	return entry
}

// data returns what the form holds, with the item's lines. It marks each value that is wrong.
func (e *editor) data() (value.Data, error) {
	d, err := e.typedData()
	err = cmp.Or(e.checkShape(), err)
	if err != nil {
		return d, err
	}
	if e.Line == 0 {
		return item.WithShared(e.whole, d)
	}
	lines := value.Lines(e.whole)
	lines[e.Line-1].Data = d
	return value.Group(lines), nil
}

// checkShape asks first if the chosen shape would drop what the item holds, or what was typed, in another.
func (e *editor) checkShape() error {
	if e.TooLarge {
		return nil
	}
	drawn := newEditor(e.original)
	var lost []string
	// A sole text or table is among the named values too, and counts only in its own shape.
	for i, row := range e.Values {
		isCopy := drawn.Shape != "values" && row.Text == elementAt(drawn.Values, i).Text
		if e.Shape != "values" && strings.TrimSpace(row.Text) != "" && !isCopy {
			lost = append(lost, cmp.Or(row.Name, "a value with no name"))
		}
	}
	isInValues := e.Shape == "values" && elementAt(e.Values, 0).Text == drawn.Values[0].Text
	if e.Shape != "text" && strings.TrimSpace(e.Text) != "" && (!isInValues || e.Text != drawn.Text) {
		lost = append(lost, "the text")
	}
	if cells := e.Grid.texts(); e.Shape != "table" && cells != nil &&
		(!isInValues || !slices.Equal(cells, drawn.Grid.texts())) {
		lost = append(lost, "the table")
	}
	if lost == nil {
		return nil
	}
	e.Lost = wording.List(lost, 10, ", ")
	if e.mayLose == e.Shape {
		return nil
	}
	return invalid("the data has one form at a time, so saving would drop %s. "+
		"Choose the other form again, or tick the box under Data and save", e.Lost)
}

func (e *editor) typedData() (value.Data, error) {
	switch {
	case e.TooLarge:
		return e.original, nil
	case e.Shape == "text":
		old, _ := e.soleValue("Text")
		v, err := typedValue(old, "text", e.Text)
		return value.Data{{Name: "Text", Value: v}}, err
	case e.Shape == "table":
		v, touched, err := e.Grid.value(e.oldGrid())
		if !touched && e.oldGrid() != nil {
			return e.original, err
		}
		return value.Data{{Name: "Table", Value: v}}, err
	}
	var d value.Data
	var first error
	renamed := map[string]bool{} // by folded name: whether a name typed here has it
	for i := range e.Values {
		row, old := &e.Values[i], elementAt(e.original, i)
		name, typed := old.Name, i >= len(e.original) || row.Name != oneLine(old.Name)
		if typed {
			name = strings.TrimSpace(row.Name)
		}
		if typed && name == "" && strings.TrimSpace(row.Text) == "" {
			continue
		}
		v, err := typedValue(old.Value, row.Kind, row.Text)
		otherTyped, taken := renamed[value.Fold(name)]
		switch {
		case typed && name == "":
			err = invalid("give this value a name, or empty it to remove it")
		case taken && (typed || otherTyped):
			err = invalid("another value has this name")
		}
		if err != nil {
			row.Problem = sentence(err.Error())
			first = cmp.Or(first, invalid("%s: %s", cmp.Or(name, "a value"), err))
		}
		renamed[value.Fold(name)], d = typed, append(d, value.Field{Name: name, Value: v})
	}
	return d, first
}
