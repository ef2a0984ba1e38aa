package commands

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/reframe/reframe/internal/purge"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

// defaultLogFolder is beside the store, or for a store that is no file in the bot's .reframe folder.
func defaultLogFolder(paths workspace.Paths) string {
	if location := paths.Location(); !sqldb.IsURL(location) && sqldb.Name(location) == location {
		return filepath.Join(filepath.Dir(location), "logs")
	}
	return filepath.Join(paths.Home(), "logs")
}

// openLog sends the log to a JSON file, to standard error and to the job's record, with secrets masked in all.
func (j *job) openLog() {
	folder, name := defaultLogFolder(j.Paths), purge.LogName(j.Bot.Name, j.started)
	j.logFile = &logFile{path: filepath.Join(cmp.Or(j.Settings.LogFolder, folder), name), redact: j.Config.Redact,
		onFailure: j.progress.println}
	encoder := zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		TimeKey: "time", LevelKey: "level", MessageKey: "message", NameKey: "logger",
		EncodeTime: zapcore.TimeEncoderOfLayout("2006-01-02T15:04:05.000Z07:00"), EncodeLevel: zapcore.LowercaseLevelEncoder,
		EncodeDuration: zapcore.StringDurationEncoder,
	})
	file := zapcore.NewCore(encoder, zapcore.AddSync(j.logFile), zapcore.DebugLevel)
	j.logFile.logger = zap.New(file)
	lines := &lineCore{LevelEnabler: zapcore.InfoLevel, job: j}
	j.log = zap.New(zapcore.NewTee(file, lines))
}

// logFile appends each line at once, so that a crash loses none. If it cannot, the job goes on.
type logFile struct {
	path      string
	logger    *zap.Logger // to the file alone
	redact    func(string) string
	onFailure func(string)

	mu     sync.Mutex
	file   *os.File
	failed bool
}

func (f *logFile) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failed {
		return len(line), nil
	}
	var err error
	if f.file == nil {
		err = f.open()
	}
	if err == nil {
		_, err = f.file.Write(f.masked(line))
	}
	if err != nil {
		f.failed = true
		f.onFailure("The log file cannot be written, and the job goes on without it: " + err.Error())
	}
	return len(line), nil
}

// open also ends a line that a full disk cut short.
func (f *logFile) open() (err error) {
	if err = os.MkdirAll(filepath.Dir(f.path), 0o750); err != nil {
		return err
	}
	if f.file, err = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o640); err != nil {
		return err
	}
	last := []byte{'\n'}
	if size, err := f.file.Seek(0, io.SeekEnd); err == nil && size > 0 {
		_, _ = f.file.ReadAt(last, size-1)
	}
	if last[0] != '\n' {
		_, err = f.file.WriteString("\n")
	}
	return err
}

// masked hides secrets value by value, since a mask in a number or a key would break the JSON.
func (f *logFile) masked(line []byte) []byte {
	if text := string(line); f.redact(text) == text {
		return line
	}
	var mask func(v any) any
	mask = func(v any) any {
		switch v := v.(type) {
		case map[string]any:
			for key, value := range v {
				v[key] = mask(value)
			}
		case []any:
			for i, value := range v {
				v[i] = mask(value)
			}
		case string, json.Number:
			if text := fmt.Sprint(v); f.redact(text) != text {
				return f.redact(text)
			}
		}
		return v
	}
	var entry any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	_ = decoder.Decode(&entry) // zap wrote it
	line, _ = json.Marshal(mask(entry))
	return append(line, '\n')
}

// pathIfWritten is the file's path, if it has this job's lines.
func (f *logFile) pathIfWritten() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil || f.failed {
		return ""
	}
	return f.path
}

func (f *logFile) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failed = true
	if f.file != nil {
		_ = f.file.Close()
	}
}

// lineCore writes a plain line for a person, to the job's record and to standard error. Under a progress bar the
// latter leaves out what the bar shows.
type lineCore struct {
	zapcore.LevelEnabler
	job    *job
	fields []zapcore.Field
}

func (c *lineCore) With(fields []zapcore.Field) zapcore.Core {
	return &lineCore{c.LevelEnabler, c.job, slices.Concat(c.fields, fields)}
}

func (c *lineCore) Check(e zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if c.Enabled(e.Level) {
		return checked.AddCore(e, c)
	}
	return checked
}

func (c *lineCore) Sync() error { return nil }

func (c *lineCore) Write(e zapcore.Entry, fields []zapcore.Field) error {
	var item, colon string
	extra := make([]zapcore.Field, 0, 4)
	for _, list := range [][]zapcore.Field{c.fields, fields} {
		for _, f := range list {
			switch {
			case f.Key == "logF_TransactionID" && f.String != "":
				item, colon = f.String, ": "
			case strings.HasPrefix(f.Key, "logF_"), f.Key == "stack", f.Type == zapcore.StringType && f.String == "":
			default:
				extra = append(extra, f)
			}
		}
	}
	level := e.Level.CapitalString()
	line := e.Time.Format(time.TimeOnly) + " " + level + "      "[min(len(level), 5):] + item + colon + e.Message +
		pairs(extra)
	line = terminal.OneLine(c.job.Config.Redact(line))
	c.job.logBuffer.Add(line)
	if !c.barShows(e, fields) {
		c.job.progress.println(line)
	}
	return nil
}

// pairs writes fields as key=value, in the order of their keys.
func pairs(fields []zapcore.Field) (text string) {
	if len(fields) == 1 && fields[0].Type == zapcore.Int64Type { // as the worker's number is, on every line
		return "  " + fields[0].Key + "=" + strconv.FormatInt(fields[0].Integer, 10)
	} else if len(fields) == 0 {
		return ""
	}
	values := zapcore.NewMapObjectEncoder()
	for _, f := range fields {
		f.AddTo(values)
	}
	for _, key := range slices.Sorted(maps.Keys(values.Fields)) {
		text += fmt.Sprintf("  %s=%v", key, values.Fields[key])
	}
	return text
}

func (c *lineCore) barShows(e zapcore.Entry, fields []zapcore.Field) bool {
	s := &c.job.Settings
	return c.job.progress.terminal && e.Level == zapcore.InfoLevel &&
		len(fields) > 0 && strings.HasPrefix(fields[0].Key, "logF_") &&
		(e.Message == s.LogMessageSuccess || strings.HasPrefix(e.Message, s.LogMessageGetTransactionData))
}
