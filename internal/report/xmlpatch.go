package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// element is where an XML element stands in its document.
type element struct {
	name       xml.Name // Space holds the prefix
	attrs      []xml.Attr
	start, end int // the whole element
	open, shut int // its content; both equal end if it closes itself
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
			stack = append(stack, element{name: t.Name, attrs: t.Attr, start: at, open: int(dec.InputOffset())})
		case xml.EndElement:
			last := len(stack) - 1
			if last < 0 || stack[last].name != t.Name {
				return errors.New("its XML is not well formed")
			}
			stack[last].shut, stack[last].end = at, int(dec.InputOffset())
			visit(&stack[last], stack[:last])
			stack = stack[:last]
		}
	}
}

// is reports whether e has this name and lies directly in parent, at the given depth below the root.
func (e *element) is(parents []element, depth int, parent, name string) bool {
	return len(parents) == depth && e.name.Local == name && (parent == "" || parents[depth-1].name.Local == parent)
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

// number is an attribute as a number, or otherwise if it is absent.
func (e *element) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(e.attr(name)); err == nil {
		return n
	}
	return otherwise
}

func (e *element) selfClosing() bool { return e.open == e.end }

// prefix is what goes before the names of e's children: "" or such as "x:".
func (e *element) prefix() string {
	if e.name.Space == "" {
		return ""
	}
	return e.name.Space + ":"
}

func (e *element) endTag() string { return "</" + e.prefix() + e.name.Local + ">" }

// startTag writes e's opening tag with some attributes set, given as name and
// value. An empty value removes one.
func (e *element) startTag(set ...string) string {
	var b strings.Builder
	b.WriteString("<" + e.prefix() + e.name.Local)
	for i := 0; i < len(set); i += 2 {
		if set[i+1] != "" {
			b.WriteString(" " + set[i] + `="` + escape(set[i+1]) + `"`)
		}
	}
attrs:
	for _, a := range e.attrs {
		name := a.Name.Local
		if a.Name.Space != "" {
			name = a.Name.Space + ":" + name
		}
		for i := 0; i < len(set); i += 2 {
			if set[i] == name {
				continue attrs
			}
		}
		b.WriteString(" " + name + `="` + escape(a.Value) + `"`)
	}
	return b.String() + ">"
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return b.String()
}

var looksEscaped = regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`)

// guardEscapes keeps text such as _x0041_ from being read as the character it names.
func guardEscapes(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	return looksEscaped.ReplaceAllString(s, "_x005F_$1")
}

// splicer copies a document, with changes made from front to back.
type splicer struct {
	doc []byte
	w   io.Writer
	at  int
	err error
}

func (s *splicer) replace(start, end int, text string) {
	if s.err == nil {
		_, s.err = s.w.Write(s.doc[s.at:start])
	}
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
	s.at = end
}

// retag sets attributes of e.
func (s *splicer) retag(e *element, set ...string) {
	tag := e.startTag(set...)
	if e.selfClosing() {
		tag += e.endTag()
	}
	s.replace(e.start, e.open, tag)
}

// extend adds children to the end of e, and sets its count.
func (s *splicer) extend(e *element, count int, children string) {
	s.replace(e.start, e.end, e.startTag("count", strconv.Itoa(count))+string(s.doc[e.open:e.shut])+children+e.endTag())
}

func (s *splicer) finish() error {
	s.replace(len(s.doc), len(s.doc), "")
	return s.err
}
