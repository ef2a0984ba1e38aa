package sqldb

import (
	"slices"
	"sync"
	"time"
)

// shortestAbsence is the least delay that counts as the database's absence.
const shortestAbsence = time.Second

// absences are the times for which this process could not write: outages, and others' long writes.
type absences struct {
	mu sync.Mutex
	// list leaves out each that a later one outlasted, so it runs from the longest to the latest.
	list []absence
}

type absence struct {
	length time.Duration
	end    time.Time
}

// note records the time since began, if that is long enough.
func (a *absences) note(began time.Time) {
	length := time.Since(began)
	if length < shortestAbsence {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.list = slices.DeleteFunc(a.list, func(earlier absence) bool { return earlier.length <= length })
	a.list = append(a.list, absence{length, time.Now()})
}

func (a *absences) backSince(atLeast time.Duration) time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, last := range slices.Backward(a.list) {
		if last.length >= atLeast {
			return last.end
		}
	}
	return time.Time{}
}

// BackSince is when this process last saw the end of an outage, or of a wait to write, that lasted
// atLeast. It is on this machine's clock, and zero if there was none.
func (db *DB) BackSince(atLeast time.Duration) time.Time { return db.dialect.backSince(atLeast) }
