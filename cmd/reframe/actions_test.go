package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/testenv"
)

// An actionCase is a state of an item, and what a person may do to it.
type actionCase struct {
	name string
	// row makes the item a sheet's row, and blankKey one without a key. Otherwise it is in a queue.
	row, blankKey bool
	// reach takes a new item to the state, which subject.describe gives as is.
	reach func(*subject)
	is    string
	// accepts has the state that each accepted verb leaves. All others are refused, except Review.
	accepts map[item.Verb]string
}

var actionCases = []actionCase{{
	name: "new", reach: func(*subject) {}, is: "New",
	accepts: map[item.Verb]string{item.Delete: "Deleted"},
}, {
	name: "in progress", reach: func(s *subject) { s.take() }, is: "InProgress",
}, {
	name: "in the middle of a Once step", reach: func(s *subject) { s.take(payStarted) }, is: "InProgress pay?",
}, {
	name: "successful", reach: func(s *subject) { s.work(framework.Successful, payDone) }, is: "Successful paid",
	accepts: map[item.Verb]string{item.Delete: "Deleted paid"},
}, {
	name: "failed", reach: (*subject).fail, is: "Failed waiting",
	accepts: map[item.Verb]string{
		item.Retry:          "Retried > New retrying",
		item.RetryFromStart: "Retried > New retrying",
		item.RetryEdited:    "Retried > New retrying Amount=99",
		item.RetryWorkflow:  "Retried > New retrying by-post",
		item.Resolve:        "Failed resolved",
		item.Discard:        "Failed discarded",
		item.Delete:         "Deleted",
	},
}, {
	name:  "failed after its Once step",
	reach: func(s *subject) { s.work(framework.BusinessException, payDone) }, is: "Failed waiting paid",
	accepts: map[item.Verb]string{
		item.Retry:          "Retried > New retrying paid",
		item.RetryFromStart: "Retried > New retrying",
		item.RetryEdited:    "Retried > New retrying paid Amount=99",
		item.RetryWorkflow:  "Retried > New retrying paid by-post",
		item.Resolve:        "Failed resolved paid",
		item.Discard:        "Failed discarded paid",
		item.Delete:         "Deleted paid",
	},
}, {
	name: "in doubt", reach: (*subject).doubt, is: "Failed waiting pay?",
	accepts: map[item.Verb]string{
		item.SettleDone:    "Retried > New paid",
		item.SettleNotDone: "Retried > New",
		item.Resolve:       "Failed resolved pay?",
		item.Discard:       "Failed discarded pay?",
	},
}, {
	name: "in doubt and discarded",
	reach: func(s *subject) {
		s.doubt()
		s.act(item.Discard)
	},
	is:      "Failed discarded pay?",
	accepts: map[item.Verb]string{item.Delete: "Deleted pay?"},
}, {
	name: "unreadable",
	reach: func(s *subject) {
		s.fail()
		s.damage()
	},
	is:      "Failed waiting",
	accepts: map[item.Verb]string{item.Resolve: "Failed resolved", item.Discard: "Failed discarded", item.Delete: "Deleted"},
}, {
	name: "unreadable and in doubt",
	reach: func(s *subject) {
		s.doubt()
		s.damage()
	},
	is:      "Failed waiting pay?",
	accepts: map[item.Verb]string{item.Resolve: "Failed resolved pay?", item.Discard: "Failed discarded pay?"},
}, {
	name: "resolved",
	reach: func(s *subject) {
		s.fail()
		s.act(item.Resolve)
	},
	is:      "Failed resolved",
	accepts: map[item.Verb]string{item.Delete: "Deleted"},
}, {
	name: "retried",
	reach: func(s *subject) {
		s.fail()
		s.act(item.Retry)
	},
	is:      "Retried > New retrying",
	accepts: map[item.Verb]string{item.Delete: "Deleted > New retrying"},
}, {
	name: "deleted",
	reach: func(s *subject) {
		s.fail()
		s.act(item.Delete)
	},
	is: "Deleted",
}, {
	name: "new row", row: true, reach: func(*subject) {}, is: "New",
}, {
	name: "row in progress", row: true, reach: func(s *subject) { s.take() }, is: "InProgress",
}, {
	name: "done row", row: true, reach: func(s *subject) { s.work(framework.Successful, payDone) }, is: "Successful paid",
}, {
	name: "failed row", row: true, reach: (*subject).fail, is: "Failed waiting",
	accepts: map[item.Verb]string{
		item.Retry:          "New retrying",
		item.RetryFromStart: "New retrying",
		item.RetryEdited:    "New retrying Amount=99",
		item.RetryWorkflow:  "New retrying by-post",
		item.Resolve:        "Failed resolved",
		item.Discard:        "Failed discarded",
	},
}, {
	name: "failed row that left its sheet", row: true,
	reach: func(s *subject) {
		s.fail()
		s.load()
	},
	is: "Failed",
}, {
	name: "row in doubt", row: true, reach: (*subject).doubt, is: "Failed waiting pay?",
	accepts: map[item.Verb]string{
		item.SettleDone:    "New paid",
		item.SettleNotDone: "New",
		item.Resolve:       "Failed resolved pay?",
		item.Discard:       "Failed discarded pay?",
	},
}, {
	name: "row in doubt that left its sheet", row: true,
	reach: func(s *subject) {
		s.doubt()
		s.load()
	},
	is: "Failed waiting pay?",
	accepts: map[item.Verb]string{
		item.SettleDone:    "New paid",
		item.SettleNotDone: "Deleted",
		item.Resolve:       "Failed resolved pay?",
		item.Discard:       "Failed discarded pay?",
	},
}, {
	name: "row with a blank key", row: true, blankKey: true, reach: func(*subject) {}, is: "Failed waiting",
	accepts: map[item.Verb]string{item.Resolve: "Failed resolved", item.Discard: "Failed discarded"},
}, {
	name: "done row whose sheet changed", row: true,
	reach: func(s *subject) {
		s.work(framework.Successful, payDone)
		s.load("11")
	},
	is: "Successful waiting paid",
	accepts: map[item.Verb]string{
		item.RetryFromStart: "New Amount=11",
		item.Resolve:        "Successful paid Amount=11",
		item.Discard:        "Successful paid Amount=11",
	},
}, {
	name: "unreadable row whose sheet changed", row: true,
	reach: func(s *subject) {
		s.work(framework.SystemException, payDone)
		s.load("11")
		s.damage()
	},
	is:      "Failed waiting paid",
	accepts: map[item.Verb]string{item.Resolve: "Failed resolved paid", item.Discard: "Failed discarded paid"},
}, {
	name: "unreadable done row whose sheet changed", row: true,
	reach: func(s *subject) {
		s.work(framework.Successful, payDone)
		s.load("11")
		s.damage()
	},
	is:      "Successful waiting paid",
	accepts: map[item.Verb]string{item.Resolve: "Successful paid", item.Discard: "Successful paid"},
}, {
	name: "failed row whose sheet changed after its Once step", row: true,
	reach: func(s *subject) {
		s.work(framework.SystemException, payDone)
		s.load("11")
	},
	is: "Failed waiting paid",
	accepts: map[item.Verb]string{
		item.Retry:          "New retrying paid Amount=11",
		item.RetryFromStart: "New retrying Amount=11",
		item.RetryEdited:    "New retrying paid Amount=99",
		item.RetryWorkflow:  "New retrying paid by-post Amount=11",
		item.Resolve:        "Failed resolved paid Amount=11",
		item.Discard:        "Failed discarded paid Amount=11",
	},
}}

