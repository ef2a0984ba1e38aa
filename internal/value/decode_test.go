package value

import (
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
)

func decodes[T any](t *testing.T, show func(T) string, good map[string]string, bad map[string][]string) {
	t.Helper()
	for text, want := range good {
		var got T
		if assert.NoError(t, TextValue(text).Decode(&got), text) {
			assert.Equal(t, want, show(got), text)
		}
	}
	for says, texts := range bad {
		for _, text := range texts {
			assert.ErrorContains(t, TextValue(text).Decode(new(T)), says, text)
		}
	}
}

func sprint[T any](v T) string { return fmt.Sprint(v) }

func TestTypedNumbers(t *testing.T) {
	decodes(t, decimal.Decimal.String, map[string]string{
		"12.50": "12.5", "12,50": "12.5", "1.234,00": "1234", "1,234.56": "1234.56", "1,234,567": "1234567", "12,34,567.5": "1234567.5",
		"1\u00a0234,5": "1234.5", "1’234.50": "1234.5", "0.125": "0.125", "1234.567": "1234.567", ".5": "0.5", "007": "7", " +3 ": "3",
		"$1,234.50": "1234.5", "-$5": "-5", "$-5": "-5", "12,50 €": "12.5", "EUR 5": "5", "R$ 5,10": "5.1", "Fr. 20.–": "20", "5 kr.": "5",
		"(12.50)": "-12.5", "($12.50)": "-12.5", "12.50-": "-12.5", "−4": "-4", "12.5%": "0.125", "1.5e3": "1500", "１２": "12",
	}, map[string][]string{
		"DecimalMark":   {"1.234", "1,234", "$12,345"},
		"not a number":  {"abc", "1,23,4", "1.2.3", "12 34", "--5", "(-5)", "(5", "5 CR", "5k", "INV-5", "EUR-5", "1-2", "NaN", "1e9999", "0x10", "$5%", "."},
		"empty":         {"", " "},
		"Excel has":     {"1.23457E+15", "1,23E+15"},
		"the error #N/": {"#N/A"},
	})
	decodes(t, sprint[int8], map[string]string{"12.0": "12", "-128": "-128"}, map[string][]string{"whole": {"12.5"}, "range": {"128"}})
	decodes(t, sprint[uint], nil, map[string][]string{"range": {"-1"}})
	decodes(t, sprint[bool], map[string]string{"Yes": "true", "0": "false", "": "false"}, map[string][]string{"neither": {"2"}})
	decodes(t, sprint[netip.Addr], map[string]string{"10.0.0.1": "10.0.0.1"}, map[string][]string{"not valid": {"ten"}})
}

func TestTypedDatesAndDurations(t *testing.T) {
	const day = "2026-03-04T00:00:00Z"
	decodes(t, func(t time.Time) string { return t.Format(time.RFC3339Nano) }, map[string]string{
		"2026-03-04": day, "2026/3/4": day, "20260304": day, "4 March 2026": day, "Mar 4, 2026": day, "04-MAR-26": day,
		"Wednesday, March 4th, 2026": day, "4. März 2026": day, "4 de marzo de 2026": day, "2026年3月4日": day,
		"25/03/2026": "2026-03-25T00:00:00Z", "3/25/76": "1976-03-25T00:00:00Z", "03.03.2026": "2026-03-03T00:00:00Z",
		"2026-03-04 14:30": "2026-03-04T14:30:00Z", "3/25/2026 12:05 AM": "2026-03-25T00:05:00Z",
		"2026-03-04T14:30:00.5-05:30": "2026-03-04T14:30:00.5-05:30",
	}, map[string][]string{
		"DateOrder":  {"01/02/2026", "1.2.26", "01-02-2026 10:00"},
		"not a date": {"31/02/2026", "2026-13-01", "March 2026", "soon", "46085", "26-03-04", "2026-03-04 25:00", "14:30", "4 Mar 2026 or so"},
	})
	decodes(t, sprint[time.Duration], map[string]string{
		"90": "1m30s", "0,5": "500ms", "90s": "1m30s", "1h 30m": "1h30m0s", "5 minutes": "5m0s", "36:00": "36h0m0s", "2:30 PM": "14h30m0s",
	}, map[string][]string{"not a duration": {"soon", "1:75", "5%", "1 2s"}})
}

func TestMistakesInTheTargetAreNotCellErrors(t *testing.T) {
	type invoice struct{ No string }
	type misspelt struct {
		A int `col:"A,optinal"`
	}
	for _, target := range []any{nil, invoice{}, (*invoice)(nil), new(int), &struct{ A func() }{}, &struct{ a int }{1}, &misspelt{}} {
		err := Data{{"A", TextValue("1")}}.Decode(target, Origin{})
		assert.ErrorContains(t, err, "cannot decode")
		assert.False(t, errors.As(err, new(CellErrors)))
	}
}
