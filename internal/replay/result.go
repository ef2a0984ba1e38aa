package replay

import (
	"os"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// Result is what happened.
type Result struct {
	File          *format.File
	Trace, states []string
	Runs          []format.Run
	Jobs          []JobEnd
	Items         []*Item
	ByName        map[string]*Item
	faults        faultSet
	Calls         []Call
	zone          *time.Location
	Redact        func(string) string
	Steps         []store.StepInfo
	// unmasked holds the outputs that observed shows masked.
	unmasked map[*yaml.Node]table.Value
	// MaxRetries is the most retries that any run could give, and timesOut whether steps have a limit.
	MaxRetries int
	HasTimeout bool

	// Store holds the scenario's jobs and items until Close.
	Store            *store.Store
	screenshotFolder string // for screenshots
	// leftOpen ends the applications of the runs that did not close them.
	leftOpen []func()
}

// JobEnd is how one job ended.
type JobEnd struct {
	runner.Outcome
	Err     error
	Crashed bool
	// EndCount counts the times that End was entered, and open is true if no Close followed the last Open.
	EndCount int
	LeftOpen bool
}

// Call is a point that was passed, for the how-manieth time, and after how many added faults.
type Call struct {
	Point
	Number, AddedFired int
}

// Item is an item as the scenario knows it: a row, or a queue's retry chain.
type Item struct {
	Name     string
	Position int
	id       int64 // of the first in its chain
	Attempts int
	// Ran counts the times that each step had its effect.
	Ran map[string]int
	// Unsure holds the real steps that failed in a way that leaves their effect unknown.
	Unsure map[string]bool
	// effects holds the outputs of the steps whose last start had its effect.
	effects   map[string]format.Data
	followUps []framework.FollowUp
	Chain     []*store.Item // when all runs are over
}

func (s *Item) Last() *store.Item { return s.Chain[len(s.Chain)-1] }

// Close ends the applications that the runs left open, and discards the store.
func (p *Result) Close() {
	for _, end := range p.leftOpen {
		end()
	}
	_ = p.Store.Close()
	if p.screenshotFolder != "" {
		_ = os.RemoveAll(p.screenshotFolder)
	}
}
