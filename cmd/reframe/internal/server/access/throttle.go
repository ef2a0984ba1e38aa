package access

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Throttled is the error of a login that was not tried, since too many have failed.
type Throttled struct{ RetryAfter time.Duration }

func (t *Throttled) Error() string {
	return fmt.Sprintf("too many failed logins; try again in %s", t.RetryAfter)
}

// Failures are allowed in a burst, and then one at each interval. No count is kept for a name
// alone, with which anyone could lock its owner out.
const (
	nameBurst, nameInterval       = 5, time.Minute
	addressBurst, addressInterval = 30, 10 * time.Second
	maxCounted                    = 50_000
)

type origin struct {
	name    [sha256.Size]byte // zero for the address as a whole
	address netip.Prefix
}

type failures struct {
	mu       sync.Mutex
	limiters map[origin]*rate.Limiter
}

// origins counts an IPv6 network as one address, since one machine may have all of it.
func origins(name, remoteAddr string) (byName, byAddress origin) {
	addr, _ := netip.ParseAddr(remoteAddr)
	if withPort, err := netip.ParseAddrPort(remoteAddr); err == nil {
		addr = withPort.Addr()
	}
	addr = addr.Unmap()
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return origin{sha256.Sum256([]byte(strings.ToLower(strings.TrimSpace(name)))), network}, origin{address: network}
}

func (f *failures) check(name, remoteAddr string, now time.Time) error {
	byName, byAddress := origins(name, remoteAddr)
	f.mu.Lock()
	defer f.mu.Unlock()
	var wait time.Duration
	for _, l := range []*rate.Limiter{f.limiters[byName], f.limiters[byAddress]} {
		if l != nil {
			wait = max(wait, time.Duration((1-l.TokensAt(now))/float64(l.Limit())*float64(time.Second)))
		}
	}
	if wait <= 0 {
		return nil
	}
	return &Throttled{RetryAfter: (wait + time.Second - 1).Truncate(time.Second)}
}

func (f *failures) add(name, remoteAddr string, now time.Time) {
	byName, byAddress := origins(name, remoteAddr)
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.limiters) >= maxCounted {
		maps.DeleteFunc(f.limiters, func(_ origin, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(l.Burst())/2 })
		if len(f.limiters) >= maxCounted/2 {
			clear(f.limiters)
		}
	}
	if f.limiters == nil {
		f.limiters = map[origin]*rate.Limiter{}
	}
	if f.limiters[byName] == nil {
		f.limiters[byName] = rate.NewLimiter(rate.Every(nameInterval), nameBurst)
	}
	if f.limiters[byAddress] == nil {
		f.limiters[byAddress] = rate.NewLimiter(rate.Every(addressInterval), addressBurst)
	}
	f.limiters[byName].ReserveN(now, 1)
	f.limiters[byAddress].ReserveN(now, 1)
}
