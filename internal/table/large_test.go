package table

import (
	"archive/zip"
	"bytes"
	"os"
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
	small, err := zip.OpenReader(save(t, f))
	require.NoError(t, err)
	defer small.Close()
	var large bytes.Buffer
	out := zip.NewWriter(&large)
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

	b, file := openLarge(path)
	require.NotNil(t, b)
	defer file.Close()
	require.NoError(t, os.WriteFile(path, padded(t, "1+5"), 0o600))
	_, err := b.Table(Options{})
	assert.ErrorContains(t, err, "damaged", "it must not be read as a mix of the two")
}
