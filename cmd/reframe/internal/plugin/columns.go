package plugin

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

type declaredColumn struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Optional bool   `json:"optional"`
}

var columnTypes = map[string]reflect.Type{
	"":        reflect.TypeFor[string](),
	"text":    reflect.TypeFor[string](),
	"number":  reflect.TypeFor[decimal.Decimal](),
	"integer": reflect.TypeFor[int64](),
	"boolean": reflect.TypeFor[bool](),
	"date":    reflect.TypeFor[time.Time](),
}

// columns is a plugin's counterpart of a Go bot's Row struct. Nil means that it declared none.
type columns struct {
	rowType reflect.Type
	// lineType is nil unless the plugin declared the columns of lines.
	lineType reflect.Type
}

func columnsOf(ofItem, ofLine []declaredColumn) (*columns, error) {
	if len(ofItem)+len(ofLine) == 0 {
		return nil, nil
	}
	fields, err := structFields(ofItem)
	if err != nil {
		return nil, err
	}
	lineFields, err := structFields(ofLine)
	if err != nil {
		return nil, err
	}
	c := &columns{rowType: reflect.StructOf(fields)}
	if len(lineFields) > 0 {
		c.lineType = reflect.StructOf(lineFields)
	}
	return c, nil
}

func structFields(declared []declaredColumn) ([]reflect.StructField, error) {
	fields := make([]reflect.StructField, len(declared))
	for i, c := range declared {
		t, ok := columnTypes[c.Type]
		switch {
		case c.Name == "" || c.Name == "-" || strings.Contains(c.Name, ","):
			return nil, fmt.Errorf("%q cannot be declared: a column needs a name without a comma", c.Name)
		case !ok:
			return nil, fmt.Errorf("%q has the type %q; use text, number, integer, boolean or date", c.Name, c.Type)
		}
		tag := c.Name + ",required"
		if c.Optional {
			tag, t = c.Name+",optional", reflect.PointerTo(t)
		}
		tag = "col:" + strconv.Quote(tag)
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: t, Tag: reflect.StructTag(tag)}
	}
	return fields, nil
}

func (c *columns) row() any {
	if c == nil {
		return nil
	}
	fields := reflect.VisibleFields(c.rowType)
	if c.lineType != nil {
		fields = append(fields, reflect.StructField{Name: "Lines", Type: reflect.SliceOf(c.lineType), Tag: `col:",lines"`})
	}
	return reflect.Zero(reflect.StructOf(fields)).Interface()
}

// convert returns the item's data with each declared column under its declared name and type.
func (c *columns) convert(tx *framework.Transaction) (value.Data, error) {
	if c == nil {
		return value.Data(tx.Data), nil
	}
	row := reflect.New(c.rowType)
	if err := tx.Decode(row.Interface()); err != nil {
		return nil, err
	}
	return withUndeclared(row.Interface(), tx.Data)
}

// withUndeclared returns the values of a decoded struct, and then those of given that it has no field for.
func withUndeclared(decoded any, given framework.Data) (value.Data, error) {
	data, err := value.DataOf(decoded)
	if err != nil {
		return nil, err
	}
	declared := slices.Clip(data)
	for _, f := range given {
		if _, ok := declared.Get(f.Name); !ok {
			data = append(data, f)
		}
	}
	return data, nil
}
