package table

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reframe/reframe/internal/wording"
)

// encodingNamed returns nil for UTF-8. The web's names come first, and IANA's add the DOS and mainframe code pages.
func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		e, err = ianaindex.IANA.Encoding(name)
	}
	switch {
	case err != nil || e == nil || e == encoding.Replacement:
		return nil, fmt.Errorf("the setting Encoding is %s, which is not a known encoding. "+
			"Use a name such as windows-1252, iso-8859-2, shift_jis or utf-16le", wording.Quote(name))
	case e == unicode.UTF8:
		return nil, nil
	}
	return e, nil
}

func hasByteOrderMark(raw []byte) bool {
	starts := func(mark string) bool { return bytes.HasPrefix(raw, []byte(mark)) }
	return starts("\xEF\xBB\xBF") || starts("\xFF\xFE") || starts("\xFE\xFF")
}

// decoded makes no other copy on the way, as transform.Bytes would.
func decoded(raw []byte, decoder transform.Transformer) (string, error) {
	var text strings.Builder
	text.Grow(len(raw) + len(raw)/8)
	_, err := io.Copy(&text, transform.NewReader(bytes.NewReader(raw), decoder))
	return text.String(), err
}

// decodeText sets b.text, as far as it goes even with an error. A byte order mark wins over the name.
func (b *Book) decodeText(raw []byte, name string) error {
	named, err := encodingNamed(name)
	if err != nil {
		return err
	}
	b.encoding = nil
	decoder, kind := unicode.BOMOverride(transform.Nop), "UTF-8"
	if named != nil && !hasByteOrderMark(raw) {
		b.encoding, decoder, kind = named, named.NewDecoder(), name
	}
	const advice = `Set Encoding to the file's own, such as windows-1252, or save the file as UTF-8 ` +
		`(in Excel: Save As, "CSV UTF-8") or as a workbook (.xlsx)`
	var text string
	if b.encoding != nil || hasByteOrderMark(raw) {
		text, err = decoded(raw, decoder)
	} else {
		text = string(raw)
	}
	if err != nil {
		return fmt.Errorf("the text cannot be read (%w). %s", err, advice)
	}
	b.endsInCR = endsLinesInCR(text)
	if b.endsInCR {
		text = toLineFeeds.Replace(text)
	} else {
		text = withoutExtraReturns(text)
	}
	b.text = strings.TrimRight(text, "\x1a")
	bad, problem := strings.IndexByte(text, 0), "holds a NUL byte, so it is"
	replaced := strings.IndexRune(text, utf8.RuneError)
	if replaced >= 0 && (!utf8.ValidString(text) || !bytes.Contains(raw, []byte("\uFFFD"))) {
		bad, problem = replaced, "is"
	}
	// Such a file is nearly always UTF-8, and read otherwise its keys would be new ones. UTF-16 has NUL bytes.
	if b.encoding != nil && utf8.Valid(raw) && utf8.RuneCount(raw) < len(raw) && !bytes.Contains(raw, []byte{0}) {
		return fmt.Errorf("the setting Encoding is %s, but the file is also valid UTF-8, in which its letters are "+
			"others. If it is UTF-8, as is likely, set Encoding to utf-8 or leave it empty. If not, save it "+
			`as "CSV UTF-8" or as a workbook (.xlsx)`, wording.Quote(name))
	}
	if bad >= 0 {
		return fmt.Errorf("line %d %s not %s text. %s", 1+strings.Count(text[:bad], "\n"), problem, kind, advice)
	}
	return nil
}
