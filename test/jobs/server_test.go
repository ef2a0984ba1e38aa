package jobs_test

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

func TestHeartbeatsMissedWhileTheServerWasDownAreForgiven(t *testing.T) {
	program := testenv.Build(t, "./cmd/reframe")
	storetest.Each(t, func(t *testing.T, location string) {
		s := &server{t: t, program: program, store: location}
		s.run("queue", "create", "work")
		s.run("queue", "add", "work", "--data", `{"A":1}`)
		s.run("users", "add", "robot", "--role", "robot", "--no-password")
		var key struct{ Secret string }
		require.NoError(t, json.Unmarshal(s.run("users", "keys", "add", "robot", "--json"), &key))
		s.key = key.Secret

		// A robot that asks for work has the server look for dead jobs first.
		askForWork := func(job int) string {
			s.call(http.MethodPut, job, "", `{"queue":"work","bot":"payer"}`)
			return s.call(http.MethodPost, job, "/exchange", fmt.Sprintf(`{"take":{"token":"%d"}}`, job))
		}
		const progress = `{"item":1,"token":"1","text":"paying"}`
		stop := s.start()
		require.Contains(t, askForWork(1), `"item":1`)

		stop()
		s.ageHeartbeats(time.Hour)
		s.start()
		askForWork(2)
		assert.NotContains(t, s.call(http.MethodPost, 1, "/progress", progress), "lost")

		// The same silence is not forgiven while the server is up.
		s.ageHeartbeats(time.Hour)
		askForWork(3)
		assert.Contains(t, s.call(http.MethodPost, 1, "/progress", progress), `"lost":true`)
	})
}

// A server is `reframe serve` on one store, as a robot with an API key reaches it.
type server struct {
	t                        *testing.T
	program, store, url, key string
}

func (s *server) command(args ...string) *exec.Cmd {
	return exec.Command(s.program, append(args, "--store", s.store)...)
}

func (s *server) run(args ...string) []byte {
	out, err := s.command(args...).Output()
	require.NoError(s.t, err, args)
	return out
}

// start returns once the server listens. It is killed by stop, or when the test ends.
func (s *server) start() (stop func()) {
	cmd := s.command("serve", "--listen", "127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	s.t.Cleanup(stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(s.t, err)
	words := strings.Fields(line)
	s.url = words[len(words)-1]
	return stop
}

func (s *server) call(method string, job int, route, body string) string {
	url := fmt.Sprintf("%s/reframe/v1/jobs/00000000-0000-4000-8000-%012d%s", s.url, job, route)
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, "%s", reply)
	return string(reply)
}

// ageHeartbeats stands in for waiting: it moves every job's last heartbeat into the past.
func (s *server) ageHeartbeats(by time.Duration) {
	driver, source := "sqlite", s.store+"?_pragma=busy_timeout(10000)"
	if strings.HasPrefix(s.store, "postgres") {
		driver, source = "pgx", s.store
	}
	db, err := sql.Open(driver, source)
	require.NoError(s.t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE jobs SET heartbeat = heartbeat - $1`, by.Milliseconds())
	require.NoError(s.t, err)
}
