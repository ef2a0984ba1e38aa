package list_test

import (
	"context"
	"iter"
	"os"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/list"
)

// A second run finds both branches done. With --batch {date} they are worked once a day.
func ExampleOf() {
	type Branch struct{ Code, City string }

	cli.Main(func() framework.Bot {
		return framework.Bot{
			Name:   "branches",
			Source: list.Of(func(b Branch) string { return b.Code }, Branch{"HH", "Hamburg"}, Branch{"ZH", "Zürich"}),
			Steps: []framework.Step{{Name: "greet", Run: func(_ context.Context, tx *framework.Transaction) error {
				var branch Branch
				if err := tx.Decode(&branch); err != nil {
					return err
				}
				tx.Log.Info("Good morning, " + branch.City)
				return nil
			}}},
		}
	})
}

// The list is read after Open, so it may come from the application. A later run takes the new files.
func ExampleSource() {
	type File struct{ Name string }

	cli.Main(func() framework.Bot {
		var folder string
		files := func(context.Context) iter.Seq2[File, error] {
			return func(yield func(File, error) bool) {
				entries, err := os.ReadDir(folder)
				if err != nil {
					yield(File{}, err)
					return
				}
				for _, entry := range entries {
					if !yield(File{entry.Name()}, nil) {
						return
					}
				}
			}
		}
		return framework.Bot{
			Name:   "files",
			Open:   func(context.Context, *framework.Env) (err error) { folder, err = os.Getwd(); return err },
			Source: list.Source(func(f File) string { return f.Name }, files),
			Steps: []framework.Step{{Name: "note", Run: func(_ context.Context, tx *framework.Transaction) error {
				tx.Log.Info("Found " + tx.Data.Text("Name"))
				return nil
			}}},
		}
	})
}
