package testenv

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// Main is the TestMain of a package that runs real jobs, builds programs or uses PostgreSQL. Jobs keep notes in
// the user's cache folder, so it points that at a temporary one, for the tests and the programs that they start.
// It also lets the tests share what Shared makes.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "reframe-cache-")
	if err == nil {
		err = errors.Join(pinGoFolders(), os.Setenv(CacheVariable(), folder))
	}
	if err != nil {
		log.Fatal(err)
	}
	shared.made = map[string]*sharedValue{}
	code := m.Run()
	if err := removeShared(); err != nil {
		log.Print(err)
		code = 1
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}

// CacheVariable names the environment variable that os.UserCacheDir goes by.
func CacheVariable() string {
	switch runtime.GOOS {
	case "windows":
		return "LocalAppData"
	case "darwin":
		return "HOME"
	}
	return "XDG_CACHE_HOME"
}

// pinGoFolders keeps the go command's own caches where they are, or each build would start from nothing.
func pinGoFolders() error {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV").Output()
	if err != nil {
		return err
	}
	var folders map[string]string
	err = json.Unmarshal(out, &folders)
	for name, folder := range folders {
		err = errors.Join(err, os.Setenv(name, folder))
	}
	return err
}
