package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestDelimitedText(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Id\tName\r\n007\tMüller; Söhne\r\n")
	require.NoError(t, err)
	for text, want := range map[string]string{
		utf16: "Id|Name / 2:007|Müller; Söhne",
		"\uFEFFId;Name;Sum\r\n007;\"a; b\";12,50\r\n8;c;1.234,00": "Id|Name|Sum / 2:007|a; b|12,50 / 3:8|c|1.234,00",
		"Id|Name\n1|a, b\n":                           "Id|Name / 2:1|a, b",
		"sep=;\nA, B;C\n1,5;2\n":                      "A, B|C / 2:1,5|2",
		"Id,Name\r1,a\r":                              "Id|Name / 2:1|a",
		"Id,Name\r1,\"a\nb\nc\nd\"\r2,e\r":            "Id|Name / 2:1|a\nb\nc\nd / 3:2|e",
		"Id,Name\r1,5\" pipe\r2,\"a\nb\"\r":           "Id|Name / 2:1|5\" pipe / 3:2|a\nb",
		"Id,Name\r1,a\r\n":                            "Id|Name / 2:1|a",
		"Id,Name\r\r\n1,a\r\r\n\r\r\n2,\"b\"\r\r\n":   "Id|Name / 2:1|a / 4:2|b",
		"sep=;\r\r\nId;Name\r\r\n1;a\r\r\r\n":         "Id|Name / 2:1|a",
		"Id,Name\r\n1,\"a\r\r\r\nb\"\r\n":             "Id|Name / 2:1|a\r\r\nb",
		"\"Id\"\r\r\n\"a\"\"\r\r\nb\"\r\r\n":          "Id / 2:a\"\r\nb",
		"Id,Name\r\r\n5\" pipe,\"a\"\r\r\n":           "Id|Name / 2:5\" pipe|a",
		"March\nId,Name\r1,a\r2,b":                    "Id|Name / 3:1|a / 4:2|b",
		"Id,Name\n1,a\rb\n2,\"c\r\r\r\rd\"\n":         "Id|Name / 2:1|a\rb / 3:2|c\r\r\r\rd",
		"Id,Note\n\n1,\"a\n\nb\"\n  \n2,c\n":          "Id|Note / 3:1|a\n\nb / 5:2|c",
		"Id,Address\n1,\"High St\nRome, Italy\"\n":    "Id|Address / 2:1|High St\nRome, Italy",
		"Id\tNote\tSum\n1\t\"a\nb\"\t5\n":             "Id|Note|Sum / 2:1|a\nb|5",
		"Id, Name\n1, \"a, b\"\n":                     "Id|Name / 2:1|a, b",
		"Id,Part\n1,5\" pipe\n2,x\n":                  "Id|Part / 2:1|5\" pipe / 3:2|x",
		"Id,Zip\n1,=\"02035\"\n":                      "Id|Zip / 2:1|02035",
		"Id,Name\n1,a,\n2,b,\n":                       "Id|Name / 2:1|a / 3:2|b",
		"Id,Name,\n1,a\n2,b":                          "Id|Name / 2:1|a / 3:2|b",
		"Id,Name,Note\n1,a\n2,b,x\n3,c,\n":            "Id|Name|Note / 2:1|a| / 3:2|b|x / 4:3|c|",
		"Name\na\nb;c\nd\n":                           "Name / 2:a / 3:b;c / 4:d",
		"Sales, March\nBy Ann, Oslo\nId;Sum\n1;2,5\n": "Id|Sum / 4:1|2,5",
	} {
		tbl, err := Read(write(t, "a.txt", text), Options{})
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, shown(tbl), text)
		}
	}
}

func TestBadTextIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"Id,Name\n1,a\n2,M\xfcller\n":                              "line 3 is not UTF-8",
		"\uFEFFId,Name\n1,M\xfcller\n":                             "line 2 is not UTF-8",
		"Id\tText\tSum\n1\t\"Big bag\t10,50\n2\tPipe 5\"\t20,25\n": "row 2: quotes join 2 lines",
		"Id;Text;Sum\n1;\"Big;1\n2;x;2\n3;Pipe 5\";3\n":            "row 2: quotes join 3 lines",
		"|Id|Text|Sum|\n|1|A|B|1,50|\n|2|A|2,25|\n":                "Replace that bar",
		"I\x00d\x00":                                   "NUL",
		"Id,Name\n1,\"a\n2,b\n":                        "line 2 is not closed",
		"Id,Name,Sum\n1,Acme, Inc,5\n2,b,6\n":          "row 2: the line has 4 values",
		"Id,Name,Note\n1,Acme, Inc,\n2,b,\n":           "row 2: the line has 4 values",
		"To\na@x;b@x\nc@x;d@x\n":                       "row 2: the line has 2 values",
		"Id,Sum\n1,12,50\n2,3,40\n":                    "row 2: the line has 3 values",
		"Name,Sum\nAnn,12,50\nBo,3,40\n":               "row 2: the line has 3 values",
		"Name,City\nLee, Ann,Oslo\nTan, Bo,Rome\n":     "row 2: the line has 3 values",
		"Sum\n12,50\n3,40\n":                           "row 2: the line has 2 values",
		"Id,Name,Sum,Note\n1,a,5,\n2,6,late\n3,c,7,\n": "row 3: the line has only 3",
		"Id,Sum,Note\n1,500,\n2,60":                    "cut off",
	} {
		_, err := Read(write(t, "a.csv", text), Options{})
		assert.ErrorContains(t, err, want, text)
	}
}
