package jobs_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
)

func TestARobotThatStartsWhileTheServerIsDown(t *testing.T) {
	program := testenv.Build(t, "./cmd/reframe")
	for name, assets := range map[string][][3]string{"for its queue": nil, "for its assets": {{"BankName", "BankName"}}} {
		t.Run(name, func(t *testing.T) {
			s := &server{t: t, program: program, store: storetest.SQLite(t)}
			s.run("queue", "create", "work")
			s.run("queue", "add", "work", "--data", `{"ID":"A","Amount":1}`)
			s.run("assets", "set", "BankName", "First")
			s.run("users", "add", "robot", "--role", "robot", "--no-password")
			var key struct{ Secret string }
			require.NoError(t, json.Unmarshal(s.run("users", "keys", "add", "robot", "--json"), &key))
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			require.NoError(t, err)
			require.NoError(t, listener.Close())
			address := listener.Addr().String()

			o := newOffice(t)
			require.NoError(t, workbooks.WriteConfig(o.path("Config.xlsx"), workbooks.Config{Assets: assets}))
			robot := func(args ...string) *exec.Cmd {
				argv := o.argv(append(args, "--queue", "work", "--orchestrator", "http://"+address))
				cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
				cmd.Dir, cmd.Env = o.dir, append(append(os.Environ(), o.env...), "UIPATH_ACCESS_TOKEN="+key.Secret)
				return cmd
			}

			impatient := robot("--wait", "200ms")
			out, _ := impatient.CombinedOutput()
			assert.Equal(t, 1, impatient.ProcessState.ExitCode(), "%s", out)
			assert.Contains(t, string(out), "check that the server runs")

			patient := robot()
			stderr, err := patient.StderrPipe()
			require.NoError(t, err)
			require.NoError(t, patient.Start())
			lines := bufio.NewReader(stderr)
			for line := ""; !strings.Contains(line, "Waiting for it"); {
				line, err = lines.ReadString('\n')
				require.NoError(t, err, "it ended without waiting")
			}
			serve := s.command("serve", "--listen", address)
			require.NoError(t, serve.Start())
			t.Cleanup(func() {
				_ = serve.Process.Kill()
				_ = serve.Wait()
			})
			rest, _ := io.ReadAll(lines)
			require.NoError(t, patient.Wait(), "%s", rest)
			assert.Equal(t, map[string]int{"A": 1}, o.payments())
		})
	}
}
