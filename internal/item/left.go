package item

// LeftUnfinished says whether the item is a row that has left its sheet, and that neither succeeded
// nor was closed by a person.
func (it *Item) LeftUnfinished() bool {
	return it.IsRow() && it.Row == 0 && it.Status != Successful && it.Resolution == ""
}
