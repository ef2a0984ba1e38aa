package report

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/xlsx"
)

// element is where an XML element stands in its document.
type element struct {
	name                     xml.Name // Space holds the prefix
	attrs                    []xml.Attr
	start, end               int // the whole element
	contentStart, contentEnd int // both equal end if it closes itself
}

// walk visits each element after its children. Parents holds those around it, outermost first.
func walk(doc []byte, visit func(e *element, parents []element)) error {
	dec := xml.NewDecoder(bytes.NewReader(doc))
	var stack []element
	for {
		at := int(dec.InputOffset())
		token, err := dec.RawToken()
		if errors.Is(err, io.EOF) && len(stack) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			stack = append(stack, element{name: t.Name, attrs: t.Attr, start: at, contentStart: int(dec.InputOffset())})
		case xml.EndElement:
			last := len(stack) - 1
			if last < 0 || stack[last].name != t.Name {
				return errors.New("its XML is not well formed")
			}
			stack[last].contentEnd, stack[last].end = at, int(dec.InputOffset())
			visit(&stack[last], stack[:last])
			stack = stack[:last]
		}
	}
}

// is reports whether e has this name and lies directly in parent, at the given depth below the root.
func (e *element) is(parents []element, depth int, parent, name string) bool {
	return len(parents) == depth && e.name.Local == name && (parent == "" || parents[depth-1].name.Local == parent)
}

func (e *element) attr(name string) string { return xlsx.Attribute(e.attrs, name) }

// number is an attribute as a number, or otherwise if it is absent.
func (e *element) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(e.attr(name)); err == nil {
		return n
	}
	return otherwise
}

func (e *element) selfClosing() bool { return e.contentStart == e.end }

// prefix is what goes before the names of e's children: "" or such as "x:".
func (e *element) prefix() string {
	if e.name.Space == "" {
		return ""
	}
	return e.name.Space + ":"
}

func (e *element) endTag() string { return "</" + e.prefix() + e.name.Local + ">" }

// startTag writes e's opening tag with one attribute set to text, or removed if text is empty.
func (e *element) startTag(attribute, text string) string {
	var b strings.Builder
	b.WriteString("<" + e.prefix() + e.name.Local)
	if text != "" {
		b.WriteString(" " + attribute + `="` + escape(text) + `"`)
	}
	for _, a := range e.attrs {
		if name := strings.TrimPrefix(a.Name.Space+":"+a.Name.Local, ":"); name != attribute {
			b.WriteString(" " + name + `="` + escape(a.Value) + `"`)
		}
	}
	return b.String() + ">"
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return b.String()
}

// splicer copies a document, with changes made from front to back.
type splicer struct {
	doc []byte
	w   *bufio.Writer // keeps the first error, for finish
	at  int           // how far doc has been copied
}

func newSplicer(doc []byte, w io.Writer) *splicer {
	return &splicer{doc: doc, w: bufio.NewWriterSize(w, 64<<10)}
}

func (s *splicer) replace(start, end int, text string) {
	_, _ = s.w.Write(s.doc[s.at:start])
	_, _ = s.w.WriteString(text)
	s.at = end
}

// setRange sets the range of cells that e covers.
func (s *splicer) setRange(e *element, ref string) {
	tag := e.startTag("ref", ref)
	if e.selfClosing() {
		tag += e.endTag()
	}
	s.replace(e.start, e.contentStart, tag)
}

// extend adds children to the end of e, and sets its count.
func (s *splicer) extend(e *element, count int, children string) {
	s.replace(e.start, e.end, e.startTag("count", strconv.Itoa(count))+string(s.doc[e.contentStart:e.contentEnd])+children+e.endTag())
}

func (s *splicer) finish() error {
	s.replace(len(s.doc), len(s.doc), "")
	return s.w.Flush()
}
