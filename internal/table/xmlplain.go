package table

import (
	"bytes"
	"encoding/xml"
	"strings"
	"unicode/utf8"
)

// Nearly all of a large workbook is plain tags and texts, over which encoding/xml takes several times as long as this
// file does. Whatever is not plain, such as an entity, a comment, a prefixed tag or any fault, is left to encoding/xml.

type tokenKind uint8

const (
	otherToken tokenKind = iota
	startToken
	endToken
	textToken
)

// token is a piece of XML. An end has only its name.
type token struct {
	xml.StartElement
	kind  tokenKind
	empty bool // a plain start that is its own end, as <c/>
	text  []byte
}

// readPlain reads a plain token from the start of b, and returns its length, or 0 if there is none or b ends too soon.
// It appends to t.Attr, and t.text is a part of b.
func (t *token) readPlain(b []byte) int {
	if len(b) == 0 {
		return 0
	}
	if b[0] != '<' {
		n := bytes.IndexByte(b, '<')
		if n < 0 || !isPlainText(b[:n]) {
			return 0
		}
		t.kind, t.text = textToken, b[:n]
		return n
	}
	n := bytes.IndexByte(b, '>')
	if n < 2 || !isPlainText(b[1:n]) {
		return 0
	}
	var rest string
	if b[1] == '/' {
		t.kind = endToken
		t.Name.Local, rest = cutName(string(b[2:n]))
	} else {
		t.kind = startToken
		t.Name.Local, rest = cutName(string(b[1:n]))
		rest, t.empty = strings.CutSuffix(rest, "/")
		rest = t.readAttributes(rest)
	}
	if t.Name.Local == "" || rest != "" {
		return 0
	}
	return n + 1
}

// readAttributes returns what follows those that are plain.
func (t *token) readAttributes(s string) string {
	for strings.HasPrefix(s, " ") {
		if s == " " {
			return ""
		}
		var a xml.Attr
		var rest string
		a.Name.Local, rest = cutName(s[1:])
		if a.Name.Local != "" && strings.HasPrefix(rest, ":") {
			a.Name.Space = a.Name.Local
			a.Name.Local, rest = cutName(rest[1:])
		}
		rest, opened := strings.CutPrefix(rest, `="`)
		end := strings.IndexByte(rest, '"')
		if a.Name.Local == "" || !opened || end < 0 {
			break
		}
		a.Value, s = rest[:end], rest[end+1:]
		t.Attr = append(t.Attr, a)
	}
	return s
}

// cutName takes an ASCII letter and the letters and digits after it.
func cutName(s string) (name, rest string) {
	n := 0
	for n < len(s) && ('a' <= s[n]|0x20 && s[n]|0x20 <= 'z' || n > 0 && '0' <= s[n] && s[n] <= '9') {
		n++
	}
	return s[:n], s[n:]
}

// isPlainText reports characters that XML allows, and that stand for themselves in a text and in a value.
func isPlainText(b []byte) bool {
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(b[i:])
			if r >= utf8.RuneError && r <= 0xFFFF {
				return false
			}
			i += size - 1
		case c == '&', c == '<', c == '>', c < ' ' && c != '\n' && c != '\t':
			return false
		}
	}
	return true
}
