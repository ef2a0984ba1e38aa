package age_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/testenv"
)

var seeds = flag.Uint64("seeds", 1, "how many ways to wipe a part of each page")

const pageSize = 4096

// A past is what a store went through, and a last day on which all that it paid comes again, with one new invoice.
type past struct {
	oncePer string
	days    func(o *office) []func(*store.Store) error
	last    func(o *office, db *store.Store) error
}

const (
	usual     = "%04d,10"
	changed   = "%04d,99"
	respelled = "%d,10"
	fresh     = "9999"
)

var pasts = map[string]past{
	"keys that come in another file": {
		oncePer: "key",
		days: func(o *office) []func(*store.Store) error {
			return []func(*store.Store) error{
				func(db *store.Store) error {
					o.down = true
					return o.run(db, o.sheet("monday", invoices(1, 3, usual)))
				},
				func(db *store.Store) error {
					o.down = false
					return o.run(db, o.sheet("tuesday", invoices(1, 6, usual)))
				},
				func(db *store.Store) error {
					o.purge(db)
					return o.run(db, o.sheet("wednesday", invoices(7, 15, usual)))
				},
			}
		},
		last: func(o *office, db *store.Store) error {
			return o.run(db, o.sheet("thursday", slices.Concat(
				invoices(1, 2, changed), invoices(3, 4, respelled), invoices(5, 9, usual),
				invoices(10, 12, changed), invoices(13, 15, respelled), []string{fresh + ",1"})))
		},
	},
	"batches that are run again": {
		oncePer: "batch",
		days: func(o *office) []func(*store.Store) error {
			return []func(*store.Store) error{
				func(db *store.Store) error { return o.run(db, o.sheet("may", invoices(1, 5, usual))) },
				func(db *store.Store) error {
					o.purge(db)
					return o.run(db, o.sheet("june", invoices(1, 4, usual)))
				},
				func(db *store.Store) error { return o.run(db, o.sheet("june", invoices(1, 9, usual))) },
				func(db *store.Store) error { return o.run(db, o.sheet("july", invoices(1, 5, usual))) },
			}
		},
		last: func(o *office, db *store.Store) error {
			return errors.Join(o.run(db, o.sheet("may", invoices(1, 5, usual))),
				o.run(db, o.sheet("june", append(invoices(1, 9, usual), fresh+",1"))))
		},
	},
	"a queue that passes over what it knows": {
		days: func(o *office) []func(*store.Store) error {
			return []func(*store.Store) error{
				func(db *store.Store) error {
					o.createQueue(db)
					return errors.Join(o.add(db, invoices(1, 5, usual)), o.run(db, theQueue))
				},
				func(db *store.Store) error {
					o.purge(db)
					return o.add(db, invoices(6, 15, usual))
				},
				func(db *store.Store) error { return o.run(db, theQueue) },
			}
		},
		last: func(o *office, db *store.Store) error {
			return errors.Join(o.add(db, append(invoices(1, 15, usual), fresh+",1")), o.run(db, theQueue))
		},
	},
}

// onFile opens a store with this content, and returns the content that work leaves. Each has a path of its own, so
// that this machine's notes of Once steps cannot come to its aid.
func onFile(t *testing.T, content []byte, work func(*store.Store) error) ([]byte, error) {
	path := filepath.Join(t.TempDir(), "store.db")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	db, err := store.OpenChecked(t.Context(), path)
	if err != nil {
		return nil, err
	}
	err = errors.Join(work(db), db.Close())
	left, readErr := os.ReadFile(path)
	require.NoError(t, readErr)
	return left, err
}

// damaged returns, by what was done to it, the last of a store's versions with one page spoilt. The first is of a
// new store, whose pages say nothing of any work.
func damaged(versions [][]byte) map[string][]byte {
	whole, found := versions[len(versions)-1], map[string][]byte{}
	pageOf := func(file []byte, n int) []byte {
		return file[min(len(file), n*pageSize):min(len(file), (n+1)*pageSize)]
	}
	for n := range len(whole) / pageSize {
		if bytes.Equal(pageOf(whole, n), pageOf(versions[0], n)) {
			continue
		}
		tried := map[string]bool{string(pageOf(whole, n)): true}
		spoil := func(how string, change func(page []byte)) {
			content := bytes.Clone(whole)
			page := pageOf(content, n)
			change(page)
			if !tried[string(page)] {
				tried[string(page)], found[fmt.Sprintf("page %d %s", n+1, how)] = true, content
			}
		}
		for day, version := range versions {
			spoil(fmt.Sprint("as on day ", day), func(page []byte) { copy(page, pageOf(version, n)) })
		}
		spoil("wiped", func(page []byte) { clear(page) })
		for seed := range *seeds {
			random := rand.New(rand.NewPCG(seed, uint64(n)))
			from := pageSize - 1 - random.IntN(pageSize>>random.IntN(5)) // a page fills from its end
			to := min(pageSize, from+512<<random.IntN(4))
			spoil(fmt.Sprintf("wiped from %d to %d", from, to), func(page []byte) { clear(page[from:to]) })
		}
	}
	for _, lost := range []int{100, pageSize / 2, pageSize, 3 * pageSize} {
		found[fmt.Sprint("cut short by ", lost)] = whole[:len(whole)-lost]
	}
	return found
}

func TestAStoreWithAnyPageDamagedRefusesOrPaysNothingTwice(t *testing.T) {
	testenv.Slow(t, "runs a job for each page of a store")
	for name, p := range pasts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := &office{T: t, oncePer: p.oncePer}
			content, err := onFile(t, nil, func(*store.Store) error { return nil })
			require.NoError(t, err)
			versions := [][]byte{content}
			for _, day := range p.days(o) {
				content, err = onFile(t, content, day)
				require.NoError(t, err)
				versions = append(versions, content)
			}
			lastDay := func(content []byte) error {
				o.paid = nil
				_, err := onFile(t, content, func(db *store.Store) error { return p.last(o, db) })
				return err
			}
			require.NoError(t, lastDay(content))
			require.Equal(t, []string{fresh}, o.paid, "a sound store")

			all, refused := damaged(versions), 0
			for how, content := range all {
				if lastDay(content) != nil {
					refused++
				}
				assert.Contains(t, []string{"[]", "[" + fresh + "]"}, fmt.Sprint(o.paid), how)
			}
			t.Logf("%d of %d were refused", refused, len(all))
			assert.NotZero(t, refused)
		})
	}
}
