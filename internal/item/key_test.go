package item

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/value"
)

// Stores hold these hashes. If one changes, every key that was paid looks new.
func TestBusinessKeysNeverChange(t *testing.T) {
	for _, c := range []struct {
		reference, keyColumns, invoice string
		hash, twin, columns            string
	}{
		{"INV-7", "invoiceno", "INV-7", "7506cbd3aa26e48e4e7a868e2950752e", "5fd28e3b2cec1e1d26e66aaf883ea19e", "invoiceno"},
		{"INV-7", "", "INV-7", "7506cbd3aa26e48e4e7a868e2950752e", "5fd28e3b2cec1e1d26e66aaf883ea19e", "invoiceno"},
		{"inv-7", "", "inv-7", "7506cbd3aa26e48e4e7a868e2950752e", "5fd28e3b2cec1e1d26e66aaf883ea19e", "invoiceno"},
		{"INV–7", "", "INV–7", "e7309655a176fd08ec1baadc52ff66b1", "5fd28e3b2cec1e1d26e66aaf883ea19e", "invoiceno"},
		{"1001", "", "1001", "fe675fe7aaee830b6fed09b64e034f84", "8a007f8c18cadceb3665e0a56e6483cd", "invoiceno"},
		{"1001.0", "", "1001.0", "fe675fe7aaee830b6fed09b64e034f84", "8a007f8c18cadceb3665e0a56e6483cd", "invoiceno"},
		{"001001", "", "001001", "ac4c8e9867776e5909e2ed257a850642", "8a007f8c18cadceb3665e0a56e6483cd", "invoiceno"},
		{"2026-03-04", "", "2026-03-04", "187b7190d313a50a32f6be4608f08611", "edc2a119a0d533f4e68a794f8b494d14", "invoiceno"},
		{"Müller / INV-7", "vendor,invoiceno", "INV-7", "acc72ee9a2b6ac69a21b62b1d3fa9ebc", "2ed439f7f761a479c52708735a378139", "vendor invoiceno"},
		{"in no column", "", "INV-7", "364e773654cb2c30682acf1e5c43ecf5", "865d2fbc4fca228b7381f647042c2d13", ""},
	} {
		it := &Item{Reference: c.reference, Data: value.Data{
			{Name: "Invoice No", Value: value.TextValue(c.invoice)},
			{Name: "Vendor", Value: value.TextValue("Müller")},
			{Name: "Amount", Value: value.TextValue("1250.50")},
		}}
		key := it.BusinessKey(c.keyColumns)
		assert.Equal(t, []string{c.hash, c.twin, c.columns}, []string{key.Hash, key.Twin, key.Columns}, c.reference)
	}
}
