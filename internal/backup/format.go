// Package backup writes a whole store to one file, and loads that into an empty store of either kind.
// docs/keeping.md describes the file.
package backup

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/refusal"
)

// layout is the version of the file's own structure. The tables in it have the store's format.
const layout = 1

// Header is a backup's first line. Its JSON is a stored format, as is that of section and binary.
type Header struct {
	Layout  int       `json:"reframe_backup"`
	Format  int64     `json:"store_format"`
	StoreID string    `json:"store_id"`
	From    string    `json:"from"`
	Made    time.Time `json:"made"`
	// Of the jobs that were recorded as running, Live may have gone on, and Dead were known to have died.
	Live []int64 `json:"live_jobs,omitempty"`
	Dead []int64 `json:"dead_jobs,omitempty"`
}

// section is the line before a table's rows, or with End the last line.
type section struct {
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	LastID  int64    `json:"last_id,omitempty"`

	End  bool  `json:"end,omitempty"`
	Rows int64 `json:"rows,omitempty"`
}

// binary is a value that a JSON string cannot hold: a picture, or with IsText a text that is not UTF-8.
type binary struct {
	Bytes  []byte `json:"base64"`
	IsText bool   `json:"text,omitempty"`
}

func encodeValue(v any) any {
	switch v := v.(type) {
	case []byte:
		return binary{Bytes: v}
	case string:
		if !utf8.ValidString(v) {
			return binary{Bytes: []byte(v), IsText: true}
		}
	}
	return v
}

func decodeValue(raw json.RawMessage) (any, error) {
	switch raw[0] {
	case '{':
		var b binary
		err := json.Unmarshal(raw, &b)
		if b.IsText {
			return string(b.Bytes), err
		}
		return append([]byte{}, b.Bytes...), err // nil would be NULL
	case '"', 't', 'f', 'n':
	default:
		if n, err := json.Number(raw).Int64(); err == nil {
			return n, nil
		}
	}
	var v any
	err := json.Unmarshal(raw, &v)
	return v, err
}

// maxLine is far more than any row, and bounds the memory that a damaged file can take.
const maxLine = 256 << 20

// reader reads a backup from its start.
type reader struct {
	Header
	path  string
	file  *os.File
	lines *bufio.Scanner
}

// open reads a backup's header.
func open(path string) (*reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, refusal.New(refusal.ErrInvalid, "the backup cannot be read: %v", err)
	}
	r := &reader{path: path, file: file}
	if unzipped, err := gzip.NewReader(file); err == nil {
		r.lines = bufio.NewScanner(unzipped)
		r.lines.Buffer(nil, maxLine)
		if r.lines.Scan() && json.Unmarshal(r.lines.Bytes(), &r.Header) == nil && r.Layout > 0 && r.Format > 0 {
			return r, nil
		}
	}
	r.close()
	return nil, refusal.New(refusal.ErrInvalid, "%s is not a backup that the command `backup` wrote, or its start is damaged", path)
}

func (r *reader) close() { _ = r.file.Close() }

func (r *reader) damaged(why error) error {
	why = cmp.Or(r.lines.Err(), why) // which also cuts the last line short
	if errors.Is(why, io.ErrUnexpectedEOF) {
		why = errors.New("it ends too soon")
	}
	return refusal.New(refusal.ErrInvalid, "the backup %s is cut off or damaged (%v); copy it again, or use another", r.path, why)
}

// each visits the tables and their rows. It succeeds only if the file is whole: gzip's checksum covers every
// byte, and the last line counts the rows.
func (r *reader) each(table func(section) error, row func([]any) error) error {
	var current section
	var rows int64
	for r.lines.Scan() {
		line := r.lines.Bytes()
		if current.End {
			return r.damaged(errors.New("there is more after its end"))
		}
		if len(line) > 0 && line[0] == '[' {
			values, err := decodeRow(line, len(current.Columns))
			if err != nil {
				return r.damaged(err)
			}
			rows++
			if err := row(values); err != nil {
				return err
			}
			continue
		}
		current = section{}
		if err := json.Unmarshal(line, &current); err != nil {
			return r.damaged(err)
		}
		if current.End {
			continue
		}
		if err := table(current); err != nil {
			return err
		}
	}
	switch {
	case r.lines.Err() != nil:
		return r.damaged(r.lines.Err())
	case !current.End:
		return r.damaged(io.ErrUnexpectedEOF)
	case current.Rows != rows:
		return r.damaged(fmt.Errorf("it has %d of %d rows", rows, current.Rows))
	}
	return nil
}

func decodeRow(line []byte, columns int) ([]any, error) {
	var cells []json.RawMessage
	err := json.Unmarshal(line, &cells)
	if err != nil || len(cells) != columns {
		return nil, errors.New("a row cannot be read")
	}
	values := make([]any, columns)
	for i, cell := range cells {
		if values[i], err = decodeValue(cell); err != nil {
			return nil, err
		}
	}
	return values, nil
}
