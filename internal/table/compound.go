package table

import "encoding/binary"

// isCutOff reports a compound file, the container of an .xls, that ends before a sector which its
// allocation table has in use. LibreOffice would convert the rows before the cut without a word.
func isCutOff(raw []byte) bool {
	const headerBytes, tablesAt, free = 512, 76, 0xFFFFFFFF
	if len(raw) < headerBytes || raw[30] != 9 && raw[30] != 12 {
		return true
	}
	size := 1 << raw[30]
	number := func(at int) int64 { return int64(binary.LittleEndian.Uint32(raw[at:])) }
	start := func(sector int64) int64 { return (sector + 1) * int64(size) }
	var tables []int64
	for at := tablesAt; at < headerBytes; at += 4 {
		tables = append(tables, number(at))
	}
	count := number(44)
	for more := number(68); int64(len(tables)) < min(count, int64(len(raw)/size)); {
		if start(more+1) > int64(len(raw)) {
			return true
		}
		end := int(start(more+1)) - 4
		for at := int(start(more)); at < end; at += 4 {
			tables = append(tables, number(at))
		}
		more = number(end)
	}
	for i, table := range tables[:min(count, int64(len(tables)))] {
		if start(table+1) > int64(len(raw)) {
			return true
		}
		for entry := range size / 4 {
			next := number(int(start(table)) + 4*entry)
			if next != free && next != 0 && start(int64(i*size/4+entry)) >= int64(len(raw)) {
				return true
			}
		}
	}
	return false
}
