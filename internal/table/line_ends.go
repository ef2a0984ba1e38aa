package table

import "strings"

// quoting follows a text's quotes before its separator is known.
type quoting struct {
	open     bool
	previous byte
}

// covers takes each byte in turn, and reports whether it is within a quoted value.
func (q *quoting) covers(c byte) bool {
	if c == '"' && (q.open || strings.IndexByte("\x00\",;\t| \r\n", q.previous) >= 0) {
		q.open = !q.open
	}
	q.previous = c
	return q.open
}

// endsLinesInCR reports a text whose lines end in a carriage return alone, as some Mac programs save them. Such a
// file may hold line feeds too, within its values or at its end, so the breaks outside quotes decide by their number.
func endsLinesInCR(text string) bool {
	if !strings.Contains(text, "\n") {
		return true
	}
	var returns, feeds, run int
	var quotes quoting
	for _, c := range []byte(text) {
		switch {
		case quotes.covers(c):
		case c == '\r':
			returns++
			run++
		case c == '\n':
			feeds++
			returns -= run // those right before a line feed are part of it
		}
		if c != '\r' {
			run = 0
		}
	}
	return returns > 0 && returns >= feeds
}

var toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// withoutExtraReturns mends line ends such as \r\r\n, which come of writing \r\n to a file in Windows' text mode.
// Those within quotes are part of a value, and a row whose value changed would count as edited.
func withoutExtraReturns(text string) string {
	if !strings.Contains(text, "\r\r\n") {
		return text
	}
	var mended strings.Builder
	mended.Grow(len(text))
	var quotes quoting
	start := 0
	for i, c := range []byte(text) {
		if !quotes.covers(c) && c == '\n' {
			mended.WriteString(strings.TrimRight(text[start:i], "\r"))
			start = i
		}
	}
	mended.WriteString(text[start:])
	return mended.String()
}
