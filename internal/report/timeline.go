package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/reframe/reframe/internal/duration"
	"github.com/reframe/reframe/internal/wording"
)

const (
	maxTimelines = 5    // the latest jobs
	maxBars      = 600  // above this, or maxLanes, attempts are counted in columns
	maxLanes     = 16   // workers
	chartColumns = 90   // columns across a counted timeline
	plotLeft     = 70.0 // the drawing is 1,000 units wide
	plotWidth    = 920.0
	laneHeight   = 26.0
	countsHeight = 120.0
)

// attemptsByJob is when each attempt of each job ran.
type attemptsByJob struct{ jobs map[int64]*jobAttempts }

// jobAttempts keeps the first maxBars attempts whole, and of them all what is needed to count them in columns.
type jobAttempts struct {
	bars        []timedAttempt
	ends        [len(statuses)][]int64 // by status
	count       int
	first, last int64
	workers     map[int]bool
}

type timedAttempt struct {
	start, end     int64 // Unix nanoseconds
	worker, status int
	label          string
}

type timeline struct {
	Caption string
	Height  float64
	Bars    []bar
	Lanes   []tick
	Ticks   []tick
}

type bar struct {
	X, Y, W, H  float64
	Status, Tip string
}

type tick struct {
	At           float64
	Text, Anchor string
}

func (h *attemptsByJob) add(row Row) {
	for _, a := range row.Attempts {
		if a.Started.IsZero() {
			continue
		}
		if h.jobs == nil {
			h.jobs = map[int64]*jobAttempts{}
		}
		r := timedAttempt{start: a.Started.UnixNano(), end: a.Started.UnixNano(), worker: a.Worker, status: colourIndex(a.Status)}
		if a.Ended.After(a.Started) {
			r.end = a.Ended.UnixNano()
		}
		job := h.jobs[a.Job]
		if job == nil {
			job = &jobAttempts{first: r.start, last: r.end, workers: map[int]bool{}}
			h.jobs[a.Job] = job
		}
		job.count++
		job.first, job.last = min(job.first, r.start), max(job.last, r.end)
		job.workers[r.worker] = true
		job.ends[r.status] = append(job.ends[r.status], r.end)
		if len(job.bars) < maxBars {
			r.label = fmt.Sprintf("%.80s: %s %.80s", cmp.Or(row.Reference, row.Key), a.Status, a.Code)
			job.bars = append(job.bars, r)
		}
	}
}

// timelines draws each job on its own, since days may lie between two of them.
func (h *attemptsByJob) timelines() (drawn []timeline, earlier int) {
	jobs := slices.Sorted(maps.Keys(h.jobs))
	earlier = max(len(jobs)-maxTimelines, 0)
	for _, job := range jobs[earlier:] {
		drawn = append(drawn, draw(job, h.jobs[job]))
	}
	return drawn, earlier
}

func draw(job int64, all *jobAttempts) timeline {
	runs, first, last := all.bars, all.first, all.last
	workers := slices.Sorted(maps.Keys(all.workers))
	length := time.Duration(max(last-first, 1))
	along := func(at int64) float64 { return float64(at-first) / float64(length) }
	t := timeline{Caption: fmt.Sprintf("Job %d: %s in %s, from %s", job, wording.Count(all.count, "attempt", "attempts"),
		duration.Brief(length), time.Unix(0, first).Format(time.DateTime))}

	if all.count <= maxBars && len(workers) <= maxLanes {
		t.Height = laneHeight * float64(len(workers))
		for i, w := range workers {
			t.Lanes = append(t.Lanes, tick{At: laneHeight*float64(i) + 17, Text: fmt.Sprintf("Worker %d", w)})
		}
		// Failures are drawn last, so that a short one is not covered.
		slices.SortStableFunc(runs, func(a, b timedAttempt) int { return a.status - b.status })
		for _, r := range runs {
			t.Bars = append(t.Bars, bar{
				X: tenths(plotLeft + plotWidth*along(r.start)), W: tenths(max(plotWidth*(along(r.end)-along(r.start))-0.6, 1.5)),
				Y: laneHeight*float64(slices.Index(workers, r.worker)) + 3, H: laneHeight - 6,
				Status: statuses[r.status].name, Tip: r.label + " (" + duration.Brief(time.Duration(r.end-r.start)) + ")",
			})
		}
	} else {
		t.Caption += "; each column counts those that ended in " + duration.Brief(length/chartColumns)
		t.countColumns(all, along)
	}

	layout := time.TimeOnly
	if length < 10*time.Second {
		layout += ".000"
	} else if length > 24*time.Hour {
		layout = "2 Jan 15:04"
	}
	for i, anchor := range []string{"start", "middle", "middle", "middle", "end"} {
		at := time.Unix(0, first).Add(length / 4 * time.Duration(i))
		t.Ticks = append(t.Ticks, tick{plotLeft + plotWidth*float64(i)/4, at.Format(layout), anchor})
	}
	return t
}

func (t *timeline) countColumns(all *jobAttempts, along func(int64) float64) {
	var counts [chartColumns][len(statuses)]int
	var sums [chartColumns]int
	for status, ends := range all.ends {
		for _, end := range ends {
			slot := min(int(along(end)*chartColumns), chartColumns-1)
			counts[slot][status]++
			sums[slot]++
		}
	}
	tallest := slices.Max(sums[:])
	t.Height = countsHeight
	t.Lanes = []tick{{At: 18, Text: wording.Thousands(tallest)}, {At: countsHeight, Text: "0"}}
	for slot, byStatus := range counts {
		y := countsHeight
		for status, n := range byStatus {
			if n == 0 {
				continue
			}
			height := max((countsHeight-10)*float64(n)/float64(tallest), 2)
			y -= height
			t.Bars = append(t.Bars, bar{
				X: tenths(plotLeft + plotWidth*float64(slot)/chartColumns), W: tenths(plotWidth/chartColumns - 1),
				Y: tenths(y), H: tenths(height),
				Status: statuses[status].name, Tip: statuses[status].name + ": " + wording.Thousands(n),
			})
		}
	}
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }
