package plugin

import (
	"reflect"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

// line is one of a transaction's lines. Its fields mean what the transaction's do.
type line struct {
	Data      value.Data        `json:"data"`
	Links     map[string]string `json:"links,omitempty"`
	DayStarts map[string]string `json:"day_starts,omitempty"`
}

// linesOf returns the lines to send, each with its declared columns under their declared names and types.
func (s *session) linesOf(tx *framework.Transaction) ([]line, error) {
	given, settings := tx.Lines(), tx.Config.Framework()
	declared := s.columns != nil && s.columns.lineType != nil
	if len(given) == 1 && !settings.GroupRows && !declared {
		return nil, nil
	}
	var decoded reflect.Value
	if declared {
		decoded = reflect.New(reflect.SliceOf(s.columns.lineType))
		if err := tx.DecodeLines(decoded.Interface()); err != nil {
			return nil, err
		}
	}
	lines := make([]line, len(given))
	for i, own := range given {
		data := value.Data(own)
		if declared {
			var err error
			data, err = withUndeclared(decoded.Elem().Index(i).Interface(), own)
			if err != nil {
				return nil, err
			}
		}
		data, dayStarts := withOffsets(data, settings.TimeZone)
		if s.declared.Dates {
			data = tagDates(data)
		}
		lines[i] = line{Data: data, Links: linksOf(value.Data(own), data), DayStarts: dayStarts}
	}
	return lines, nil
}
