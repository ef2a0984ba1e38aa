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
		want                           [3]string // the hash, the twin and the columns
	}{
		{"INV-7", "invoiceno", "INV-7", [3]string{"7506cbd3aa26e48e4e7a868e2950752e", "765be894fd2fd4b4deb50cce9d3e30ae", "invoiceno"}},
		{"INV-7", "", "INV-7", [3]string{"7506cbd3aa26e48e4e7a868e2950752e", "765be894fd2fd4b4deb50cce9d3e30ae", "invoiceno"}},
		{"inv-7", "", "inv-7", [3]string{"7506cbd3aa26e48e4e7a868e2950752e", "765be894fd2fd4b4deb50cce9d3e30ae", "invoiceno"}},
		{"INV–7", "", "INV–7", [3]string{"e7309655a176fd08ec1baadc52ff66b1", "765be894fd2fd4b4deb50cce9d3e30ae", "invoiceno"}},
		{"1001", "", "1001", [3]string{"fe675fe7aaee830b6fed09b64e034f84", "5e457b2f4d016ccc3a15c0164e808ed3", "invoiceno"}},
		{"1001.0", "", "1001.0", [3]string{"fe675fe7aaee830b6fed09b64e034f84", "5e457b2f4d016ccc3a15c0164e808ed3", "invoiceno"}},
		{"001001", "", "001001", [3]string{"ac4c8e9867776e5909e2ed257a850642", "5e457b2f4d016ccc3a15c0164e808ed3", "invoiceno"}},
		{"2026-03-04", "", "2026-03-04", [3]string{"187b7190d313a50a32f6be4608f08611", "31f7ffdc6f7f409dfa8062b86e684bba", "invoiceno"}},
		{"Müller / INV-7", "vendor,invoiceno", "INV-7", [3]string{"acc72ee9a2b6ac69a21b62b1d3fa9ebc", "765be894fd2fd4b4deb50cce9d3e30ae", "vendor invoiceno"}},
		{"in no column", "", "INV-7", [3]string{"364e773654cb2c30682acf1e5c43ecf5", "865d2fbc4fca228b7381f647042c2d13", ""}},
	} {
		it := &Item{Reference: c.reference, Data: value.Data{
			{Name: "Invoice No", Value: value.TextValue(c.invoice)},
			{Name: "Vendor", Value: value.TextValue("Müller")},
			{Name: "Amount", Value: value.TextValue("1250.50")},
		}}
		key := it.BusinessKey(c.keyColumns)
		assert.Equal(t, c.want, [3]string{key.Hash, key.Twin, key.Columns}, c.reference)
	}
}
