package console

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store/storetest"
)

func TestAnItemListsTheOthersWithItsKeyInTheUsersFolders(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := newSite(t, location)
		s.queue("Payroll", "HR", invoice("INV-1", "Offline", "5"), invoice("INV-2", "Litware", "5"))
		s.run("Payroll") // item 1 fails, and has a retry copy
		s.queue("Bonuses", "HR/Extra", invoice("inv-1", "Litware", "5"))
		bonus := fmt.Sprintf(`<a href="/items/%d">Bonuses</a>`, s.latest("inv-1").ID)
		s.runSheet("March", invoice("INV-1", "Litware", "5"))
		ann, harry := s.user("ann", "admin"), s.user("harry", "admin", "hr")
		page := ann.page("/items/1")
		assert.Contains(t, page, bonus)
		assert.Contains(t, page, "March")
		assert.NotContains(t, ann.page("/items/2"), "Other items with this key")

		s.queue("Secrets", "Finance", slices.Repeat([]item.Draft{invoice("INV-1", "Litware", "5")}, sameKeyLimit)...)
		assert.Contains(t, ann.page("/items/1"), "and 2 older")
		page = harry.page("/items/1")
		assert.Contains(t, page, bonus)
		assert.NotRegexp(t, `Secrets|March|\d older|/items/\d+">Payroll`, page)
	})
}

func TestALargeStoreIsSearchedForOtherSpellingsOnRequest(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Payroll", "", invoice("INV-1", "Litware", "5"))
	s.queue("Bonuses", "", invoice("inv-1", "Litware", "5"))
	s.queue("Claims", "", invoice("INV-1", "Litware", "5"))
	s.sql(`UPDATE items SET id = 900000 WHERE id = 3`)
	c := s.user("ann", "admin")
	page := c.page("/items/1")
	assert.Contains(t, page, "Claims")
	assert.NotContains(t, page, "Bonuses")
	assert.Contains(t, page, `href="/items/1?spellings=all"`)
	assert.Contains(t, c.page("/items/1?spellings=all"), "Bonuses")
}
