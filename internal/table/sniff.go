package table

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/reframe/reframe/internal/xlsx"
)

var (
	markup = regexp.MustCompile(`(?i)^\s*(?:<(?:\?xml|!doctype|!--|(?:html|head|body|meta|style|table|div|title|link|` +
		`script|h[1-6]|p|br|center|font|span|form|workbook)[\s>/])|MIME-Version:)`)
	jsonText = regexp.MustCompile(`^\s*(?:\[\s*)?\{\s*"[^"]*"\s*:`)
	// earlyExcel matches the first record of a file from before Excel 5, which some exporters still write.
	earlyExcel = regexp.MustCompile(`^\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00`)
)

// zipMark begins a zip file that is not empty.
const zipMark = "PK\x03\x04"

// load tells the kind of file by its content.
func (b *Book) load(raw []byte, o Options) (err error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(raw, []byte(prefix)) }
	switch {
	case len(raw) == 0:
		return errors.New("the file is empty (0 bytes). Save or download it again")
	case starts(zipMark) || starts("PK\x05\x06"):
		b.workbook, err = openWorkbook(raw)
		switch {
		case errors.Is(err, xlsx.ErrBinary):
			return b.loadConverted(binaryWorkbook, raw)
		case errors.Is(err, xlsx.ErrOpenDocument):
			return b.loadConverted(openDocument, raw)
		}
		return err
	case starts("\xD0\xCF\x11\xE0") && isCutOff(raw):
		return errors.New("this is an old Excel 97-2003 (.xls) file that is damaged or cut off. " +
			"Save or download it again, as .xlsx if you can")
	case starts("\xD0\xCF\x11\xE0") || earlyExcel.Match(raw[:min(len(raw), 4)]):
		return b.loadConverted(oldExcel, raw)
	case strings.HasPrefix(filepath.Base(b.path), "~$"):
		return errors.New("this is the lock file that Excel keeps beside an open workbook. " +
			"Name the workbook itself, without ~$")
	case starts("%PDF-"):
		return errors.New("this is a PDF document. Export the data as a workbook (.xlsx) or CSV file")
	}
	return b.loadText(raw, o)
}

func (b *Book) loadText(raw []byte, o Options) error {
	err := b.decodeText(raw, o.Encoding)
	head := b.text[:min(len(b.text), 1024)]
	switch {
	case markup.MatchString(head):
		return b.loadMarkup(raw, err)
	case jsonText.MatchString(head):
		return errors.New("this is JSON, not a workbook or CSV file. Export the data as one of those")
	}
	if ext := b.extension(); !strings.HasPrefix(ext, ".xl") && ext != ".ods" {
		return err
	}
	// A failed download leaves bytes that are no text, or one line such as "Access denied".
	isBinary := err != nil && strings.ContainsAny(head, "\x01\x02\x03\x04\x05\x06\x07\x08")
	if isBinary || !strings.ContainsAny(strings.TrimSpace(b.text), "\n\t;|") {
		return errors.New("this is not a workbook, or it is damaged. Save or download it again")
	}
	return err
}

func (b *Book) extension() string { return strings.ToLower(filepath.Ext(b.path)) }
