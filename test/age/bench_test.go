package age_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/value"
)

var oldItems = flag.Int("items", 300_000, "how many items the old store of BenchmarkAge has")

// With AGE_BOT set, the test binary is a bot with a Once step that refuses one invoice in fifty.
func TestMain(m *testing.M) {
	if os.Getenv("AGE_BOT") == "" {
		testenv.Main(m)
	}
	store.CheckFetches = false // it would slow only the young store's dry runs
	cli.Main(func() framework.Bot {
		pay := func(_ context.Context, tx *framework.Transaction) error {
			if id := tx.Data.Text("ID"); strings.HasSuffix(id, "25") || strings.HasSuffix(id, "75") {
				return framework.Business("REFUSED", "no such vendor")
			}
			return nil
		}
		return framework.Bot{Name: "payer", Steps: []framework.Step{{Name: "pay", Once: true, Run: pay}}}
	})
}

var databases = []struct {
	name   string
	create func(testing.TB) string
}{{"sqlite", storetest.SQLite}, {"postgres", storetest.Postgres}}

// BenchmarkAge compares 20 rows on a store with five years of daily work, and on one with a single earlier row.
func BenchmarkAge(b *testing.B) {
	const days = 5 * 365
	for _, database := range databases {
		for _, road := range []string{"sheet", "inbox", "queue"} {
			b.Run(database.name+"/"+road, func(b *testing.B) {
				young := newSite(b, database.create(b), road, 1, 1)
				old := newSite(b, database.create(b), road, days, *oldItems/days+1)
				f := ratios{}
				for b.Loop() {
					few, many := young.give(20), old.give(20)
					f.add("check", young.bot("check", few), old.bot("check", many))
					f.add("dry", young.bot("run --dry-run", few), old.bot("run --dry-run", many))
					f.add("run", young.bot("run", few), old.bot("run", many))
					f.add("only", young.only(), old.only())
					f.add("poll", young.poll(), old.poll())
				}
				f.report(b)
			})
		}
	}
}

// BenchmarkLedger compares 1,000 rows under OncePer=key with 1,000,000 keys in the ledger, and with 10,000.
func BenchmarkLedger(b *testing.B) {
	for _, database := range databases {
		b.Run(database.name, func(b *testing.B) {
			small := newSite(b, database.create(b), "sheet", 20, 500)
			large := newSite(b, database.create(b), "sheet", 2000, 500)
			f := ratios{}
			for b.Loop() {
				f.add("run", small.bot("run", small.give(1000)), large.bot("run", large.give(1000)))
			}
			f.report(b)
		})
	}
}

// cost is the time from start to end and, for a process, its processor time.
type cost struct{ whole, processor time.Duration }

// ratios collects each round's figures, and reports their medians.
type ratios map[string][]float64

func (f ratios) add(name string, young, old cost) {
	for unit, figure := range map[string]float64{
		"-ratio":     old.whole.Seconds() / young.whole.Seconds(),
		"-cpu-ratio": old.processor.Seconds() / young.processor.Seconds(),
		"-cpu-ms":    old.processor.Seconds() * 1000,
	} {
		if unit == "-ratio" || old.processor > 0 {
			f[name+unit] = append(f[name+unit], figure)
		}
	}
}

func (f ratios) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for name, values := range f {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], name)
	}
}

// A site is a folder with a store, to which work comes by one road.
type site struct {
	*testing.B
	dir, location, road string
	db                  *store.Store
	// given counts the invoices so far.
	given int
}

// newSite works one day of rows, and multiplies what that stored.
func newSite(b *testing.B, location, road string, days, rows int) *site {
	s := &site{B: b, dir: b.TempDir(), location: location, road: road, db: storetest.Open(b, location)}
	require.NoError(b, os.Mkdir(filepath.Join(s.dir, "inbox"), 0o750))
	if road == "queue" {
		q := store.Queue{Name: "invoices", Settings: store.DefaultSettings()}
		_, err := s.db.CreateQueue(b.Context(), "clerk", q)
		require.NoError(b, err)
	}
	s.bot("run", s.give(rows))
	if days > 1 {
		s.multiply(days, rows)
	}
	return s
}

// give brings new invoices, and returns the flags that name them.
func (s *site) give(n int) []string {
	ids := invoices(s.given+1, s.given+n, "INV-%07d")
	s.given += n
	if s.road == "queue" {
		var drafts []item.Draft
		for _, id := range ids {
			data := value.Data{{Name: "ID", Value: value.TextValue(id)}}
			drafts = append(drafts, item.Draft{Reference: id, Data: data})
		}
		_, err := s.db.Add(s.Context(), "clerk", 1, drafts, store.AllOrNothing)
		require.NoError(s, err)
		return []string{"--queue", "invoices"}
	}
	name := fmt.Sprintf("day%d.csv", s.given)
	flags := []string{"--key", "ID", "--input", name}
	if s.road == "inbox" {
		name = filepath.Join("inbox", name)
		flags = []string{"--key", "ID", "--inbox", "inbox", "--set", "InboxSettleTime=0"}
	}
	text := "ID,Vendor\n" + strings.Join(ids, ",Acme\n") + ",Acme\n"
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	return flags
}

