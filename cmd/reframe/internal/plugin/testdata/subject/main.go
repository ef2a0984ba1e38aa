// Subject is the program under the tests of `reframe run`. Its first argument chooses its role.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
)

func main() {
	switch os.Args[1] {
	case "run": // a Go bot whose step does nothing
		cli.Main(func() framework.Bot {
			nothing := func(context.Context, *framework.Transaction) error { return nil }
			return framework.Bot{Name: "bot", Steps: []framework.Step{{Name: "process", Run: nothing}}}
		})
	case "idle": // a plugin whose step does nothing
		serve(func() {})
	case "held": // a plugin whose step starts a child, and waits for the test
		serve(func() {
			conn := dial()
			self, err := os.Executable()
			must(err)
			must(exec.Command(self, "child", os.Args[2]).Start())
			_, _ = conn.Read(make([]byte, 1))
		})
	case "child":
		_, _ = dial().Read(make([]byte, 1))
	}
}

func serve(step func()) {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var request struct {
			ID int
			Op string
		}
		must(json.Unmarshal(in.Bytes(), &request))
		if request.Op == "step" {
			step()
		}
		fmt.Printf(`{"reply":%d,"status":"ok"}`+"\n", request.ID)
	}
}

// dial connects to the test, which sees the connection close when this process ends.
func dial() net.Conn {
	conn, err := net.Dial("tcp", os.Args[2])
	must(err)
	return conn
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
