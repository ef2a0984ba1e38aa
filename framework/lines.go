package framework

import "github.com/reframe/reframe/internal/value"

// Lines returns the item's rows in their sheet's order, each with all its values. With GroupRows they
// are the rows that share its key. Any other item has one line, which is its Data.
func (tx *Transaction) Lines() []Data {
	var lines []Data
	for _, line := range value.Lines(value.Data(tx.whole())) {
		lines = append(lines, Data(line.Data))
	}
	return lines
}

// DecodeLines fills the slice that target points to with the item's Lines, each as by
// [Transaction.Decode]. A field of the bot's Row that is tagged `col:",lines"` does the same, and
// has `check` validate the lines too.
func (tx *Transaction) DecodeLines(target any) error {
	return tx.Decode(value.LinesInto{Slice: target})
}

// UseData gives the transaction the Data and Lines of an [Item]'s or a [Checkpoint]'s data. The
// machine calls it.
func (tx *Transaction) UseData(data Data) {
	tx.given = value.Data(data)
	if tx.Config != nil {
		tx.given = value.InZone(tx.given, tx.Config.Framework().TimeZone)
	}
	tx.Data = Data(value.Shared(tx.given))
}

// whole is Data together with the item's lines.
func (tx *Transaction) whole() Data { return Data(value.WithShared(tx.given, value.Data(tx.Data))) }