// bot runs a command in a process of its own.
func (s *site) bot(command string, flags []string) cost {
	self, err := os.Executable()
	require.NoError(s, err)
	args := slices.Concat(strings.Fields(command), flags, []string{"--store", s.location, "--set", "OncePer=key"})
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "AGE_BOT=1")
	start := time.Now()
	out, err := cmd.CombinedOutput()
	require.NoError(s, err, "%s", out)
	return cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// only brings one invoice, and picks it.
func (s *site) only() cost {
	flags := s.give(1)
	return s.bot(fmt.Sprintf("run --only INV-%07d", s.given), flags)
}

// poll is the quickest of many looks that an idle watcher takes at the store.
func (s *site) poll() cost {
	first, err := s.db.QueueByID(s.Context(), 1)
	require.NoError(s, err)
	source := store.WatchedSource{Rows: true, File: first.Sheet.File}
	switch s.road {
	case "queue":
		source = store.WatchedSource{Queue: first.Name}
	case "inbox":
		source = store.WatchedSource{Rows: true, Inbox: first.Sheet.Arrival.Inbox}
	}
	require.NoError(s, s.db.CheckIn(s.Context(), store.Presence{ID: "watcher", Bot: "payer"}))
	times := make([]time.Duration, 50)
	for i := range times {
		start := time.Now()
		orders, err := s.db.Orders(s.Context(), "watcher", source)
		times[i] = time.Since(start)
		require.NoError(s, err)
		require.Empty(s, orders.Waiting)
	}
	return cost{whole: slices.Min(times)}
}

// multiply repeats the first day, with other keys, as days that are long past. Each had a job every hour.
func (s *site) multiply(days, rows int) {
	tables, err := store.Schema().Tables(s.Context())
	require.NoError(s, err)
	first, err := s.db.QueueByID(s.Context(), 1)
	require.NoError(s, err)
	hash := `lower(hex(randomblob(32)))`
	if s.db.Postgres {
		hash = `md5(random()::text) || md5(random()::text)`
	}
	const name, past = `'2020-01-01_' || (1000 + n) || '_day.csv'`, ` - 1000000000 - n`
	items, queue := ` + n * `+strconv.Itoa(rows), `1 + n`
	copies := map[string]int{
		"queues": days, "items": days, "ledger": days, "audit": days, "written_files": days, "jobs": days * 24,
	}
	if s.road == "queue" {
		queue, copies["queues"] = `1`, 0
	}
	changed := map[string]string{
		"queues.id": queue, "queues.name": name, "queues.name_key": name,
		"queues.sheet": `replace(sheet, '` + strings.TrimSuffix(first.Name, ".csv") +
			`', '2020-01-01_' || (1000 + n) || '_day')`,
		"items.id": `id` + items, "items.job_id": `1 + n`, "items.ended": `ended` + past,
		"items.reference": `n || reference`, "ledger.item_id": `item_id` + items,
		"ledger.key_hash":  `substr(` + hash + `, 1, length(key_hash))`,
		"ledger.twin_hash": `substr(` + hash + `, 1, length(twin_hash))`,
		"jobs.id":          `1 + n`, "jobs.guid": `guid || n`, "jobs.queue_id": `(` + queue + `) % ` + strconv.Itoa(days),
		"audit.id": `id` + items, "written_files.path": `path || n`, "queue_id": queue,
	}
	require.NoError(s, s.db.Write(s.Context(), func(t *store.Tx) error {
		err := t.AllowLongWork()
		if !t.Postgres {
			err = t.Do(`PRAGMA cache_size = -1000000`) // for this connection, so that the fill is quick
		}
		for _, table := range tables {
			if err != nil || copies[table.Name] == 0 {
				continue
			}
			var values []string
			for _, column := range table.ColumnNames() {
				values = append(values, cmp.Or(changed[table.Name+"."+column], changed[column], column))
			}
			err = t.Do(fmt.Sprintf(`WITH RECURSIVE copies (n) AS (
				SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < %d)
				INSERT INTO %s (%s) %s SELECT %s FROM copies CROSS JOIN %[2]s`, copies[table.Name], table.Name,
				strings.Join(table.ColumnNames(), ", "), t.IfPostgres(`OVERRIDING SYSTEM VALUE`),
				strings.Join(values, ", ")))
			if err == nil && table.Serial != "" {
				err = t.SetLastID(table, 0)
			}
			if err == nil && t.Postgres { // as autovacuum would have
				err = t.Do(`ANALYZE ` + table.Name)
			}
		}
		return err
	}))
	if !s.db.Postgres { // so that no job has the whole fill to move from the log to the file
		require.NoError(s, s.db.Read(s.Context(), func(t *store.Tx) error {
			return t.One(`PRAGMA wal_checkpoint(TRUNCATE)`, nil, new(int), new(int), new(int))
		}))
	}
	for n := 1; n < days && s.road == "inbox"; n++ {
		for _, ending := range []string{".csv", ".results.xlsx"} {
			path := filepath.Join(s.dir, "inbox", "done", fmt.Sprintf("2020-01-01_%d_day%s", 1000+n, ending))
			require.NoError(s, os.WriteFile(path, nil, 0o600))
		}
	}
}
