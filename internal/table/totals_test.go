package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/reframe/reframe/internal/value"
)

func passedNumbers(t *Table) []int {
	var numbers []int
	for _, r := range t.PassedOver {
		numbers = append(numbers, r.Number)
	}
	return numbers
}

// markedRows takes the ! off the lines that have one, and returns their numbers.
func markedRows(lines string) (string, []int) {
	var numbers []int
	all := strings.Split(lines, " / ")
	for i, line := range all {
		if rest, marked := strings.CutPrefix(line, "!"); marked {
			all[i], numbers = rest, append(numbers, i+1)
		}
	}
	return strings.Join(all, " / "), numbers
}

// In these sheets, a line that begins with ! is no transaction, and every other is one.
func TestTotalsAreToldByStructure(t *testing.T) {
	const (
		head = "Vendor|Document|Amount / "
		v1   = "V1|1901|100 / V1|1902|12 / V1|1903|30 / "
		v2   = "V2|1904|50 / V2|1905|7 / "
	)
	for name, lines := range map[string]string{
		"bare subtotals":     head + v1 + "!V1||142 / " + v2 + "!V2||57 / !||199",
		"numbers alone":      head + v1 + "!||142 / " + v2 + "!||57 / !||199",
		"no grand total":     head + v1 + "!V1||142 / " + v2 + "!V2||57",
		"labelled":           head + v1 + "!V1 Total||142 / " + v2 + "!V2 Total||57 / !Grand Total||199",
		"label first":        head + v1 + "!Total V1||142 / " + v2 + "!Total V2||57 / !Total||199",
		"unknown language":   head + v1 + "!V1 yhteensä||142 / " + v2 + "!V2 yhteensä||57 / !Kaikki yhteensä||199",
		"label as document":  head + v1 + "!V1|Result|142 / " + v2 + "!V2|Result|57 / !Overall Result||199",
		"counts":             head + v1 + "!V1|3 items|142 / " + v2 + "!V2|2 items|57",
		"bare counts":        head + v1 + "!V1|3|142 / " + v2 + "!V2|2|57",
		"stars":              head + v1 + "!*||142 / " + v2 + "!*||57 / !**||199",
		"stars and names":    head + v1 + "!* V1||142 / " + v2 + "!* Account V2||57 / !**||199",
		"stars, wrong sums":  head + v1 + "!*||140 / " + v2 + "!*||58 / !**||7",
		"stars in a column":  "|Vendor|Document|Amount / |V1|1901|100 / |V1|1902|12 / !*|V1||112 / |V2|1903|5 / !*|V2||5 / !**|||117",
		"a group of one":     head + "V0|1900|9 / !V0||9 / " + v1 + "!V1||142 / V2|1904|50 / !V2||50 / !||201",
		"only groups of one": head + "V1|1901|9 / !V1||9 / V2|1902|50 / !V2||50 / !||59",
		"one has no total":   head + "V0|1900|9 / " + v1 + "!V1||142 / " + v2 + "!V2||57 / !||208",
		"blank rows between": head + v1 + " / !V1||142 /  / " + v2 + " / !V2||57",
		"vendor named once":  head + "V1|1901|100 / |1902|12 / !||112 / V2|1903|50 / |1904|7 / !||57 / !||169",
		"totals above":       head + "!||199 / !V1||142 / " + v1 + "!V2||57 / V2|1904|50 / V2|1905|7",
		"credit notes":       head + "V1|1901|100 / V1|1902|-100 / !V1||0 / V2|1903|-5 / V2|1904|-7 / !V2||-12 / !||-12",
		"trailing minus":     head + "V1|1901|1.100,50- / V1|1902|12,25 / !V1||1.088,25- / V2|1903|7,00- / V2|1904|3,00- / !V2||10,00-",
		"brackets":           head + "V1|1901|(1,100.50) / V1|1902|$12.25 / !V1||(1,088.25) / V2|1903|7",
		"rounded to cents":   head + "V1|1901|33.33 / V1|1902|33.33 / V1|1903|33.33 / !V1||100.00 / V2|1904|7",
		"stale grand total":  head + v1 + "!V1||142 / " + v2 + "!V2||57 / !||250",
		"tax under a total":  head + v1 + "!|Net|142 / !|VAT 20%|28.4 / !|To pay|170.4",
		"carried forward":    head + v1 + "!Carried forward||142 / !Vendor|Document|Amount / !Brought forward||142 / V2|1904|5",
		"vendor numbers":     head + "100234|1901|100 / 100234|1902|12 / !100234||112 / 100235|1903|5 / !100235||5 / !||117",
		"short numbers":      head + "V1|1|100 / V1|2|12 / !V1||112 / V2|3|50 / !V2||50 / V3|4|7",
		"three levels": "Company|Vendor|Document|Amount / DE|V1|A-1|10 / DE|V1|A-2|20 / !DE|V1||30 / DE|V2|A-3|5 / !DE|V2||5 / " +
			"!DE|||35 / FR|V1|A-4|1 / FR|V1|A-5|2 / !FR|V1||3 / !FR|||3 / !|||38",
		"each currency": "Vendor|Document|Amount|Currency / V1|A-1|10|EUR / V1|A-2|7|USD / V1|A-3|20|EUR / V1|A-4|1|USD / " +
			"!V1||30|EUR / !V1||8|USD / V2|A-5|4|EUR",
		"an average beside":     "Vendor|Document|Price|Amount / V1|A-1|2|10 / V1|A-2|3|20 / !V1||2.5|30 / V2|A-3|4|7",
		"dated":                 "Vendor|Document|Date|Amount / V1|A-1|2026-03-01|10 / V1|A-2|2026-03-02|20 / !V1||2026-03-31|30 / V2|A-3|2026-03-04|7",
		"names only":            "Team|Person|Hours / Red|Ann|8 / Red|Bo|6 / !Red|Ergebnis|14 / Blue|Cy|5 / Blue|Di|4 / !Blue|Ergebnis|9",
		"names, one alone":      "Team|Person|Hours / Tan|Ed|3 / !Tan|Ergebnis|3 / Red|Ann|8 / Red|Bo|8 / !Red|Ergebnis|16",
		"two columns":           "Vendor|Amount / North|10 / North|20 / !North Total|30 / South|5 / !South Total|5 / !Grand Total|35",
		"a name that sums":      "Name|Hours / Anna|8 / Bela|6 / !Soma|14",
		"stale, with word":      "Name|Hours / Anna|8 / Bela|6 / !Total|15",
		"long, no word":         "Name|Hours / Ann|8 / Bo|6 / Cy|7 / Di|3 / Ed|5 / !Yhteensä|29",
		"a trailer that counts": "Type|Invoice|Amount / D|A1|10.25 / D|A2|20.50 / D|A3|1.50 / !T|3|32.25",
		"a day of one":          head + "Acme|1901|100.10 / !||100.10",
		"one, named again":      head + "Acme|1901|100.10 / !Acme||100.10",
		"balances":              head + "A|1901|100.25 / B|1902|-220.10 / C|1903|2.10 / !||117.75",
		"stale, no word":        head + "V1|1901|100.11 / V1|1902|12.12 / V1|1903|30.13 / !||199.35",
		"rows added since":      head + "V1|1901|10.11 / V1|1902|12.12 / V1|1903|300 / !||22.23",
		"durations":             "Name|Day|Time / A|Mon|6:00 / A|Tue|7:30 / !A||13:30 / B|Mon|1:00 / B|Tue|2:15 / !B||3:15",
		"named regions": "Vendor|Amount / Ann|10.25 / Bob|20.50 / Cy|1.10 / !North|31.85 / Di|7.15 / Ed|2.20 / Fay|4.30 / " +
			"!South|13.65 / !All regions|45.50",
		"named, round":     "Vendor|Amount / Ann|10 / Bob|20 / !North|30 / Di|7 / Ed|2 / !South|9 / !All|39",
		"named, one alone": "Vendor|Amount / Ann|10.25 / Bob|20.50 / !North|30.75 / Di|7.15 / !South|7.15 / !All|37.90",
		"page numbers":     head + v1 + "!Page 1 of 2 / !" + head + "V2|1904|50",
		"page titles":      "Open items||Page 1 /  / " + head + v1 + "!Open items||Page 2 / !" + head + "V2|1904|50",

		"equals the sum":           head + v1 + "V1|1904|142 / V2|1905|284",
		"equals it among totals":   head + v1 + "V1|1904|142 / !V1||284 / V2|1905|284 / V2|1906|284 / !V2||568",
		"lacks only a vendor":      head + v1 + "|1904|142 / V2|1905|5",
		"lacks only a document":    head + v1 + "!V1||142 / V2|1904|50 / V2||7 / !V2||57",
		"a vendor called Total":    head + v1 + "Total|1904|142 / Total|1905|7 / !Total||149",
		"Total in the middle":      "Vendor|Amount / Shell|10 / Total|70 / Esso|5",
		"Total at the end":         "Vendor|Amount / Esso|10 / Shell|20 / Total|7",
		"Total with a city":        "Vendor|City|Amount / Esso|Oslo|10 / Shell|Rome|20 / Total|Paris|70",
		"Soma":                     "Name|Hours / Anna|8 / Bela|6 / Soma|7",
		"Soma works longest":       "Name|Hours / Anna|8 / Bela|6 / Soma|9",
		"Suma has no note":         "Name|Note|Hours / Anna|a|8 / Bela|b|6 / Suma||7",
		"a starred transaction":    "|Vendor|Document|Amount / |V1|1901|10 / |V1|1902|20 / *|V1|1903|30 / |V2|1904|5",
		"bullets":                  "Item|Amount / * pens|10 / * ink|20 / * paper|30 / * tape|1",
		"masked cards":             "Card|Name|Amount / **** **** 1234|Ann|10 / **** **** 5678|Bo|20 / **** **** 9012||30 / 4444|Cy|1",
		"serial numbers add up":    "Id|Vendor|Amount / 1|North|10 / 2|South|20 / 3||30 / 4|West|1",
		"the same amount again":    "Name|Note|Amount / Ann|x|10 / Ann||10 / Bo|y|4",
		"an optional note":         "Name|Note|Hours / Ann|x|4 / Ann|y|4 / Ann||8 / Bo||3 / Cy||2 / Di||7",
		"no order number":          "Vendor|PO|Amount / Acme|4501|100 / Beta|4502|150 / Gamma||250 / Delta|4503|75",
		"two round ones by chance": "Name|PO|Hours / Bo|4500|4 / Cy|4503|4 / Di||8 / Ed|4509|8 / Jo|4512|4 / Lu||4 / Oz|4515|1",
		"none in the first row":    "Vendor|Ref|Amount / Acme||300 / Beta|R1|100 / Cy|R2|200",
		"none after a credit":      "Vendor|Doc|Amount / A|1|100 / A|2|-100 / B||0 / C|4|5",
		"a sum before the total":   "Vendor|Amount / Ann|10.25 / Bob|20.50 / Cy|30.75 / !Total|61.50",
		"times that add up":        "Name|Start / Ann|8:00 / Bo|8:00 / Cy|16:00 / Di|9:00",
		"instalments":              "Vendor|Amount / North|10 / North|10 / North|20 / North|40",
		"a name that equals a sum": "Vendor|Amount / North|10 / South|20 / East|30 / West|60",
	} {
		t.Run(name, func(t *testing.T) {
			lines, want := markedRows(lines)
			keys := []string{""}
			if strings.Contains(lines, "Document") {
				keys = append(keys, "Vendor,Document")
			}
			for _, path := range bothForms(t, lines) {
				for _, key := range keys {
					tbl := mustRead(t, path, Options{TotalsRows: "skip", Key: key})
					tbl.PassedOver = slices.DeleteFunc(tbl.PassedOver, func(r PassedRow) bool { return r.Number < tbl.HeaderRow })
					assert.Equal(t, want, passedNumbers(tbl), "%s, key %q", path, key)
					if _, err := Read(path, Options{Key: key}); want == nil {
						assert.NoError(t, err)
					} else {
						assert.ErrorContains(t, err, "TotalsRows")
					}
				}
			}
		})
	}
}

