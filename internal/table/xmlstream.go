package table

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/reframe/reframe/internal/xlsx"
)

// maxTokenBytes bounds what the XML decoder buffers for one tag or text.
const maxTokenBytes = 4 << 20

var errLongText = fmt.Errorf("a text is far longer than the limit of %d characters for a cell", maxCellChars)

// maxDepth bounds the elements that are open at once.
const maxDepth = 100

// xmlStream walks one part, and notices when it is cut off.
type xmlStream struct {
	source  *bufio.Reader
	decoder *xml.Decoder // reads from source, and takes turns with readPlain
	// decoding is true while the decoder may hold a byte or a token that it has not given yet.
	decoding bool
	offset   int64 // bytes read
	start    int64 // the offset of the current token
	token    token
	open     []string // the elements that are not closed yet
	// attributes has room for those of each open element.
	attributes [maxDepth + 1][]xml.Attr
	buf        []byte
}

func newXMLStream(r io.Reader) *xmlStream {
	x := &xmlStream{source: bufio.NewReaderSize(r, 64<<10)}
	x.decoder = xml.NewDecoder(decoderInput{x.source, x})
	return x
}

// decoderInput is an io.ByteReader, so the decoder reads no further than it must.
type decoderInput struct {
	io.Reader
	x *xmlStream
}

func (in decoderInput) ReadByte() (byte, error) {
	if in.x.offset-in.x.start > maxTokenBytes {
		return 0, errLongText
	}
	in.x.offset++
	return in.x.source.ReadByte()
}

// next returns raw tokens, since name spaces do not matter here. A token is valid until the next call, and a copy
// of a StartElement until its element has ended.
func (x *xmlStream) next() (*token, error) {
	t := &x.token
	if err := x.readToken(); err != nil {
		*t = token{}
		if len(x.open) > 0 && errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return t, err
	}
	switch t.kind {
	case startToken:
		if len(x.open) == maxDepth {
			return &token{}, errors.New("its XML is nested too deeply")
		}
		x.attributes[len(x.open)], x.open = t.Attr, append(x.open, t.Name.Local)
	case endToken:
		if len(x.open) == 0 || x.open[len(x.open)-1] != t.Name.Local {
			return &token{}, fmt.Errorf("its XML has a stray </%.20s>", t.Name.Local)
		}
		x.open = x.open[:len(x.open)-1]
	}
	return t, nil
}

func (x *xmlStream) readToken() error {
	t := &x.token
	if t.empty {
		t.kind, t.empty = endToken, false
		return nil
	}
	if !x.decoding {
		*t = token{}
		t.Attr = x.attributes[len(x.open)][:0]
		ahead, _ := x.source.Peek(x.source.Buffered()) // which reads nothing, and so cannot fail
		if n := t.readPlain(ahead); n > 0 {
			x.offset += int64(n)
			_, err := x.source.Discard(n)
			return err
		}
	}
	*t, x.start = token{}, x.offset
	raw, err := x.decoder.RawToken()
	switch raw := raw.(type) {
	case xml.StartElement:
		t.kind, t.StartElement = startToken, raw
	case xml.EndElement:
		t.kind, t.Name = endToken, raw.Name
	case xml.CharData:
		t.kind, t.text = textToken, raw
	}
	x.decoding = t.kind != endToken
	if bad, ok := errors.AsType[*xml.SyntaxError](err); ok { // whose line would leave out what was plain
		return fmt.Errorf("XML syntax error near byte %d: %s", x.offset, bad.Msg)
	}
	return err
}

// scan calls visit for each element of a part that visit itself has not read.
func (w *workbook) scan(part string, visit func(*xmlStream, xml.StartElement) error) error {
	r, err := w.Open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	x := newXMLStream(r)
	for started := false; ; {
		t, err := x.next()
		if t.kind == startToken {
			started, err = true, visit(x, t.StartElement)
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
		t, err := x.next()
		if err != nil {
			return nil, err
		}
		if t.kind == textToken && keep(x.open) {
			x.buf = append(x.buf, t.text...)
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
