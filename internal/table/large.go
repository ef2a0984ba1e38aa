package table

import (
	"fmt"
	"os"
)

// largeWorkbook is the size from which a workbook's bytes are not held in memory beside its rows.
const largeWorkbook = 4 << 20

// largeBook is a workbook that is read from its open file.
type largeBook struct {
	*Book
	file   *os.File
	opened os.FileInfo
}

// openLarge returns nil for any other file and for any fault, which are left to OpenWith.
func openLarge(path string) *largeBook {
	if info, err := os.Stat(path); err != nil || info.Size() < largeWorkbook || info.Size() > maxFileBytes {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	// The zip reader would also find an archive at the end of another kind of file.
	start := make([]byte, len(zipMark))
	_, _ = file.ReadAt(start, 0)
	if info, err := file.Stat(); err == nil && string(start) == zipMark {
		if w, err := openWorkbookAt(file, info.Size()); err == nil {
			return &largeBook{&Book{path: path, workbook: w}, file, info}
		}
	}
	_ = file.Close() // it was only read
	return nil
}

// readOnce reads a table and closes the file. It refuses one that was overwritten meanwhile. The parts' checksums
// are not enough for that: a sheet that fails its own may be passed over for another, and formulas are calculated
// from the file as it is by then.
func (b *largeBook) readOnce(o Options) (*Table, error) {
	defer b.file.Close()
	t, err := b.Table(o)
	now, statErr := b.file.Stat()
	if statErr != nil {
		return nil, fmt.Errorf("%s: the file cannot be read (%w). Try again", b.path, statErr)
	}
	if now.Size() != b.opened.Size() || !now.ModTime().Equal(b.opened.ModTime()) {
		return nil, fmt.Errorf("%s: the file changed while it was being read. Try again once it is saved", b.path)
	}
	return t, err
}
