package console

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/store/storetest"
)

func TestUploadNamesACorrectionThatItSkips(t *testing.T) {
	s := newSite(t, storetest.SQLite(t))
	s.queue("Invoices", "", invoice("A", "Litware", "30"))
	c := s.user("dan", "dispatcher")
	page := c.upload("list.csv", []byte("No;Amount\nA;3\nB;2\n")).text
	page = c.post("/queues/1/upload", formOf("token", hidden(page, "token"), "key", "No")).text
	assert.Contains(t, page, "The data differs for 1 known reference: A.")
}
