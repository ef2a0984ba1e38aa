package commands

import (
	"fmt"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/workspace"
)

// InputFlag is the value of --input. It refuses a second file, where another flag's last value would win.
type InputFlag struct{ Path *string }

func (f InputFlag) String() string { return *f.Path }

// Type is for the help.
func (InputFlag) Type() string { return "string" }

// Set takes the file.
func (f InputFlag) Set(path string) error {
	if *f.Path != "" && *f.Path != path {
		return fmt.Errorf("--input is already %s, and a command takes one file; run it once for each", *f.Path)
	}
	*f.Path = path
	return nil
}

// CheckOutput is Paths.CheckOutput for a command that reads no sheet. Config's InputFile is an input too.
func CheckOutput(paths workspace.Paths, output string, inputs ...string) error {
	if c, err := (runner.Options{Paths: paths}).LoadConfig(); err == nil {
		inputs = append(inputs, c.Framework().InputFile)
	}
	return paths.CheckOutput(output, inputs...)
}
