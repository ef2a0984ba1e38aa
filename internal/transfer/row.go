package transfer

import (
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/report"
)

// stepResults are the report's words for framework.StepRun's outcomes. The rest are "failed".
var stepResults = map[string]string{
	"ok": "ok", "skipped": "skipped", "verified": "verified", "postponed": "postponed", "verified_not_done": "verified as not done",
}

// ReportRow is an item as package report shows it. A row has the data that its sheet holds now.
func ReportRow(it *item.Item) report.Row {
	v := it.Verdict()
	row := report.Row{
		Number: it.Row, Key: it.Key, Reference: it.Reference, Data: it.Data, Output: it.Output,
		Status: string(v.Status), Retries: it.Retry, Step: it.Step, Code: v.Code, Message: v.Message, Finished: it.Ended,
	}
	if it.NewData != nil {
		row.Data = it.NewData
	}
	for _, a := range it.Attempts {
		attempt := report.Attempt{
			Job: a.Job, Worker: a.Worker, Number: a.Number, Retry: a.Retry, Status: string(a.Status), Step: a.Step,
			Code: a.Code, Message: a.Message, Screenshot: a.Screenshot, Started: a.Started, Ended: a.Ended,
		}
		if a.Refused {
			attempt.Message = "This result came after its robot had lost the item, and was refused. " + a.Message
		}
		for _, s := range a.Steps {
			result, ok := stepResults[s.Outcome]
			if !ok {
				result = "failed"
			}
			attempt.Steps = append(attempt.Steps, report.StepRun{Name: s.Name, Result: result, Took: s.Took})
		}
		row.Attempts = append(row.Attempts, attempt)
	}
	return row
}
