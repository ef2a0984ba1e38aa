package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// isEncrypted reports a compound file with the stream EncryptedPackage, whose name is in UTF-16.
func isEncrypted(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte("\xD0\xCF\x11\xE0")) &&
		bytes.Contains(raw, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00"))
}

// NeedsPassword reports whether the file at path is an encrypted workbook.
func NeedsPassword(path string) bool {
	raw, err := readFile(path)
	return err == nil && isEncrypted(raw)
}

var errPassword = errors.New("the workbook is encrypted, and InputPassword does not open it. Check the password; " +
	"if a sensitivity label protects the workbook, save a copy without it")

// decrypt returns the zip file within an encrypted workbook.
func decrypt(raw []byte, password string) (plain []byte, err error) {
	if password == "" {
		return nil, errors.New("the workbook is encrypted with a password or a sensitivity label. " +
			"Set InputPassword, or save a copy without it (in Excel: File, Info, Protect Workbook)")
	}
	defer func() {
		if recover() != nil { // excelize trusts the lengths that the file gives
			plain, err = nil, errPassword
		}
	}()
	// A wrong password gives noise, and no error.
	plain, err = excelize.Decrypt(raw, &excelize.Options{Password: password})
	if err != nil || !bytes.HasPrefix(plain, []byte("PK\x03\x04")) {
		return nil, errPassword
	}
	return plain, nil
}

// KeepPassword writes what edit makes of raw, the bytes of t's file. If that is an encrypted workbook,
// edit gets it decrypted, and the result is encrypted with the same password.
func (t *Table) KeepPassword(w io.Writer, raw []byte, edit func(w io.Writer, plain []byte) error) error {
	if !isEncrypted(raw) {
		return edit(w, raw)
	}
	plain, err := decrypt(raw, t.options.Password)
	if err != nil {
		return err
	}
	var edited bytes.Buffer
	if err := edit(&edited, plain); err != nil {
		return err
	}
	locked, err := excelize.Encrypt(edited.Bytes(), &excelize.Options{Password: t.options.Password})
	if err != nil {
		return fmt.Errorf("it cannot be encrypted again: %w", err)
	}
	_, err = w.Write(locked)
	return err
}
