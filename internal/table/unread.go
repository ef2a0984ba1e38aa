package table

import (
	"io"
	"strings"
)

// pieceBytes is how much of a text is let go of at a time.
const pieceBytes = 4 * maxLineBytes

// unreadText reads a text, and lets go of its beginning, so that a large one and its rows are not in memory together.
type unreadText struct {
	window string   // the part that is being read
	pieces []string // the rest, each in memory of its own
	// start is where window begins in the whole, and next where Read goes on.
	start, next int64
}

func newUnreadText(text string) *unreadText {
	u := &unreadText{}
	for len(text) > pieceBytes {
		u.pieces, text = append(u.pieces, strings.Clone(text[:pieceBytes])), text[pieceBytes:]
	}
	u.pieces = append(u.pieces, strings.Clone(text))
	return u
}

// Read gives what the last call of from has returned.
func (u *unreadText) Read(p []byte) (int, error) {
	n := copy(p, u.window[u.next-u.start:])
	u.next += int64(n)
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// from returns the text from an offset that Read has reached: all of it, or any blank lines and then more than
// the longest row. What is before the offset may not be asked for again.
func (u *unreadText) from(offset int64) string {
	u.window, u.start = u.window[offset-u.start:], offset
	for len(u.pieces) > 0 && len(strings.TrimLeft(u.window, "\r\n")) < 2*maxLineBytes {
		u.window += u.pieces[0]
		u.pieces[0], u.pieces = "", u.pieces[1:]
	}
	return u.window
}
