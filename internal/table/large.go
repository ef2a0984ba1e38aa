package table

import (
	"io"
	"os"
)

// largeWorkbook is the size from which a workbook's bytes are not held in memory beside its rows.
const largeWorkbook = 4 << 20

// openLarge opens a large workbook that is read from its file, which the caller must close. Should the file be
// overwritten meanwhile, its checksums refuse it. The Book is nil for any other file and for any fault, which are
// left to OpenWith.
func openLarge(path string) (*Book, io.Closer) {
	if info, err := os.Stat(path); err != nil || info.Size() < largeWorkbook || info.Size() > maxFileBytes {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	// The zip reader would also find an archive at the end of another kind of file.
	start := make([]byte, len(zipMark))
	_, _ = file.ReadAt(start, 0)
	if info, err := file.Stat(); err == nil && string(start) == zipMark {
		if w, err := openWorkbookAt(file, info.Size()); err == nil {
			return &Book{path: path, workbook: w}, file
		}
	}
	_ = file.Close() // it was only read
	return nil, nil
}
