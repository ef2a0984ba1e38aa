package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/reframe/reframe/internal/xlsx"
)

// maxTokenBytes bounds what the XML decoder buffers for one tag or text.
const maxTokenBytes = 4 << 20

var errLongText = fmt.Errorf("a text is far longer than the limit of %d characters for a cell", maxCellChars)

// xmlStream walks one part, and notices when it is cut off.
type xmlStream struct {
	source  io.Reader
	decoder *xml.Decoder
	open    []string // the elements that are not closed yet
	pending int      // bytes read since the last token
	buf     []byte
}

func (x *xmlStream) Read(p []byte) (int, error) {
	if x.pending > maxTokenBytes {
		return 0, errLongText
	}
	n, err := x.source.Read(p)
	x.pending += n
	return n, err
}

// next returns raw tokens, since name spaces do not matter here.
func (x *xmlStream) next() (xml.Token, error) {
	token, err := x.decoder.RawToken()
	x.pending = 0
	switch t := token.(type) {
	case xml.StartElement:
		x.open = append(x.open, t.Name.Local)
		if len(x.open) > 100 {
			return nil, errors.New("its XML is nested too deeply")
		}
	case xml.EndElement:
		if len(x.open) == 0 || x.open[len(x.open)-1] != t.Name.Local {
			return nil, fmt.Errorf("its XML has a stray </%.20s>", t.Name.Local)
		}
		x.open = x.open[:len(x.open)-1]
	}
	if err != nil && len(x.open) > 0 && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return token, err
}

// scan calls visit for each element of a part that visit itself has not read.
func (w *workbook) scan(part string, visit func(*xmlStream, xml.StartElement) error) error {
	r, err := w.Open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	x := &xmlStream{source: r}
	x.decoder = xml.NewDecoder(x)
	for started := false; ; {
		token, err := x.next()
		if e, ok := token.(xml.StartElement); ok {
			started, err = true, visit(x, e)
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case started:
			return nil
		default:
			return fmt.Errorf("%s is empty", part)
		}
	}
}

// collect reads to the end of the current element, and returns the text of
// those elements in it that keep accepts. It is valid until the next call.
func (x *xmlStream) collect(keep func(open []string) bool) ([]byte, error) {
	x.buf = x.buf[:0]
	for depth := len(x.open); len(x.open) >= depth; {
		token, err := x.next()
		if err != nil {
			return nil, err
		}
		if text, ok := token.(xml.CharData); ok && keep(x.open) {
			x.buf = append(x.buf, text...)
			if len(x.buf) > maxTokenBytes {
				return nil, errLongText
			}
		}
	}
	return x.buf, nil
}

func (x *xmlStream) text() (string, error) {
	b, err := x.collect(func([]string) bool { return true })
	return string(b), err
}

// richText joins a string's runs, without its phonetic guide.
func (x *xmlStream) richText() (string, error) {
	b, err := x.collect(func(open []string) bool { return open[len(open)-1] == "t" && open[len(open)-2] != "rPh" })
	return xlsx.Unescape(string(b)), err
}
