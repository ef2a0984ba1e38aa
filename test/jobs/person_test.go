package jobs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestARetryThroughAWorkflowThatTheBotHasLost(t *testing.T) {
	inOffice(t, "a sheet", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_WORKFLOW=refund")
		o.answer("mail A", "system")
		o.expect(3, o.run())
		o.handle(nil)
		o.expect(0, o.command("items", "retry", o.id("A"), "--workflow", "refund"))
		o.seen()

		o.env = append(o.env, "TEST_WORKFLOW=")
		o.expect(3, o.run("--set", "MaxRetryNumber=2"))
		assert.NotContains(t, o.seen(), " A", "the usual steps do not run in its place")
		assert.Equal(t, []string{"UNKNOWN_WORKFLOW", ""}, o.column("in.results.xlsx", "Bot Error Code"))
		assert.Contains(t, o.column("in.results.xlsx", "Bot Message")[0], `"refund"`)

		// The row waits for a person, who can still have it finished.
		o.expect(0, o.command("items", "retry", o.id("A")))
		o.expect(0, o.run())
		assert.Equal(t, "open, check A, mail A, close", o.seen())
		assert.Equal(t, map[string]int{"A": 1, "B": 1}, o.payments())
	})
}

func TestAPersonsEditAgainstTheSheet(t *testing.T) {
	inOffice(t, "the sheet stays the same", func(t *testing.T, o *office) {
		editRefusedRow(o)
		o.sheet("in.xlsx", "B=20", "A=10") // saved again, in another order
		o.expect(0, o.run())
		assert.Equal(t, []string{"20", "11"}, o.column("in.results.xlsx", "Paid"))

		o.seen()
		assert.Equal(t, 2, o.expect(0, o.run()).DoneEarlier, "the sheet's old amount is no change")
		assert.Empty(t, o.seen())
	})
	inOffice(t, "the sheet changes before the retry", func(t *testing.T, o *office) {
		editRefusedRow(o)
		o.sheet("in.xlsx", "A=12", "B=20")
		o.expect(0, o.run())
		assert.Equal(t, []string{"12", "20"}, o.column("in.results.xlsx", "Paid"), "the later word counts")
		assert.Equal(t, map[string]int{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "the sheet changes after the retry", func(t *testing.T, o *office) {
		editRefusedRow(o)
		o.expect(0, o.run())
		o.sheet("in.xlsx", "A=12", "B=20")
		o.expect(3, o.run())
		assert.Equal(t, []string{"DATA_CHANGED", ""}, o.column("in.results.xlsx", "Bot Error Code"))

		o.sheet("in.xlsx", "A=11", "B=20") // what was paid
		o.expect(0, o.run())
		assert.Equal(t, []string{"11", "20"}, o.column("in.results.xlsx", "Paid"))
		assert.Equal(t, map[string]int{"A": 1, "B": 1}, o.payments())
	})
}

// editRefusedRow has the bank refuse row A, whose amount is 10, and a person retry it with 11.
func editRefusedRow(o *office) {
	config := excelize.NewFile()
	for sheet, rows := range map[string][2][]any{
		"Settings":      {{"Name", "Value"}},
		"Constants":     {{"Name", "Value"}},
		"RetryRules":    {{"Code", "Policy", "AllowEdit"}, {"REFUSED", "never", true}},
		"RetryPolicies": {{"Name", "MaxRetries"}, {"never", 0}},
	} {
		_, err := config.NewSheet(sheet)
		require.NoError(o.t, err)
		require.NoError(o.t, config.SetSheetRow(sheet, "A1", &rows[0]))
		require.NoError(o.t, config.SetSheetRow(sheet, "A2", &rows[1]))
	}
	require.NoError(o.t, config.DeleteSheet("Sheet1"))
	require.NoError(o.t, config.SaveAs(o.path("Config.xlsx")))

	o.env = append(o.env, "TEST_OUTPUT_AMOUNT=1")
	o.answer("check A", "business")
	o.expect(0, o.run())
	o.handle(nil)
	o.expect(0, o.command("items", "retry", o.id("A"), "--set", "Amount=11"))
}
