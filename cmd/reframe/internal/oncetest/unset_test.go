package oncetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withoutOncePer(t *testing.T) *office {
	o := onSQLite(t)
	o.oncePer = ""
	return o
}

func TestOncePerBatchRepeatsWithNoRefusalOrWarning(t *testing.T) {
	eachRoad(t, func(o *office, by road) {
		o.oncePer = "batch"
		for _, month := range []string{"january", "february"} {
			j := by(o, month, invoices("rent")...)
			assert.Empty(o, o.check(j))
			out := o.run(j)
			assert.Zero(o, out.Exit)
			assert.Empty(o, out.warnings)
			o.run(j)
		}
		require.Equal(o, "rent rent", o.paid())
		assert.NotEqual(o, o.payments[0].key, o.payments[1].key)
	})
}

func TestARepeatThatNobodyChoseIsWarnedOf(t *testing.T) {
	for name, by := range map[string]road{"sheet": (*office).sheet, "queue": (*office).queue} {
		t.Run(name, func(t *testing.T) {
			o := withoutOncePer(t)
			monday := o.sheet("monday", invoices("A1")...)
			assert.Empty(t, o.check(monday))
			assert.Empty(t, o.run(monday).warnings)
			assert.Empty(t, o.check(monday), "its rows are finished")

			tuesday := by(o, "tuesday", invoices("A1", "B1")...)
			if tuesday.Queue == "" {
				tuesday.Batch = "tuesday"
			}
			for _, warnings := range []string{o.check(tuesday), o.run(tuesday).warnings} {
				assert.Regexp(t, `will run again: A1, .*OncePer`, warnings)
				assert.NotContains(t, warnings, "B1")
			}
			assert.Equal(t, "A1 A1 B1", o.paid())
		})
	}
}

func TestCarryingOnWithOneBatchRespectsTheOthers(t *testing.T) {
	o := withoutOncePer(t)
	o.run(o.sheet("monday", invoices("A1")...))
	o.run(o.sheet("tuesday", invoices("B1")...))
	week := o.sheet("week", invoices("A1", "B1", "C1")...)
	assert.Contains(t, o.check(week), "A1, B1")
	require.ErrorContains(t, o.try(week).refusal, `in the batch "monday"`)
	assert.Zero(t, o.run(week.named("monday")).Exit)
	assert.Equal(t, "A1 B1 C1", o.paid())
}

func TestAStepInDoubtIsNeverRepeated(t *testing.T) {
	eachRoad(t, func(o *office, by road) {
		o.oncePer = ""
		o.run(o.sheet("monday", invoices("A1")...).with(failing(afterMoney, errFroze)))
		tuesday := by(o, "tuesday", invoices("A1")...)
		if tuesday.Queue == "" {
			tuesday.Batch = "tuesday"
		}
		assert.Equal(o, 3, o.run(tuesday).Exit)
		assert.Equal(o, "A1", o.paid())
	})
}

func TestAForgottenNameIsRefused(t *testing.T) {
	for _, oncePer := range []string{"", "key"} {
		o := onSQLite(t)
		o.oncePer = oncePer
		j := o.sheet("in", invoices("A1")...)
		o.run(j.with(robot{name: "ap"}))
		j.Plugin = true
		require.ErrorContains(t, o.try(j.with(robot{name: "bot"})).refusal, "--name ap")
		assert.Equal(t, "A1", o.paid())
	}
}
