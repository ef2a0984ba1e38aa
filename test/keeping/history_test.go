package keeping_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHistoryCrossesBatchesQueuesAndBots(t *testing.T) {
	onBothDatabases(t, func(o *office) {
		o.write("march.csv", "INV-1,Acme,999")
		o.run(0, "march.csv")
		o.exits(0, "items", "discard", "1", "--note", "a duplicate")
		o.fillQueue("inv-1")
		o.botName = "other"
		o.write("april.csv", "INV-1,Acme,5", "INV-10,Bolt,5")
		o.run(0, "april.csv")
		o.write("may.csv", "X,Core,5")
		o.run(0, "may.csv")

		assert.Regexp(o, `(?s)has 3 items.*batch "march" of the bot "payer".*OVER_LIMIT.*discard by .*a duplicate`+
			`.*queue "work".*batch "april" of the bot "other".*Successful in job 3`, o.exits(0, "items", "history", "Inv-1"))
		lines := strings.SplitAfter(o.exits(0, "items", "history", "INV-1", "--json"), "\n")
		assert.Len(o, lines, 4)
		assert.Equal(o, o.exits(0, "items", "list", "--queue", "work", "--json"), lines[1])

		assert.Contains(o, o.exits(0, "items", "list", "--reference", "INV-10"), `"INV-10" is in the batch "april"`)
		assert.NotContains(o, o.exits(0, "items", "list", "--reference", "none"), "items history")
		assert.Contains(o, o.exits(0, "items", "history", "none"), "has 0 items")
		o.exits(2, "items", "history", " ")
	})
}
