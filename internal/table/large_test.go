package table

import (
	"archive/zip"
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// padded is a workbook whose cell A2 has a formula without a result, and which a part that nothing uses makes large.
func padded(t *testing.T, formula string) []byte {
	f := excelize.NewFile()
	require.NoError(t, f.SetCellStr("Sheet1", "A1", "Amount"))
	require.NoError(t, f.SetCellFormula("Sheet1", "A2", formula))
	return withPicture(t, f)
}

func withPicture(t *testing.T, f *excelize.File) []byte {
	small, err := zip.OpenReader(save(t, f))
	require.NoError(t, err)
	defer small.Close()
	var large bytes.Buffer
	out := zip.NewWriter(&large)
	slices.SortFunc(small.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, part := range small.File {
		require.NoError(t, out.Copy(part))
	}
	picture, err := out.CreateHeader(&zip.FileHeader{Name: "xl/media/image1.png"})
	require.NoError(t, err)
	_, err = picture.Write(make([]byte, largeWorkbook))
	require.NoError(t, err)
	require.NoError(t, out.Close())
	return large.Bytes()
}

func TestALargeWorkbookIsReadFromItsFile(t *testing.T) {
	path := write(t, "large.xlsx", string(padded(t, "1+2")))
	assert.Equal(t, "Amount / 2:3", shown(mustRead(t, path, Options{})))

	b := openLarge(path)
	require.NotNil(t, b)
	defer b.file.Close()
	require.NoError(t, os.WriteFile(path, padded(t, "1+5"), 0o600))
	_, err := b.Table(Options{})
	assert.ErrorContains(t, err, "damaged", "it must not be read as a mix of the two")
}

func TestALargeWorkbookThatIsOverwrittenIsRefusedAndClosed(t *testing.T) {
	f := excelize.NewFile()
	require.NoError(t, f.SetSheetRow("Sheet1", "A1", &[]any{"Vendor", "Limit"}))
	require.NoError(t, f.SetSheetRow("Sheet1", "A2", &[]any{"Acme", 500}))
	_, err := f.NewSheet("Work")
	require.NoError(t, err)
	require.NoError(t, f.SetSheetRow("Work", "A1", &[]any{"Id", "Amount"}))
	require.NoError(t, f.SetSheetRow("Work", "A2", &[]any{"A-1", 10}))
	raw, o := withPicture(t, f), Options{Expect: []string{"Id", "Amount"}}
	path := write(t, "large.xlsx", string(raw))
	require.Equal(t, "Work", mustRead(t, path, o).Sheet)

	b := openLarge(path)
	require.NotNil(t, b)
	// The program that saves it has got as far as the second sheet, so the first still has its checksum.
	reached, err := b.workbook.File(b.workbook.Sheets[1].Part).DataOffset()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, raw[:reached], 0o600))
	_, err = b.readOnce(o)
	require.ErrorContains(t, err, "large.xlsx: the file changed while it was being read")
	assert.ErrorIs(t, b.file.Close(), os.ErrClosed, "Windows would not let it be replaced or moved")
}
