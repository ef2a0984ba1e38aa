// Package zone finds time zones by name. It embeds the zone database, which Windows lacks.
package zone

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata"
)

// known caches locations by name, so that a zone's file is read once.
var known sync.Map

// Parse takes a name such as Europe/Berlin, or UTC. "Local" and "" are this machine's zone.
func Parse(name string) (*time.Location, error) {
	name = strings.TrimSpace(name)
	switch strings.ToLower(name) {
	case "", "local":
		return time.Local, nil
	case "utc":
		return time.UTC, nil
	}
	if zone, ok := known.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("the time zone %q is not known; write it like Europe/Berlin, America/New_York or UTC", name)
	}
	known.Store(name, zone)
	return zone, nil
}
