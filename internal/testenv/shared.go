package testenv

import (
	"errors"
	"sync"
	"testing"
)

var shared struct {
	sync.Mutex
	// made is nil in a package whose TestMain is not Main.
	made map[string]*sharedValue
}

type sharedValue struct {
	sync.Mutex
	value string
	// remove is nil until the value is made.
	remove func() error
}

// Shared returns the path or address of something that is costly to make, and that the package's tests can share.
// The first test to ask for the name creates it, and Main removes it after the last. If create ends that test, the
// next one tries again. Without Main each call creates its own, which is removed when the test ends.
func Shared(t testing.TB, name string, create func() (value string, remove func() error)) string {
	t.Helper()
	v := sharedNamed(name)
	if v == nil {
		value, remove := create()
		t.Cleanup(func() {
			if err := remove(); err != nil {
				t.Error(err)
			}
		})
		return value
	}
	v.Lock()
	defer v.Unlock()
	if v.remove == nil {
		v.value, v.remove = create()
	}
	return v.value
}

func sharedNamed(name string) *sharedValue {
	shared.Lock()
	defer shared.Unlock()
	if shared.made != nil && shared.made[name] == nil {
		shared.made[name] = &sharedValue{}
	}
	return shared.made[name]
}

func removeShared() (err error) {
	for _, v := range shared.made {
		if v.remove != nil {
			err = errors.Join(err, v.remove())
		}
	}
	return err
}
