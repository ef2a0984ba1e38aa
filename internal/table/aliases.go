package table

import "github.com/reframe/reframe/internal/value"

// Aliases for callers that do not import value yet.
type (
	Data       = value.Data
	Field      = value.Field
	Value      = value.Value
	Kind       = value.Kind
	Origin     = value.Origin
	CellError  = value.CellError
	CellErrors = value.CellErrors
)

// The kinds.
const (
	Empty    = value.Empty
	Text     = value.Text
	Number   = value.Number
	Bool     = value.Bool
	Date     = value.Date
	DateTime = value.DateTime
	Time     = value.Time
	Error    = value.Error
	Nested   = value.Nested
)

// The functions.
var (
	DataOf      = value.DataOf
	ValueOf     = value.ValueOf
	TextValue   = value.TextValue
	ParseData   = value.ParseData
	Fold        = value.Fold
	CellName    = value.CellName
	Columns     = value.Columns
	IsAmbiguous = value.IsAmbiguous
)
