package table

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/reframe/reframe/internal/testenv"
)

func TestTextIsReadWhateverItsName(t *testing.T) {
	tabbed, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Id\tNet\r\nA1\t5\r\n")
	require.NoError(t, err)
	for name, content := range map[string]string{"a.xls": tabbed, "a.XLSX": "Id,Net\nA1,5\n", "a.ods": "Id;Net\nA1;5"} {
		read := mustRead(t, write(t, name, content), Options{})
		assert.Equal(t, "Id|Net / 2:A1|5", shown(read), name)
		assert.NoError(t, read.CheckWritable(), name)
	}
}

func TestOtherFormatsAreConverted(t *testing.T) {
	soffice := testenv.Need(t, "soffice")
	testenv.Outside(t, "waits for LibreOffice")
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a conversion fetched %s", r.URL)
	}))
	t.Cleanup(server.Close)

	t.Run("xls", func(t *testing.T) {
		t.Parallel()
		f := excelize.NewFile()
		fill(t, f, "Sheet1", "Id|Zip|Due", "Müller|2035|46085")
		for cell, format := range map[string]string{"B2": "00000", "C2": "dd/mm/yyyy"} {
			style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, f.SetCellStyle("Sheet1", cell, cell, style))
		}
		source := save(t, f)
		dir := filepath.Dir(source)
		profile := "-env:UserInstallation=file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/profile"
		out, err := exec.Command(soffice, profile, "--headless", "--convert-to", "xls", "--outdir", dir, source).CombinedOutput()
		require.NoError(t, err, "%s", out)

		read := mustRead(t, filepath.Join(dir, "book.xls"), Options{})
		assert.Equal(t, "Id|Zip|Due / 2:Müller|02035|2026-03-04", shown(read))
		assert.ErrorContains(t, read.CheckWritable(), "Leave out --write-back")

		whole, err := os.ReadFile(read.File)
		require.NoError(t, err)
		for end := 8; end < len(whole)-512; end += 256 {
			_, err = Read(write(t, "a.xls", string(whole[:end])), Options{})
			assert.ErrorContains(t, err, "cut off", end)
		}
	})

	t.Run("web page", func(t *testing.T) {
		t.Parallel()
		read := mustRead(t, write(t, "a.xls", `<html><head><meta charset="windows-1252">`+
			`<link rel="stylesheet" href="`+server.URL+`/css"></head><body background="`+server.URL+`/back"><table>`+
			`<thead><tr><th>Id</th><th>Name</th><th>Net</th><th>Due</th></tr></thead>`+
			`<tr><td>007</td><td><a href="https://erp.test/7">M`+"\xfc"+`ller</a></td><td>1.230</td><td>03/04/2026</td></tr>`+
			`<tr><td>12345678901234567890</td><td>a<br>b<img src="`+server.URL+`/img"></td><td>=1+1</td><td>1-2</td></tr>`+
			`<tr><td>9</td><td><p>c</p><p>d</p></td><td><div>1,5</div></td><td><span>TRUE</span></td></tr>`+
			`</table></body></html>`), Options{})
		assert.Equal(t, "Id|Name|Net|Due / 2:007|Müller|1.230|03/04/2026 / 3:12345678901234567890|a\nb|=1+1|1-2 / "+
			"4:9|c\nd|1,5|TRUE", shown(read))
		assert.Equal(t, []string{"https://erp.test/7", "", ""}, linksIn(read))
	})

	t.Run("xml", func(t *testing.T) {
		t.Parallel()
		const space = `"urn:schemas-microsoft-com:office:spreadsheet"`
		cell := func(kind, text string) string {
			return `<Cell ss:StyleID="` + kind + `"><Data ss:Type="` + kind + `">` + text + `</Data></Cell>`
		}
		read := mustRead(t, write(t, "a.xls", `<?xml version="1.0"?><Workbook xmlns=`+space+` xmlns:ss=`+space+`>`+
			`<Styles><Style ss:ID="String"/><Style ss:ID="Number"/>`+
			`<Style ss:ID="DateTime"><NumberFormat ss:Format="Short Date"/></Style></Styles>`+
			`<Worksheet ss:Name="Open"><Table><Row>`+cell("String", "Id")+cell("String", "Net")+cell("String", "Due")+
			`</Row><Row>`+cell("String", "007")+cell("Number", "12.5")+cell("DateTime", "2026-03-04T00:00:00.000")+
			`</Row></Table></Worksheet></Workbook>`), Options{})
		assert.Equal(t, "Id|Net|Due / 2:007|12.5|2026-03-04", shown(read))
	})

	t.Run("ods", func(t *testing.T) {
		t.Parallel()
		const odf = "urn:oasis:names:tc:opendocument:xmlns:"
		const kind = "application/vnd.oasis.opendocument.spreadsheet"
		cell := func(attributes, text, more string) string {
			return `<table:table-cell office:value-type="string" ` + attributes + `>` + more +
				`<text:p>` + text + `</text:p></table:table-cell>`
		}
		picture := `<draw:frame><draw:image xlink:type="simple" xlink:href="` + server.URL + `/img.png"/></draw:frame>`
		read := mustRead(t, write(t, "a.ods", zipped(t, map[string]string{
			"mimetype": kind,
			"META-INF/manifest.xml": `<m:manifest xmlns:m="` + odf + `manifest:1.0">` +
				`<m:file-entry m:full-path="/" m:media-type="` + kind + `"/>` +
				`<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>`,
			"content.xml": `<office:document-content xmlns:office="` + odf + `office:1.0" xmlns:table="` + odf +
				`table:1.0" xmlns:text="` + odf + `text:1.0" xmlns:draw="` + odf + `drawing:1.0" xmlns:of="` + odf +
				`of:1.2" xmlns:xlink="http://www.w3.org/1999/xlink"><office:body><office:spreadsheet>` +
				`<table:table table:name="Open"><table:table-row>` + cell("", "Id", picture) + cell("", "Rate", "") +
				`</table:table-row><table:table-row>` + cell("", "A1", "") +
				cell(`table:formula='of:=COM.MICROSOFT.WEBSERVICE("`+server.URL+`/rate")' office:string-value="saved"`, "saved", "") +
				`</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>`,
		})), Options{})
		assert.Equal(t, "Id|Rate / 2:A1|saved", shown(read))
	})
}
