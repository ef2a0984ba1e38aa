package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reframe/reframe/internal/inbox"
	"github.com/reframe/reframe/internal/workspace"
)

// findInbox sets Inbox from Config, unless the job has another source. A Config may have a row of
// that name for a purpose of its own, so every other source wins over it.
func (s *Setup) findInbox() error {
	settings := s.Settings
	switch {
	case s.Inbox != "" && (s.Input != "" || s.Queue != ""):
		return errors.New("give one of --input, --inbox and --queue")
	case s.Inbox != "" && s.Bot.Source != nil:
		return errors.New("this bot has a source of its own, so --inbox does not apply")
	case s.Inbox == "" && (settings.Inbox == "" || s.Input != "" || s.Queue != "" || s.Bot.Source != nil):
		return nil
	case s.Inbox == "" && settings.InputFile+settings.OrchestratorQueueName != "":
		s.Warnings = append(s.Warnings,
			"Inbox has no effect while InputFile or OrchestratorQueueName is set. To work the inbox, empty those.")
		return nil
	}
	s.Inbox = settings.Inbox
	return nil
}

// storeNeighbour is the input or the inbox, which the store goes beside when there is no Config.
func (s *Setup) storeNeighbour() string {
	settings := s.Settings
	if settings.Inbox == "" || s.Inbox == "" && settings.InputFile+settings.OrchestratorQueueName != "" {
		return settings.InputFile
	}
	folder, _ := inbox.Split(settings.Inbox)
	// A path such as . has no parent in it, so its store would depend on where the command is run.
	if absolute, err := filepath.Abs(folder); err == nil {
		return absolute
	}
	return folder
}

// checkInboxFlags refuses what names one file or one batch.
func (s *Setup) checkInboxFlags() error {
	if s.Settings.Batch != "" && !s.Given("batch") {
		s.Warnings = append(s.Warnings, "Batch has no effect with an inbox, where each file is a batch of its own.")
	}
	return s.refuseFlags("an inbox, where each file is a batch with its own results in the folder done",
		"batch", "output", "html", "write-back", "restart", "wait")
}

// checkArrivals refuses an inbox that would take, and so move away, a file that the bot needs.
func (s *Setup) checkArrivals(in *inbox.Inbox, files []*inbox.File) error {
	program, _ := os.Executable()
	logs := cmp.Or(s.Settings.LogFolder, s.Paths.Home())
	for _, f := range files {
		isLog := filepath.Ext(f.Name) == ".jsonl" && workspace.SamePlace(logs, in.Folder)
		if isLog || s.Paths.CheckOutput(f.Path(), program) != nil {
			return fmt.Errorf("the inbox %s holds %s, which the bot itself needs; "+
				"give the inbox a folder of its own, or a pattern that leaves that file out", in.Folder, f.Name)
		}
	}
	return nil
}
