package states

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/reframe/reframe/framework"
)

// log writes an event in REFramework's words and fields.
func (w *worker) log(event Event) {
	log := w.env.Log
	switch e := event.(type) {
	case Called:
		switch {
		case e.Err == nil:
			log.Debug(e.Name + " succeeded.")
		case e.Name == "Next":
			w.mu.Lock()
			number := w.number + 1
			w.mu.Unlock()
			log.Warn(w.settings.LogMessageGetTransactionDataError + strconv.Itoa(number) + ". " + w.redact(e.Err))
		default:
			log.Warn(e.Name + " failed: " + w.redact(e.Err))
		}
	case Waiting:
		if e.Why != "idle" {
			log.Info(fmt.Sprintf("Waiting %s before the next try.", e.For.Round(time.Millisecond*10)))
		}
	case Started:
		log.Info(w.settings.LogMessageGetTransactionData+strconv.Itoa(e.Number), itemFields(e.Item, e.Number)...)
	case Finished:
		w.logOutcome(e)
	}
}

func (w *worker) logOutcome(e Finished) {
	r := e.Result
	level, status, text := zapcore.ErrorLevel, "ApplicationException", w.settings.LogMessageApplicationException
	switch r.Status {
	case framework.Successful:
		level, status, text = zapcore.InfoLevel, "Success", w.settings.LogMessageSuccess
		if e.Item.Retry > 0 {
			text = joinSentences(text, fmt.Sprintf("Retry %d succeeded.", e.Item.Retry))
		}
	case framework.BusinessException:
		status, text = "BusinessException", w.settings.LogMessageBusinessRuleException
	case framework.Postponed:
		level, status, text = zapcore.InfoLevel, "Postponed", "Postponed until "+r.At.Format(time.RFC3339)+"."
		if r.Question != nil {
			text = fmt.Sprintf("Waiting for a person to answer %q: %s", r.Question.Name, r.Question.Text)
		}
	case framework.Rehearsed:
		level, status, text = zapcore.InfoLevel, "Rehearsed", "Dry run."
	case framework.InDoubt:
		text = joinSentences(text, fmt.Sprintf("Step %q is in doubt.", r.Step))
	}
	switch {
	case e.Err != nil:
	case r.Then == framework.RetryNow, r.Then == framework.RetryLater:
		level, text = zapcore.WarnLevel, joinSentences(text, fmt.Sprintf("Retry %d follows.", e.Item.Retry+1))
	case r.Then == framework.Verify:
		level, text = zapcore.WarnLevel, joinSentences(text, "It will be verified.")
	}
	text = joinSentences(text, r.Message)
	if errors.Is(e.Err, framework.ErrLost) {
		level, text = zapcore.WarnLevel,
			joinSentences("The result was refused, because the item had been taken from this robot:", text)
	} else if e.Err != nil {
		level, text = zapcore.ErrorLevel, joinSentences("This result could not be stored:", text)
	}
	fields := append(itemFields(e.Item, r.Number),
		zap.String("logF_TransactionStatus", status),
		zap.String("logF_TransactionField1", w.Config.Redact(e.field1)),
		zap.String("logF_TransactionField2", w.Config.Redact(e.field2)))
	if r.Step != "" {
		fields = append(fields, zap.String("step", r.Step), zap.String("code", r.Code))
	}
	if r.Screenshot != "" {
		fields = append(fields, zap.String("screenshot", r.Screenshot))
	}
	w.env.Log.Log(level, text, fields...)
}

func itemFields(item *framework.Item, number int) []zap.Field {
	return append(make([]zap.Field, 0, 6),
		zap.Int("logF_TransactionNumber", number),
		zap.String("logF_TransactionID", item.Reference),
		zap.Int("logF_RetryNumber", item.Retry))
}

func joinSentences(a, b string) string {
	if b == "" || a == "" || strings.HasSuffix(a, " ") {
		return a + b
	}
	return a + " " + b
}

func (w *worker) redact(err error) string { return w.Config.Redact(err.Error()) }
