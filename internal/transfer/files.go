package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/attachment"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// maxFileBytes bounds the files of one Add, which are all in memory until its commit.
const maxFileBytes = 500 << 20

// namedFile is a path that a cell gives, and the place of that cell.
type namedFile struct{ path, place string }

// noteFiles records the files that a draft's cell in AttachColumn names. They are read only if the draft is added.
func (in *Input) noteFiles(i int, cell value.Value, bad *problems) {
	column := in.options.AttachColumn
	if column == "" {
		return
	}
	paths := strings.FieldsFunc(cell.Text, func(r rune) bool { return r == ';' || r == '\n' })
	if cell.Kind == value.Nested && json.Unmarshal([]byte(cell.Text), &paths) != nil {
		bad.add(in.place(i, column), errors.New(`give a file's name, or a list of them such as ["a.pdf", "b.pdf"]`))
		return
	}
	for _, path := range paths {
		path = strings.TrimSpace(path)
		if path != "" {
			// A sheet from Windows names the same files on any system.
			path = filepath.Clean(strings.ReplaceAll(path, `\`, "/"))
			in.files[i] = append(in.files[i], namedFile{path, in.place(i, column)})
		}
	}
}

func (in *Input) hasFiles(i int) bool { return len(in.options.Attach)+len(in.files[i]) > 0 }

// knownExactly finds the drafts with files whose very reference the queue has, so that their files need not be there.
func (in *Input) knownExactly(ctx context.Context, s *store.Store, queueID int64) ([]bool, error) {
	known, byReference := make([]bool, in.Count()), map[string]int{}
	for i, reference := range in.references {
		if in.hasFiles(i) {
			byReference[reference] = i
		}
	}
	if len(byReference) == 0 {
		return known, nil
	}
	err := s.EachReference(ctx, queueID, func(reference string) {
		if i, ok := byReference[reference]; ok {
			known[i] = true
		}
	})
	return known, err
}

func (in *Input) warnOfUnattached(known []bool) {
	var references []string
	for i, reference := range in.references {
		if known[i] && in.hasFiles(i) {
			references = append(references, reference)
		}
	}
	if len(references) > 0 {
		in.Warnings = append(in.Warnings, "Files are attached only as an item is added, so these keep the files that they have: "+
			wording.List(references, maxProblems, ", ")+".")
	}
}

// readFiles gives the additions their files.
func (in *Input) readFiles(a additions) error {
	if !slices.ContainsFunc(a.origins, in.hasFiles) {
		return nil
	}
	r := fileReader{}
	if len(in.files) > 0 {
		folder, err := filepath.Abs(in.options.AttachFolder)
		if err == nil {
			r.root, err = os.OpenRoot(folder)
		}
		if err != nil {
			return fmt.Errorf("the folder of the files cannot be opened: %w", err)
		}
		defer r.root.Close()
	}
	var bad problems
	for n, i := range a.origins {
		d := in.Draft(i)
		add := func(place string, f item.File, err error) {
			if err != nil {
				bad.add(place, err)
				return
			}
			d.Files = append(d.Files, f)
		}
		for _, path := range in.options.Attach {
			f, err := r.read(path, os.Stat, os.ReadFile)
			add("--attach", f, err)
		}
		seen := map[string]bool{} // the lines of one item often name the same file
		for _, named := range in.files[i] {
			if !seen[named.path] {
				f, err := r.readInFolder(named.path)
				add(named.place, f, err)
			}
			seen[named.path] = true
		}
		a.files[n] = d.Files
		if r.total > maxFileBytes {
			bad.add(in.place(i, in.options.AttachColumn),
				fmt.Errorf("the files up to here pass %d MB, the most for one addition; add the input in parts", maxFileBytes>>20))
			break
		}
		if err := d.Validate(); err != nil {
			bad.add(in.place(i, in.options.AttachColumn), err)
		}
	}
	return bad.err()
}

// fileReader reads attachments, and counts their bytes.
type fileReader struct {
	root  *os.Root
	total int64
}

// readInFolder keeps to the root, so that an input from outside cannot have any file of this machine attached.
func (r *fileReader) readInFolder(path string) (item.File, error) {
	folder := r.root.Name()
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	if !filepath.IsLocal(path) {
		return item.File{}, fmt.Errorf("%q is outside the folder %s; move it there, or give --attach-from its folder", path, folder)
	}
	f, err := r.read(path, r.root.Stat, r.root.ReadFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s has no file %q; correct the name, and put ; between several", folder, path)
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%q cannot be read in the folder %s (%w); it must be a file there, and no link that leads out",
			path, folder, failure.Err)
	}
	return f, err
}

// read stops taking content once the total has passed maxFileBytes.
func (r *fileReader) read(path string,
	stat func(string) (fs.FileInfo, error), readFile func(string) ([]byte, error)) (item.File, error) {
	f := item.File{Name: filepath.Base(path)}
	info, err := stat(path)
	if err != nil {
		return f, err
	}
	if !info.Mode().IsRegular() {
		return f, fmt.Errorf("%q is a folder or a device; name each file", path)
	}
	if err := attachment.Check(f.Name, info.Size()); err != nil {
		return f, err
	}
	r.total += info.Size()
	if r.total <= maxFileBytes {
		f.Content, err = readFile(path)
	}
	return f, err
}
