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
	// Address is the host and port of URL.
	URL, Address string

	bin, dir  string
	arguments string
}

// NewServer starts a server for one test alone, which may restart it.
func NewServer(t testing.TB) *Server {
	s := start(t)
	t.Cleanup(func() { require.NoError(t, s.remove()) })
	return s
}

// start makes a server, with settings given as "name=value", and starts it.
func start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := prepare(t)
	for _, setting := range settings {
		s.arguments += " -c " + setting
	}
	s.run(t, "initdb", "--username=reframe", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	s.Start(t)
	return s
}

// prepare chooses a server's programs, folder and port.
func prepare(t testing.TB) *Server {
	t.Helper()
	testenv.Slow(t, "needs PostgreSQL")
	s := &Server{}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 { // Debian keeps it off PATH
		s.bin = filepath.Dir(found[len(found)-1])
	} else if path, err := exec.LookPath("initdb"); err == nil {
		s.bin = filepath.Dir(path)
	} else {
		testenv.Missing(t, "needs PostgreSQL: install its server, or set REFRAME_TEST_POSTGRES to a database's URL")
	}
	s.dir = folderForServer(t)
	port := freePort(t)
	s.Address = fmt.Sprintf("127.0.0.1:%d", port)
	s.URL = "postgres://reframe@" + s.Address + "/postgres?sslmode=disable"
	s.arguments = fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200", port)
	return s
}

// NewStandby starts a read-only copy that follows the server.
func (s *Server) NewStandby(t testing.TB) *Server {
	standby := prepare(t)
	standby.run(t, "pg_basebackup", "--dbname="+s.URL, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	standby.Start(t)
	t.Cleanup(func() { require.NoError(t, standby.remove()) })
	return standby
}

// Promote makes a standby accept writes.
func (s *Server) Promote(t testing.TB) { s.run(t, "pg_ctl", "promote", "--wait") }

// Start starts a stopped server, and waits until it answers.
func (s *Server) Start(t testing.TB) {
	s.run(t, "pg_ctl", "start", "--wait", "-l", filepath.Join(s.dir, "log"), "-o", s.arguments)
}

// Crash stops the server without any shutdown.
func (s *Server) Crash(t testing.TB) { require.NoError(t, s.crash()) }

func (s *Server) crash() error { return s.try("pg_ctl", "stop", "--wait", "--mode=immediate") }

func (s *Server) remove() error {
	if _, err := os.Stat(filepath.Join(s.dir, "data", "postmaster.pid")); err == nil {
		if err := s.crash(); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.dir)
}

func (s *Server) run(t testing.TB, program string, args ...string) {
	t.Helper()
	require.NoError(t, s.try(program, args...))
}

func (s *Server) try(program string, args ...string) error {
	argv := append([]string{filepath.Join(s.bin, program), "-D", filepath.Join(s.dir, "data")}, args...)
	if out, err := serverCommand(s.dir, argv...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// serverCommand runs as nobody in place of root, as whom PostgreSQL and PgBouncer refuse to run.
func serverCommand(dir string, argv ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		argv = append([]string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}, argv...)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	return cmd
}

// folderForServer makes a folder to which a serverCommand may write. The caller removes it.
func folderForServer(t testing.TB) string {
	dir, err := os.MkdirTemp("", "reframe-postgres-")
	require.NoError(t, err)
	if os.Geteuid() == 0 {
		require.NoError(t, exec.Command("chown", "nobody", dir).Run())
	}
	return dir
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