var personVerbs = []item.Verb{
	item.Retry, item.RetryFromStart, item.RetryEdited, item.RetryWorkflow,
	item.Resolve, item.Discard, item.SettleDone, item.SettleNotDone, item.Delete,
}

func TestCommandConsoleAndAPIAgreeOnAnAction(t *testing.T) {
	testenv.Slow(t, "tries every action on every kind of item, in three ways")
	t.Parallel()
	site := newActionSite(t)
	for _, c := range actionCases {
		t.Run(c.name, func(t *testing.T) {
			// All that must change nothing is tried on this one.
			s := site.subject(t, c)
			require.Equal(t, c.is, s.describe())
			before := s.item()
			checkOffers(s, c)
			for _, verb := range personVerbs {
				want, accepted := c.accepts[verb]
				reason := before.CheckAction(verb)
				require.Equal(t, accepted, reason == nil, "the rule on %q: %v", verb, reason)
				for _, d := range doors {
					switch {
					case !d.has(verb):
					case c.row && d.queuesOnly:
						assert.Error(t, d.do(s, verb), "%s: %s", d.name, verb)
					case accepted:
						fresh := site.subject(t, c)
						assert.NoError(t, d.do(fresh, verb), "%s: %s", d.name, verb)
						assert.Equal(t, want, fresh.describe(), "%s: %s", d.name, verb)
					default:
						why := strings.TrimPrefix(reason.Error(), "item") // the console gives it a capital
						assert.ErrorContains(t, d.do(s, verb), why, "%s: %s", d.name, verb)
					}
					require.Equal(t, before, s.item(), "%s: %s", d.name, verb)
				}
			}
			if !c.row {
				require.NoError(t, s.setReviewStatus("Verified"))
				assert.Equal(t, "Verified", s.item().Review)
				assert.Equal(t, c.is, s.describe(), "a review changes nothing else")
			}
		})
	}
}

// checkOffers wants the item's page to offer all that is accepted, and `items show` to advise some of it.
func checkOffers(s *subject, c actionCase) {
	accepted := slices.Collect(maps.Keys(c.accepts))
	assert.ElementsMatch(s, accepted, s.offeredByConsole(), "the item's page")
	advised := s.advisedByCommand()
	assert.Subset(s, accepted, advised, "items show")
	assert.Equal(s, strings.Contains(c.is, "waiting"), len(advised) > 0, "items show advises %v", advised)
}
