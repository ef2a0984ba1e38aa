package storetest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// Server is a throwaway PostgreSQL server on loopback.
type Server struct {
	URL       string
	bin, dir  string
	arguments string
}

// NewServer starts a server for one test alone, which may restart it.
func NewServer(t testing.TB) *Server {
	s := start(t)
	t.Cleanup(func() { s.remove(t) })
	return s
}

func start(t testing.TB) *Server {
	t.Helper()
	s := &Server{}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 { // Debian keeps it off PATH
		s.bin = filepath.Dir(found[len(found)-1])
	} else if path, err := exec.LookPath("initdb"); err == nil {
		s.bin = filepath.Dir(path)
	} else {
		testenv.Missing(t, "needs PostgreSQL: install its server, or set REFRAME_TEST_POSTGRES to a database's URL")
	}
	var err error
	s.dir, err = os.MkdirTemp("", "reframe-postgres-")
	require.NoError(t, err)
	if os.Geteuid() == 0 {
		require.NoError(t, exec.Command("chown", "nobody", s.dir).Run())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	require.NoError(t, listener.Close())
	s.URL = fmt.Sprintf("postgres://reframe@127.0.0.1:%d/postgres?sslmode=disable", port)
	s.arguments = fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200", port)
	s.run(t, "initdb", "--username=reframe", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	s.Start(t)
	return s
}

// Start starts a stopped server, and waits until it answers.
func (s *Server) Start(t testing.TB) {
	s.run(t, "pg_ctl", "start", "--wait", "-l", filepath.Join(s.dir, "log"), "-o", s.arguments)
}

// Crash stops the server without any shutdown.
func (s *Server) Crash(t testing.TB) { s.run(t, "pg_ctl", "stop", "--wait", "--mode=immediate") }

func (s *Server) remove(t testing.TB) {
	s.Crash(t)
	require.NoError(t, os.RemoveAll(s.dir))
}

func (s *Server) run(t testing.TB, program string, args ...string) {
	t.Helper()
	argv := append([]string{filepath.Join(s.bin, program), "-D", filepath.Join(s.dir, "data")}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		argv = append([]string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}, argv...)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