func TestTheKeyHelpsToTellTotals(t *testing.T) {
	const lines = "Invoice|Line|Amount / "
	for _, c := range []struct{ key, lines string }{
		{"Invoice", lines + "A1|1|10.25 / A1|2|20.50 / !A1||30.75 / A2|1|3.10 / !A2||3.10"},
		{"Invoice", lines + "A0|1|3.10 / !A0||3.10 / A1|1|10.25 / A1|2|20.50 / !A1||30.75"},
		{"Invoice", lines + "A1|1|3.10 / !A1||3.10"},
		{"Invoice", "Invoice|Qty|Price|Amount / A1|2|5.5|11 / A1|7|1.25|8.75 / !A1|||19.75 / A2|3|2|6 / !A2|||6"},
		{"Invoice", lines + "A1|1|10 / A1||10 / A2|1|3"},
		{"Vendor", "Vendor|PO|Amount / Acme|4501|100 / Beta|4502|150 / Gamma||250 / Delta|4503|75 / Echo|4504|19"},
		{"Vendor", "Vendor|PO|Amount / Acme|4501|100.10 / Beta|4502|150.25 / Gamma||250.35 / Delta|4503|75 / !||575.70"},
		{"Vendor", "Vendor|PO|Amount / Ann|4501|10 / Bo|4502|15 / !North||25 / Cy|4503|7 / Di|4504|2 / !South||9"},
		{"Name", "Name|Amount / Ann|10.5 / Bob|3.2 / Cy|13.7 / Di|1"},
	} {
		lines, want := markedRows(c.lines)
		for _, path := range bothForms(t, lines) {
			tbl := mustRead(t, path, Options{TotalsRows: "skip", Key: c.key, GroupRows: true})
			assert.Equal(t, want, passedNumbers(tbl), c.lines)
		}
	}
}

