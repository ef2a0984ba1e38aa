//go:build unix

package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/testenv"
)

// With TEST_BANK set, the test binary is a robot.
func TestMain(m *testing.M) {
	if bank := os.Getenv("TEST_BANK"); bank != "" {
		cli.Main(func() framework.Bot { return payer(bank) })
	}
	testenv.Main(m)
}

// The calls that a robot makes to the bank, in order.
const (
	checking  = "checking"    // before the Once step
	aboutTo   = "about to"    // in it, before the payment
	paying    = "paying"      // the payment, whose answer may never come
	verifying = "was it paid" // Verify
)

type invoice struct{ Number int }

func (i invoice) refused() bool { return i.Number%97 == 1 }
func (i invoice) flaky() bool   { return i.Number%41 == 1 }

func payer(bank string) framework.Bot {
	call := func(ctx context.Context, tx *framework.Transaction, op string) (paid bool, err error) {
		query := url.Values{"op": {op}, "reference": {tx.Reference}, "pid": {strconv.Itoa(os.Getpid())}}
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, bank+"?"+query.Encode(), nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body) != "0", err
	}
	return framework.Bot{Name: "payer", Steps: []framework.Step{
		{Name: "check", Run: func(ctx context.Context, tx *framework.Transaction) error {
			var inv invoice
			if err := tx.Decode(&inv); err != nil || inv.refused() {
				return framework.Business("REFUSED", "it is not to be paid")
			}
			_, err := call(ctx, tx, checking)
			return err
		}},
		{
			Name: "pay", Once: true,
			Run: func(ctx context.Context, tx *framework.Transaction) error {
				_, err := call(ctx, tx, aboutTo)
				if err == nil {
					_, err = call(ctx, tx, paying)
				}
				return err
			},
			Verify: func(ctx context.Context, tx *framework.Transaction) (bool, error) { return call(ctx, tx, verifying) },
		},
		{Name: "file", Run: func(_ context.Context, tx *framework.Transaction) error {
			var inv invoice
			if err := tx.Decode(&inv); err != nil || inv.flaky() && tx.Retry == 0 {
				return errors.New("the archive is down")
			}
			return tx.AddFollowUp("letters", tx.Reference, nil)
		}},
	}}
}

// bank pays whatever it is asked to, as often as it is asked.
type bank struct {
	mu       sync.Mutex
	payments map[string]int
	dead     map[int]bool
	traps    map[[2]string]*trap
}

// A trap holds up one call, and tells the test which robot made it.
type trap struct {
	caught  chan int
	release chan struct{}
}

func (b *bank) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	op, reference := r.FormValue("op"), r.FormValue("reference")
	pid, _ := strconv.Atoi(r.FormValue("pid"))
	b.mu.Lock()
	// A request that outlives its sender is beyond any runtime's reach.
	if op == paying && !b.dead[pid] {
		b.payments[reference]++
	}
	paid, t := b.payments[reference], b.traps[[2]string{op, reference}]
	delete(b.traps, [2]string{op, reference})
	b.mu.Unlock()
	if t != nil {
		t.caught <- pid
		select {
		case <-t.release:
		case <-r.Context().Done():
		}
	}
	fmt.Fprint(w, paid)
}

func (b *bank) trap(op, reference string) *trap {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := &trap{make(chan int, 1), make(chan struct{})}
	b.traps[[2]string{op, reference}] = t
	return t
}

func (b *bank) paid(reference string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.payments[reference]
}

// fleet is the robots' processes.
type fleet struct {
	*testing.T
	bank                   *bank
	bankURL, location, dir string
	robots                 []*exec.Cmd
	started                int
}

func (f *fleet) start() {
	f.started++
	log, err := os.Create(filepath.Join(f.dir, fmt.Sprintf("robot-%d.txt", f.started)))
	require.NoError(f, err)
	defer log.Close()
	program, err := os.Executable()
	require.NoError(f, err)
	cmd := exec.Command(program, "--queue", "invoices", "--wait", "1h", "--store", f.location, "--set", "HeartbeatInterval=250ms", "--set", "HeartbeatTimeout=1500ms")
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REFRAME_") })
	cmd.Env = append(cmd.Env, "TEST_BANK="+f.bankURL, "HOME="+f.dir, "XDG_CACHE_HOME="+f.dir)
	cmd.Dir, cmd.Stdout, cmd.Stderr = f.dir, log, log
	require.NoError(f, cmd.Start())
	f.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	f.robots = append(f.robots, cmd)
}

func (f *fleet) find(pid int) int {
	i := slices.IndexFunc(f.robots, func(cmd *exec.Cmd) bool { return cmd.Process.Pid == pid })
	require.NotEqual(f, -1, i, "process %d is not one of the robots", pid)
	return i
}

func (f *fleet) signal(pid int, signal syscall.Signal) {
	require.NoError(f, f.robots[f.find(pid)].Process.Signal(signal))
}

// kill ends a robot without warning, and starts another.
func (f *fleet) kill(pid int) {
	f.bank.mu.Lock()
	f.signal(pid, syscall.SIGKILL)
	f.bank.dead[pid] = true
	f.bank.mu.Unlock()
	i := f.find(pid)
	require.EqualError(f, f.robots[i].Wait(), "signal: killed", "the robot had ended by itself")
	f.robots = slices.Delete(f.robots, i, i+1)
	f.start()
}
