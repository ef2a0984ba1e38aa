package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/xlsx"
)

var (
	declaredEncoding = regexp.MustCompile(`(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)`)
	xmlDeclaration   = regexp.MustCompile(`^\s*<\?xml[^>]*>`)
	excelXMLRoot     = regexp.MustCompile(`<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet`)
	excelXMLEnd      = regexp.MustCompile(`</(?:\w+:)?Workbook\s*>`)
	unshown          = regexp.MustCompile(`(?is)<!--.*?-->|<script\b.*?</script\s*>`)
	tableStart       = regexp.MustCompile(`(?i)<table[\s>]`)
	tableEnd         = regexp.MustCompile(`(?i)</table\s*>`)
	cellStart        = regexp.MustCompile(`(?i)<t[dh]\b`)
	// outsideContent matches the tags that fetch something, or name an encoding that the text is not in.
	outsideContent = regexp.MustCompile(`(?i)</?(?:img|image|link|meta|base|i?frame|embed|object|applet|input)\b[^>]*>`)
)

// loadMarkup reads the web pages and the XML that systems export as spreadsheets. b.text is raw decoded,
// and textErr what was wrong with that.
func (b *Book) loadMarkup(raw []byte, textErr error) error {
	if m := declaredEncoding.FindStringSubmatch(b.text); textErr != nil && m != nil {
		textErr = b.decodeText(raw, m[1])
	}
	page := unshown.ReplaceAllString(xmlDeclaration.ReplaceAllString(b.text, ""), "")
	b.text, b.encoding = "", nil
	isXML := excelXMLRoot.MatchString(page)
	tables := len(tableStart.FindAllStringIndex(page, -1))
	// Under another name, a page with a table is more likely to be the error that a download met.
	isPage := tables > 0 && slices.Contains([]string{".xls", ".htm", ".html"}, b.extension())
	switch {
	case !isXML && !isPage || strings.EqualFold(page[:min(len(page), 5)], "MIME-"):
		return errors.New("this is a web page (HTML) or XML file, not a workbook or CSV file. If it shows the data: " +
			xlsx.SaveAs + ". If not, download it again")
	case textErr != nil:
		return textErr
	case isXML && !excelXMLEnd.MatchString(page), !isXML && len(tableEnd.FindAllStringIndex(page, -1)) < tables:
		return errors.New("this is a web page (HTML) or XML file that is cut off. Save or download it again")
	case isXML:
		return b.loadConverted(excelXML, []byte(`<?xml version="1.0" encoding="UTF-8"?>`+page))
	}
	// LibreOffice would read 007 as 7, and 1.230 or 03/04/2026 as its language has it. The format @ keeps each
	// cell as text, as in a CSV file.
	page = cellStart.ReplaceAllString(outsideContent.ReplaceAllString(page, ""), `$0 sdnum="1033;0;@"`)
	return b.loadConverted(webPage, []byte("\uFEFF"+page))
}
