package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/examples/browser/internal/portal"
	"github.com/reframe/reframe/internal/testenv"
)

// job is a folder in which the bot runs.
type job struct {
	*testing.T
	bot, dir string
}

func (j job) run(args ...string) {
	input, err := filepath.Abs("claims.csv")
	require.NoError(j, err)
	cmd := exec.CommandContext(j.Context(), j.bot, append(args, "--input", input, "--key", "Claim", "--set", "MaxRetryNumber=3",
		"--store", "store.db", "--output", "results.csv", "--html", "report.html", "--set", "ExScreenshotsFolderPath=pictures")...)
	cmd.Dir = j.dir
	out, err := cmd.CombinedOutput()
	require.NoError(j, err, "%s", out)
}

type logLine struct {
	Worker, PID      int
	Claim            string `json:"logF_TransactionID"`
	Status           string `json:"logF_TransactionStatus"`
	Step, Screenshot string
}

// log returns the whole lines that the bot has logged so far.
func (j job) log() (lines []logLine) {
	files, _ := filepath.Glob(filepath.Join(j.dir, "logs", "*.jsonl"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		assert.NoError(j, err)
		for raw := range bytes.Lines(text) {
			if line := (logLine{}); json.Unmarshal(raw, &line) == nil {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// kill ends the browser of the worker that holds claim, or with "" every open browser.
func (j job) kill(claim string) {
	pids, holders := map[int]int{}, map[string]int{}
	for _, line := range j.log() {
		if holders[line.Claim] = line.Worker; line.PID != 0 {
			pids[line.Worker] = line.PID
		}
	}
	for worker, pid := range pids {
		if claim != "" && worker != holders[claim] {
			continue
		}
		if process, err := os.FindProcess(pid); assert.NoError(j, err) {
			assert.NoError(j, process.Kill())
		}
	}
}

// assertBookedOnce compares the portal's books with the sheet, and their receipts with the results.
func (j job) assertBookedOnce(p *portal.Portal) {
	booked, err := p.Claims()
	require.NoError(j, err)
	var claims [][]string
	want := map[string]string{"C-103": "Business exception "}
	for _, c := range booked {
		claims, want[c[1]] = append(claims, c[1:]), "Successful "+c[0]
	}
	assert.ElementsMatch(j, [][]string{
		{"C-101", "Train to Hamburg", "Sales", "129.90"},
		{"C-102", "Hotel, two nights", "Sales", "318.00"},
		{"C-104", "Cables & adapters <USB-C>", "Engineering", "42.15"},
		{"C-105", "Taxi in Zürich", "Finance", "57.00"},
		{"C-106", "Conference ticket", "Engineering", "690.00"},
	}, claims)

	text, err := os.ReadFile(filepath.Join(j.dir, "results.csv"))
	require.NoError(j, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	require.NoError(j, err)
	got := map[string]string{}
	for _, row := range rows[1:] {
		got[row[0]] = row[slices.Index(rows[0], "Bot Status")] + " " + row[slices.Index(rows[0], "Receipt")]
	}
	assert.Equal(j, want, got)
}

func TestBrowser(t *testing.T) {
	testenv.Need(t, "chromium", "chromium-browser", "google-chrome", "chrome")
	bot := testenv.Build(t, "./examples/browser")

	t.Run("an error page hides a receipt", func(t *testing.T) {
		j := job{t, bot, t.TempDir()}
		j.run()
		j.assertBookedOnce(&portal.Portal{File: filepath.Join(j.dir, ".reframe", "portal.csv")})

		pictures, err := filepath.Glob(filepath.Join(j.dir, "pictures", "*C-104*.png"))
		require.NoError(t, err)
		require.Len(t, pictures, 1)
		file, err := os.ReadFile(pictures[0])
		require.NoError(t, err)
		picture, err := png.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		red := 0
		for y := range picture.Bounds().Dy() {
			if r, g, b, _ := picture.At(picture.Bounds().Dx()/2, y).RGBA(); r>>8 == 0xfd && g>>8 == 0xe8 && b>>8 == 0xe8 {
				red++
			}
		}
		assert.Greater(t, red, 20, "the picture shows the portal's error box")
		report, err := os.ReadFile(filepath.Join(j.dir, "report.html"))
		require.NoError(t, err)
		assert.True(t, bytes.Contains(report, []byte("data:image/")), "the report holds the picture")
	})

	for _, workers := range []int{1, 2} {
		t.Run("the browser is killed, with workers "+strconv.Itoa(workers), func(t *testing.T) {
			j := job{t, bot, t.TempDir()}
			p := &portal.Portal{File: filepath.Join(j.dir, "portal.csv")}
			var seen sync.Map
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				claim := r.PostFormValue("claim")
				_, again := seen.LoadOrStore(r.URL.Path+claim, true)
				switch {
				case !again && r.URL.Path == "/new": // while a form is being filled
					j.kill("")
				case !again && claim == "C-104": // after the portal has booked the claim
					p.Handler().ServeHTTP(httptest.NewRecorder(), r)
					j.kill(claim)
				case !again && claim == "C-105": // after the click, which the portal loses
					j.kill(claim)
				default:
					p.Handler().ServeHTTP(w, r)
				}
			}))
			defer server.Close()
			j.run("--set", "PortalURL="+server.URL, "--workers", strconv.Itoa(workers))
			j.assertBookedOnce(p)

			var failed []string
			for _, line := range j.log() {
				if line.Status == "ApplicationException" {
					failed = append(failed, line.Step, line.Step+" "+line.Claim)
				}
			}
			assert.Subset(t, failed, []string{"fill", "submit C-104", "submit C-105"})
		})
	}
}
