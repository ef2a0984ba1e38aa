// Command router delivers the files of an inbox to a shared folder, sorted by their kind. The share
// may be missing for a while, as a network drive often is. examples/README.md has the command.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/list"
)

func main() { cli.Main(newBot) }

// routes gives the share's folder for each kind of file.
var routes = map[string]string{".csv": "statements", ".txt": "letters"}

// File is one item. With its digest in the data, a file that changes after delivery is reported.
type File struct{ Name, SHA256 string }

type router struct {
	Inbox string `col:",optional"`
	Share string `col:",optional"`
	// MountAfter is for the demonstration: the share appears this long after the start.
	MountAfter time.Duration `col:",optional"`
}

func newBot() framework.Bot {
	r := &router{Inbox: "inbox", Share: filepath.Join(".reframe", "share")}
	return framework.Bot{
		Name:     "router",
		Settings: r,
		Source:   list.Source(func(f File) string { return f.Name }, r.files),
		Open:     r.open,
		Steps:    []framework.Step{{Name: "deliver", Run: r.deliver}},
	}
}

func (r *router) open(context.Context, *framework.Env) error {
	if r.MountAfter > 0 {
		time.AfterFunc(r.MountAfter, func() { _ = os.MkdirAll(r.Share, 0o755) }) // deliver reports a failure
	}
	return nil
}

func (r *router) files(context.Context) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		entries, err := os.ReadDir(r.Inbox)
		if err != nil {
			yield(File{}, err)
			return
		}
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				continue
			}
			content, err := os.ReadFile(filepath.Join(r.Inbox, entry.Name()))
			if !yield(File{entry.Name(), fmt.Sprintf("%x", sha256.Sum256(content))}, err) {
				return
			}
		}
	}
}

// deliver needs no Once: the copy is atomic, and a second one finds the first and does nothing.
func (r *router) deliver(_ context.Context, tx *framework.Transaction) error {
	name := tx.Data.Text("Name")
	folder, ok := routes[strings.ToLower(filepath.Ext(name))]
	if !ok {
		return framework.Business("NO_ROUTE", "no folder takes files like %s", name)
	}
	// Making the share would hide the files on this machine, where nobody looks for them.
	if _, err := os.Stat(r.Share); err != nil {
		return framework.System("SHARE_MISSING", "the share is not there: %w", err)
	}
	content, err := os.ReadFile(filepath.Join(r.Inbox, name))
	if err != nil {
		return err
	}
	target := filepath.Join(r.Share, folder, name)
	switch there, err := os.ReadFile(target); {
	case errors.Is(err, fs.ErrNotExist):
		if err := write(target, content); err != nil {
			return err
		}
	case err != nil:
		return err
	case !bytes.Equal(there, content):
		return framework.Business("NAME_TAKEN", "%s is there already, with other content", target)
	}
	tx.SetOutput("Delivered to", target)
	return nil
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}
