// Package libreoffice has an installed LibreOffice turn other kinds of spreadsheet into xlsx.
package libreoffice

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Format is a kind of file. Naming its filter keeps LibreOffice from reading a damaged file as plain text.
type Format struct{ extension, filter string }

// The formats. LibreOffice's other filter for web pages splits a row at each line break in a cell.
var (
	XLS      = Format{".xls", "MS Excel 97"}
	XLSB     = Format{".xlsb", "Calc MS Excel 2007 Binary"}
	ODS      = Format{".ods", "calc8"}
	ExcelXML = Format{".xml", "MS Excel 2003 XML Orcus"}
	HTML     = Format{".html", "HTML (StarCalc)"}
)

// ErrNotInstalled is returned where there is no LibreOffice.
var ErrNotInstalled = errors.New("LibreOffice is not installed")

// settings turn off macros, links and recalculation, and fix the language that sheets are named in.
//
//go:embed settings.xcu
var settings []byte

func find() (string, error) {
	for _, name := range append([]string{"soffice", "libreoffice"}, usualPlaces()...) {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

// ToXLSX converts a file's bytes, to at most maxBytes. LibreOffice works on a copy, with a profile of its own,
// so it neither meets a person's settings nor joins their open window. It is killed when ctx ends.
func ToXLSX(ctx context.Context, f Format, content []byte, maxBytes int64) ([]byte, error) {
	program, err := find()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "reframe-convert")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	input, profile := filepath.Join(dir, "input"+f.extension), filepath.Join(dir, "profile")
	err = errors.Join(
		os.WriteFile(input, content, 0o600),
		os.MkdirAll(filepath.Join(profile, "user"), 0o700),
		os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), settings, 0o600),
	)
	if err != nil {
		return nil, err
	}
	profileURL := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(profile), "/")}
	cmd := exec.CommandContext(ctx, program, "-env:UserInstallation="+profileURL.String(), "--headless", "--norestore",
		"--infilter="+f.filter, "--convert-to", "xlsx:Calc MS Excel 2007 XML", "--outdir", dir, input)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir) // so that a killed LibreOffice leaves no copy behind
	killWithChildren(cmd)
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	}
	output := filepath.Join(dir, "input.xlsx")
	info, err := os.Stat(output)
	switch {
	case err != nil: // it exits with 0 even so
		return nil, errors.New("it could not open the file")
	case info.Size() > maxBytes:
		return nil, fmt.Errorf("the result is larger than the limit of %d MB", maxBytes>>20)
	}
	return os.ReadFile(output)
}
