package oncetest

import (
	"fmt"
	"maps"
	"slices"
)

// model is what an office expects under OncePer=key. It knows invoices and where they were handed in,
// and nothing of how the store keeps them. An invoice is known by its vendor, however its key is spelled.
type model struct {
	// places holds the invoices that each file, list and queue asks for at present.
	places map[string]map[string]bool
	// byHand are the invoices that a person paid, and discarded those that a person gave up. A deleted
	// one is given up only until it is added again.
	byHand, discarded, deleted map[string]bool
}

func newModel() *model {
	return &model{
		places: map[string]map[string]bool{},
		byHand: map[string]bool{}, discarded: map[string]bool{}, deleted: map[string]bool{},
	}
}

// replace says that a file or a list has just these invoices.
func (m *model) replace(place string, rows []invoice) {
	delete(m.places, place)
	m.add(place, rows)
}

func (m *model) add(place string, rows []invoice) {
	if m.places[place] == nil {
		m.places[place] = map[string]bool{}
	}
	for _, row := range rows {
		m.places[place][row.Vendor] = true
	}
}

// observed is what the bank and the store show of one invoice.
type observed struct {
	// payments counts those of robots.
	payments int
	// successful and waits are true if any of its items is Successful, or waits for a person.
	successful, waits bool
}

func (m *model) payments(vendor string, seen observed) int {
	if m.byHand[vendor] {
		return seen.payments + 1
	}
	return seen.payments
}

// untrue names what must never be: a second payment, or a success with no payment.
func (m *model) untrue(seen map[string]observed) (faults []string) {
	for _, vendor := range slices.Sorted(maps.Keys(seen)) {
		n := m.payments(vendor, seen[vendor])
		if n > 1 {
			faults = append(faults, fmt.Sprintf("%s was paid %d times", vendor, n))
		}
		if n == 0 && seen[vendor].successful {
			faults = append(faults, vendor+" is Successful and was never paid")
		}
	}
	return faults
}

// lost names the invoices that are asked for, and that nobody has paid, given up or been told of.
// It holds once robots have nothing left to do.
func (m *model) lost(seen map[string]observed) (faults []string) {
	for _, place := range slices.Sorted(maps.Keys(m.places)) {
		for _, vendor := range slices.Sorted(maps.Keys(m.places[place])) {
			givenUp := m.discarded[vendor] || m.deleted[vendor]
			if m.payments(vendor, seen[vendor]) == 0 && !givenUp && !seen[vendor].waits {
				faults = append(faults, fmt.Sprintf("%s of %s is lost", vendor, place))
			}
		}
	}
	return faults
}
