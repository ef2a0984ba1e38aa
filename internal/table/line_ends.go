package table

import "strings"

// endsLinesInCR reports a text whose lines end in a carriage return alone, as some Mac programs save them. Such a
// file may hold line feeds too, within its values or at its end, so the breaks outside quotes decide by their number.
func endsLinesInCR(text string) bool {
	if !strings.Contains(text, "\n") {
		return true
	}
	var returns, feeds, run int
	inQuotes, previous := false, byte('\n')
	for _, c := range []byte(text) {
		switch {
		case c == '"' && (inQuotes || strings.IndexByte("\",;\t| \r\n", previous) >= 0):
			inQuotes = !inQuotes
		case inQuotes:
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
		previous = c
	}
	return returns > 0 && returns >= feeds
}

var toLineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// withoutExtraReturns mends line ends such as \r\r\n, which come of writing \r\n to a file in Windows' text mode.
func withoutExtraReturns(text string) string {
	if !strings.Contains(text, "\r\r\n") {
		return text
	}
	var mended strings.Builder
	mended.Grow(len(text))
	for line := range strings.Lines(text) {
		if content, ended := strings.CutSuffix(line, "\n"); ended {
			mended.WriteString(strings.TrimRight(content, "\r"))
			line = "\n"
		}
		mended.WriteString(line)
	}
	return mended.String()
}
