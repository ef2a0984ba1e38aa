package plugin

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// The test binary is also the plugin under test, and that plugin's children.
func TestMain(m *testing.M) {
	Supervise()
	switch {
	case len(os.Args) == 3 && os.Args[1] == "fake":
		fake(os.Args[2])
	case len(os.Args) == 3 && os.Args[1] == "linger":
		linger(os.Args[2])
	case len(os.Args) == 3 && os.Args[1] == "daemon":
		spawn("linger", os.Args[2], true)
	default:
		os.Exit(m.Run())
	}
}

// linger holds a connection to the test for as long as it lives.
func linger(address string) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		panic(err)
	}
	_, _ = conn.Read(make([]byte, 1))
}

func spawn(role, address string, detached bool) {
	self, _ := os.Executable()
	cmd := exec.Command(self, role, address)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if detached {
		detach(cmd)
	}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
}

// fake adds declared to its reply to open, and then does what each row's Do column says.
func fake(declared string) {
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 64<<20)
	for in.Scan() {
		var req struct {
			ID          int
			Op          string
			Transaction struct{ Data struct{ Do, Text string } }
		}
		if err := json.Unmarshal(in.Bytes(), &req); err != nil {
			panic(err)
		}
		answer := func(rest string) { fmt.Printf(`{"reply":%d,"status":"ok"%s}`+"\n", req.ID, rest) }
		text := strings.ReplaceAll(req.Transaction.Data.Text, "$ID", fmt.Sprint(req.ID))
		switch do := req.Transaction.Data.Do; {
		case req.Op == "open":
			fmt.Fprintln(os.Stderr, in.Text())
			answer(declared)
		case do == "say":
			fmt.Print(text)
		case do == "echo":
			answer(fmt.Sprintf(`,"done":true,"output":{"Request":%q}`, in.Text()))
		case do == "exit":
			fmt.Fprint(os.Stderr, text)
			os.Exit(3)
		case do == "answer and exit":
			answer("")
			return
		case do == "answer and go deaf":
			answer("")
			time.Sleep(time.Hour)
		case do == "close stdout":
			os.Stdout.Close()
			time.Sleep(time.Hour)
		case do == "flood":
			os.Stdout.Write(bytes.Repeat([]byte("noise\n"), 50_000))
			os.Stderr.Write(bytes.Repeat([]byte("x"), 1<<20))
			os.Stdout.Write(bytes.Repeat([]byte("y"), maxReply+1))
			fmt.Println()
			answer("")
		case do == "large":
			answer(`,"output":{"Text":"` + strings.Repeat("z", maxReply-100) + `"}`)
		case do == "too large":
			fmt.Printf(`{"output":{"Text":"%s"},"reply":%d,"status":"ok"}`+"\n", strings.Repeat("z", maxReply), req.ID)
		case do == "children":
			spawn("linger", text, false)
			spawn("linger", text, true)
			if adopts {
				spawn("daemon", text, true)
			}
			answer("")
		case do == "wait":
			fmt.Println(`{"event":"progress","message":"waiting"}`)
			in.Scan()
			fmt.Printf(`{"reply":%d,"status":"system","not_done":true,"message":%q}`+"\n", req.ID, in.Text())
		default:
			answer("")
		}
	}
}
