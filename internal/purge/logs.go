package purge

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
)

// LogName is the file that a bot's job writes its log to.
func LogName(bot string, started time.Time) string {
	return batch.FileName(bot) + "-" + started.Local().Format(time.DateOnly) + ".jsonl"
}

var logName = regexp.MustCompile(`^(.+)-\d{4}-\d\d-\d\d\.jsonl$`)

// oldLogs finds the logs of the store's bots, or of spec's, but for those that a running job has open.
func oldLogs(t *store.Tx, spec Spec, before time.Time) ([]string, error) {
	bots := []string{spec.Bot}
	if spec.Bot == "" {
		var err error
		if bots, err = sqldb.All(t, sqldb.ScanOne[string], `SELECT name FROM bots UNION SELECT bot FROM jobs`); err != nil {
			return nil, err
		}
	}
	jobs, err := t.JobsWhere(`state = 'Running'`)
	logs := findLogs(spec.LogFolders, bots, before)
	return slices.DeleteFunc(logs, func(path string) bool {
		return slices.ContainsFunc(jobs, func(j *store.Job) bool {
			return filepath.Base(path) == LogName(j.Bot, j.Started) && !t.Store().Liveness(j).Stopped()
		})
	}), err
}

// findLogs lists the files that have the name of a log of one of bots, begin as a log does, and were last
// written by a time.
func findLogs(folders, bots []string, before time.Time) (logs []string) {
	for i, folder := range folders {
		if slices.ContainsFunc(folders[:i], func(seen string) bool { return workspace.SameFile(seen, folder) }) {
			continue
		}
		entries, _ := os.ReadDir(folder) // a bot may have logged elsewhere
		for _, entry := range entries {
			name := logName.FindStringSubmatch(entry.Name())
			if name == nil || !slices.ContainsFunc(bots, func(bot string) bool { return batch.FileName(bot) == name[1] }) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() && !info.ModTime().After(before) && beginsAsLog(path) {
				logs = append(logs, path)
			}
		}
	}
	return logs
}

func beginsAsLog(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 64<<10))
	line, _, _ := bytes.Cut(start, []byte("\n"))
	has := func(key string) bool { return bytes.Contains(line, []byte(`"`+key+`":"`)) }
	return bytes.HasPrefix(line, []byte("{")) && has("level") && has("time") && has("message")
}

// LogsOnly is the purge of a bot that has no store on this machine.
func LogsOnly(spec Spec) Result {
	var done Result
	for _, path := range findLogs(spec.LogFolders, []string{spec.Bot}, time.Now().Add(-spec.Age)) {
		if os.Remove(path) == nil {
			done.Logs++
		} else {
			done.FilesLeft = append(done.FilesLeft, path)
		}
	}
	return done
}