func TestAFormulaThatAddsCellsOfItsColumnIsATotal(t *testing.T) {
	for _, formula := range []string{"=B2+B3", "=$B$2+B3", "=SUM(B2,B3)", "=ROUND(SUM(B2:B3),0)"} {
		tbl := mustRead(t, sheetFile(t, "Name|Amount / Ann|10.5 / Bob|3.2 / To pay|"+formula), Options{TotalsRows: "skip"})
		assert.Equal(t, []int{4}, passedNumbers(tbl), formula)
	}
	for _, last := range []string{"A-3|=B2+B3", "Cy|=B3+1", "Cy|=B3"} {
		assert.Len(t, mustRead(t, sheetFile(t, "Id|Amount / A-1|10.5 / A-2|3.2 / "+last), Options{}).Rows, 3, last)
	}
}

func TestAnExcelTableIsBelievedAboutARowWithAName(t *testing.T) {
	const rows = "Vendor|PO|Amount / Acme|4501|100.10 / Beta|4502|150 / "
	for _, o := range []Options{{}, {Table: "Pay"}, {Table: "Pay", Key: "Vendor", TotalsRows: "skip"}} {
		tbl := mustRead(t, withRanges(t, rows+"Gamma||250.10", "Pay=A1:C4"), o)
		assert.Len(t, tbl.Rows, 3)
		assert.Contains(t, strings.Join(tbl.Warnings, ""), "equals the sum")
	}
	_, err := Read(withRanges(t, rows+"Total||250.10", "Pay=A1:C4"), Options{Table: "Pay"})
	assert.ErrorContains(t, err, "TotalsRows")
}

