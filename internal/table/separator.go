package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// NoSeparator is the Separator of a text file of one column. No text holds it.
const NoSeparator = '\uFFFF'

var separatorNames = map[string]rune{
	"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "bar": '|', "pipe": '|', "none": NoSeparator,
}

// chooseSeparator takes the setting's, or else that of a sep= line, or else works it out.
func (g *grid) chooseSeparator(setting, text string) error {
	lines := firstLines(text)
	framed := countFunc(lines, isFramed)
	switch r, size := utf8.DecodeRuneInString(setting); {
	case separatorNames[strings.ToLower(setting)] != 0:
		g.Separator = separatorNames[strings.ToLower(setting)]
	case setting != "":
		if size < len(setting) || strings.ContainsRune("\"\r\n\x00\uFFFD", r) || unicode.In(r, unicode.L, unicode.N) {
			return g.errorf(0, "Delimiter is %s. Set it to one sign such as ; or to tab or space, "+
				"or to none for a file of one column", wording.Quote(setting))
		}
		g.Separator = r
	case g.Separator != 0:
	case framed > 1 && 3*framed > len(lines):
		g.Separator = '|'
	default:
		g.Separator = findSeparator(lines)
	}
	switch {
	case g.Separator == NoSeparator:
		g.readOnly = "it is read as one column, and so has no separator to add others with"
	case g.Separator == ' ' || g.Separator >= utf8.RuneSelf:
		g.readOnly = "no columns can be added to it with this Delimiter"
	}
	g.framed = g.Separator == '|' && 3*framed > len(lines)
	start, separator := strings.Join(lines, ""), string(g.Separator)
	g.spaced = 2*strings.Count(start, separator+" ") > strings.Count(start, separator)
	return nil
}

// firstLines returns enough of a text to judge its separator by, without blank lines and those drawn with dashes.
func firstLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text[:min(len(text), 1<<18)]) {
		if strings.Trim(line, "\r\n") != "" && !IsRule(line) {
			lines = append(lines, line)
		}
		if len(lines) == 20*headerWindow {
			break
		}
	}
	return lines
}

// IsRule reports a line of a text file that is drawn with dashes, and is no row.
func IsRule(line string) bool { return dashedLine.MatchString(line) }

func isFramed(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 2 && line[0] == '|' && line[len(line)-1] == '|'
}

// findSeparator picks the one that splits the lines most evenly.
func findSeparator(lines []string) rune {
	text := strings.Join(lines, "")
	best, bestScore, bestWidth := ',', 0, 0
	for _, separator := range "\t;|," {
		widths := lineWidths(text, separator)
		count, usual := map[int]int{}, 0
		for _, n := range widths {
			count[n]++
			if n > 1 && (usual == 0 || count[n] > count[usual]) {
				usual = n
			}
		}
		// A character that is on one line only, and not the first, is part of a value.
		first := slices.Index(widths, usual)
		if usual == 0 || len(widths)-count[0]-count[1] == 1 && first > 0 && len(widths) > 2 {
			continue
		}
		score := 1000
		for _, n := range widths[first:] {
			switch {
			case n == usual:
				score += 3
			case n > 1:
				score++
			default:
				score -= 4
			}
		}
		if score > bestScore || score == bestScore && usual > bestWidth && separator != ',' {
			best, bestScore, bestWidth = separator, score, usual
		}
	}
	return best
}

// lineWidths counts the values on each of the first lines. It gives 0 for a line whose quotes do not fit the separator.
func lineWidths(text string, separator rune) []int {
	r := newCSVReader(strings.NewReader(text), separator)
	var widths []int
	for range headerWindow {
		start := r.InputOffset()
		record, err := r.Read()
		switch {
		case errors.Is(err, io.EOF):
			return widths
		case errors.Is(err, csv.ErrBareQuote):
		case err != nil:
			widths = append(widths, 0)
		case separator == ',' && hasOnlyDecimalCommas(text[start:r.InputOffset()]):
			widths = append(widths, 1)
		default:
			widths = append(widths, len(record))
		}
	}
	return widths
}

// hasOnlyDecimalCommas reports a line that another separator splits so that each comma stands within a number.
func hasOnlyDecimalCommas(line string) bool {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ';' || r == '|' || r == '\t' })
	return len(fields) > 1 && !slices.ContainsFunc(fields, func(field string) bool {
		_, comma := value.ParseNumber(field)
		return comma == "" && strings.Contains(field, ",")
	})
}
