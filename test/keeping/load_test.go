package keeping_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/store/storetest"
)

func TestAKilledLoadLeavesNoRowAndKeepsNoRobotOut(t *testing.T) {
	const count = 5000 // more than SQLite's cache holds, so that some are on disk when it is killed
	o := newOffice(t, storetest.SQLite(t))
	var rows []string
	for i := range count {
		rows = append(rows, fmt.Sprintf("INV-%d,Acme,%d.50", i, 1+i%7))
	}
	o.write("large.csv", rows...)
	o.write("small.csv", "A,Acme,1")

	o.killInCommit("Load", fmt.Sprintf("INSERT ON items WHEN new.sheet_row = %d", count),
		"run", "--input", o.path("large.csv"), "--key", "Invoice")
	assert.Empty(o, o.rows(o.location)["items"])
	o.run(0, "small.csv")
	o.run(0, "large.csv", "--max-items", "2")
	assert.Len(o, o.rows(o.location)["items"], 1+count)
	o.paidOnce("A", "INV-0", "INV-1")
}
