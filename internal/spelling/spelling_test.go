package spelling

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	choices := []string{"Amount", "Amounts", "InvoiceNumber", "No"}
	for name, want := range map[string]string{
		"AMOUT": "Amount", "amountss": "Amounts", "Invoice": "", "x": "", "": "", "Vendor": "",
	} {
		assert.Equal(t, want, Nearest(name, choices, strings.ToLower, 2), name)
	}
	assert.Equal(t, "InvoiceNumber", NearestOrPrefix("Invoice", choices, strings.ToLower, 2))
	assert.Empty(t, NearestOrPrefix("In", choices, strings.ToLower, 2))
}
