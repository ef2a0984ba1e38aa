package storetest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// NewPooler starts PgBouncer in front of the server, with a pool_mode and otherwise its defaults, and
// returns its address. It hands out its connections in turn, which shows up any reliance on one.
func (s *Server) NewPooler(t testing.TB, mode string) string {
	t.Helper()
	program := testenv.Need(t, "pgbouncer", "/usr/sbin/pgbouncer")
	dir, port := folderForServer(t), freePort(t)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	_, serverPort, err := net.SplitHostPort(s.Address)
	require.NoError(t, err)
	settings := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%s user=reframe
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = %s
server_round_robin = 1
`, serverPort, port, mode)
	file := filepath.Join(dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o644)) //nolint:gosec // it may run as another user
	cmd := serverCommand(dir, program, file)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	address := fmt.Sprintf("127.0.0.1:%d", port)
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond, "PgBouncer did not start")
	return address
}