func TestEveryWordForATotalIsSeen(t *testing.T) {
	for word := range strings.FieldsSeq("TOTAL Sub-total Sous-total Totaal Eindtotaal Totale Totalt Sum Summe Zwischensumme " +
		"Somme Suma Gesamtergebnis Razem Celkem Toplam Average Итого Всего 合計 小计 합계") {
		assert.Equal(t, labelled, wordMark(value.TextValue(word)), word)
	}
	assert.Equal(t, noMark, wordMark(value.TextValue("Some summer totality")))
}

func TestARowThatEqualsAllAboveItIsMentioned(t *testing.T) {
	tbl := mustRead(t, sheetFile(t, "Vendor|Amount / North|10 / South|20 / East|30 / West|60"), Options{})
	require.Len(t, tbl.Warnings, 1)
	assert.Contains(t, tbl.Warnings[0], `row 5: this row ("West", "60") equals the sum of those above it`)
}

func TestTotalsMayAddUpHiddenRowsOrNot(t *testing.T) {
	for _, total := range []string{"142", "130"} {
		f := excelize.NewFile()
		fill(t, f, "Sheet1", "Vendor|Document|Amount", "V1|A-1|100", "V1|A-2|12", "V1|A-3|30", "V1||"+total, "V2|A-4|5")
		require.NoError(t, f.SetRowVisible("Sheet1", 3, false))
		tbl := mustRead(t, save(t, f), Options{HiddenRows: "skip", TotalsRows: "skip"})
		assert.Equal(t, []PassedRow{
			{3, "it is hidden or filtered out, and HiddenRows is skip", `"V1", "A-2", "12"`},
			{5, "it looks like a totals row, and TotalsRows is skip", `"V1", "` + total + `"`},
		}, tbl.PassedOver)
	}
}

func TestAnyReportKeepsExactlyItsDocuments(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		// Each style has the lines for a vendor's total, a company's, and the whole report's.
		style := rapid.SampledFrom([][3]string{
			{"COMPANY;VENDOR;", "COMPANY;;", ";;"},
			{";;", ";;", ";;"},
			{"*;;", "**;;", "***;;"},
			{";VENDOR Total;", "COMPANY Total;;", "Grand Total;;"},
			{"COMPANY;VENDOR;Wynik", "COMPANY;Wynik;", "Wynik całkowity;;"},
		}).Draw(r, "style")
		text, want, all := "Company;Vendor;Document;Amount\n", []string{}, 0
		line := func(start string, company, vendor, cents int) {
			names := strings.NewReplacer("COMPANY", fmt.Sprint("C", company), "VENDOR", fmt.Sprint("V", vendor))
			amount := fmt.Sprintf("%d,%02d", max(cents, -cents)/100, max(cents, -cents)%100)
			if cents < 0 {
				amount += "-"
			}
			text += names.Replace(start) + ";" + amount + "\n"
		}
		for company := range rapid.IntRange(1, 3).Draw(r, "companies") {
			ofCompany := 0
			for vendor := range rapid.IntRange(2, 9).Draw(r, "vendors") {
				ofVendor := 0
				for _, cents := range rapid.SliceOfN(rapid.SampledFrom([]int{100, 200, 300, -100, 12345, -99950}), 1, 4).Draw(r, "amounts") {
					want = append(want, fmt.Sprint(190000+3*len(want)))
					line("COMPANY;VENDOR;"+want[len(want)-1], company, vendor, cents)
					ofVendor += cents
				}
				line(style[0], company, vendor, ofVendor)
				ofCompany += ofVendor
			}
			line(style[1], company, 0, ofCompany)
			all += ofCompany
		}
		line(style[2], 0, 0, all)
		b := &Book{path: "report.csv", text: text}
		tbl, err := b.Table(Options{TotalsRows: "skip", Key: rapid.SampledFrom([]string{"", "Vendor,Document"}).Draw(r, "key")})
		require.NoError(r, err, text)
		var got []string
		for _, row := range tbl.Rows {
			got = append(got, row.Values[2].Text)
		}
		require.Equal(r, want, got, text)
	})
}
