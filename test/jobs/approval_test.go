package jobs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/workspace"
	"github.com/reframe/reframe/sources/queue"
)

// carefulPayer is payer with a question before it pays. Its text never changes, so that only the data can outdate an answer.
func carefulPayer(bank string) framework.Bot {
	bot := payer(bank)
	bot.Version = "2.1"
	approve := func(ctx context.Context, tx *framework.Transaction) error {
		if err := tx.Attach(ctx, "quote.txt", []byte(tx.Data.Text("Amount"))); err != nil {
			return err
		}
		answer, err := tx.Ask(framework.Question{Name: "limit", Text: "Pay <b>it</b>?"})
		if err == nil && !answer.Approved {
			return framework.Business("REJECTED", "%s", answer.Note)
		}
		return err
	}
	bot.Steps = slices.Insert(bot.Steps, 1, framework.Step{Name: "approve", Run: approve})
	if os.Getenv("TEST_APPROVAL") == "once" {
		bot.Steps[1].Once = true
		down := func(context.Context, *framework.Transaction) error {
			if os.Getenv("TEST_DOWN") != "" {
				return framework.Business("DOWN", "the bank is down")
			}
			return nil
		}
		bot.Steps = slices.Insert(bot.Steps, 2, framework.Step{Name: "reach", Run: down})
	}
	if os.Getenv("TEST_APPROVAL") == "fresh" {
		bot.Steps[1].Run = func(ctx context.Context, tx *framework.Transaction) error {
			if err := tx.Attach(ctx, "quote.txt", fmt.Appendf(nil, "with %d answers", len(tx.Answers()))); err != nil {
				return err
			}
			_, err := tx.Ask(framework.Question{Name: "limit", Text: "Pay it?"})
			return err
		}
	}
	if os.Getenv("TEST_APPROVAL") == "code" {
		bot.Steps[1].Run = func(_ context.Context, tx *framework.Transaction) error {
			_, err := tx.Ask(framework.Question{Name: "code", Text: "Which code?", Fields: []string{"Password"}})
			return err
		}
	}
	if os.Getenv("TEST_APPROVAL") == "login" {
		bot.Steps[1].Run = func(_ context.Context, tx *framework.Transaction) error {
			answer, err := tx.Ask(framework.Question{Name: "code", Text: "Which code?", Fields: []string{"Password"}})
			if err != nil {
				return err
			}
			told := tx.Output.Text("Session") + " and " + answer.Values.Text("Password")
			tx.Log.Info(told)
			tx.SetOutput("Told", told)
			return framework.Business("BAD", "%s", told)
		}
		login := func(ctx context.Context, tx *framework.Transaction) error {
			bank, err := tx.Credential(ctx, "Bank")
			tx.SetOutput("Session", "opened with "+bank.Password)
			tx.SetOutput("Token", "made-up")
			return err
		}
		bot.Steps = slices.Insert(bot.Steps, 0, framework.Step{Name: "login", Run: login, Once: true})
	}
	return bot
}

// approvalOffice has one item, A, in a sheet or a queue.
type approvalOffice struct {
	*office
	onQueue bool
}

func eachApprovalOffice(t *testing.T, test func(t *testing.T, o approvalOffice)) {
	for _, source := range []string{"sheet", "queue"} {
		t.Run(source, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				o := approvalOffice{newOffice(t), source == "queue"}
				o.env = append(o.env, "REFRAME_STORE="+location, "TEST_APPROVAL=1", "TEST_OUTPUT_AMOUNT=1")
				if o.onQueue {
					o.dispatch(location)
				} else {
					o.sheet("in.xlsx", "A=500")
				}
				test(t, o)
			})
		})
	}
}

func (o approvalOffice) dispatch(location string) {
	ctx := o.t.Context()
	d, err := queue.Open(ctx, location)
	require.NoError(o.t, err)
	defer d.Close()
	require.NoError(o.t, d.Ensure(ctx, "work", queue.Settings{MaxRetries: 10}))
	require.NoError(o.t, d.Add(ctx, "work", queue.Item{
		Reference: "A", Data: map[string]any{"ID": "A", "Amount": 500}, Attachments: []queue.File{{Name: "scan.pdf", Content: []byte("%PDF")}},
	}))
}

func (o approvalOffice) work(args ...string) ran {
	args = append(args, "--output", "out.xlsx")
	if o.onQueue {
		return o.command(append([]string{"run", "--json", "--queue", "work"}, args...)...)
	}
	return o.run(append(args, "--set", "MaxRetryNumber=10")...)
}

// last is the id and the version of A's last copy.
func (o approvalOffice) last() (id, version string) {
	var it struct{ ID, Version json.Number }
	for line := range strings.Lines(o.expect(0, o.command("items", "list", "--json")).out) {
		require.NoError(o.t, json.Unmarshal([]byte(line), &it))
	}
	return it.ID.String(), it.Version.String()
}

func (o approvalOffice) approve() ran {
	id, version := o.last()
	return o.expect(0, o.command("items", "approve", id, "--if-version", version, "--note", "=1+1"))
}

func (o approvalOffice) setAmount(amount string) {
	if o.onQueue {
		id, _ := o.last()
		o.expect(0, o.command("items", "edit", id, "--set", "Amount="+amount))
		return
	}
	o.sheet("in.xlsx", "A="+amount)
}

func (o approvalOffice) result(column string) string {
	return strings.Join(o.column("out.xlsx", column), ",")
}

func TestAnApprovedAmountThatChangesIsNotPaid(t *testing.T) {
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		o.expect(3, o.work())
		assert.Equal(t, "Needs approval", o.result("Bot Status"))
		assert.Contains(t, o.result("Bot Message"), "Pay <b>it</b>?")
		assert.Regexp(t, `(?s)Pay <b>it</b>\?.*Amount +500\n`, o.approve().out)

		o.setAmount("5000")
		o.expect(3, o.work())
		id, seen := o.last()
		o.setAmount("500") // the first yes must not come back with its data
		o.expect(3, o.work())
		assert.Contains(t, o.expect(2, o.command("items", "approve", id, "--if-version", seen)).errors, "look at it again")
		o.expect(3, o.work())
		assert.Empty(t, o.payments())

		o.approve()
		o.expect(0, o.work("--html", "report.html"))
		assert.Equal(t, map[string]int{"A": 1}, o.payments())
		assert.Equal(t, "500", o.result("Paid"))
		assert.Equal(t, "0", o.result("Bot Retries"))
		assert.Contains(t, o.result("Bot Message"), "Approved by "+workspace.Who()+" on 2")
		assert.Contains(t, o.result("Bot Message"), "[Note: =1+1] | Attachments: quote.txt")
		page := string(mustRead(t, o.path("report.html")))
		assert.NotContains(t, page, "<b>it</b>")
		for _, text := range []string{"Pay &lt;b&gt;it&lt;/b&gt;?", "Approved by", "<p>quote.txt</p>", "<dd>2.1</dd>", "bot version 2.1"} {
			assert.Contains(t, page, text)
		}
	})
}

func TestKillsAroundAnApprovalLoseNothingAndPayOnce(t *testing.T) {
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		killedAt := func(call string, hasEffect bool) {
			t.Helper()
			o.at(call, func(act func() string) string {
				defer o.signal(os.Kill)
				if hasEffect {
					return act()
				}
				return "no"
			})
			r := o.work()
			require.Empty(t, r.State, "%s was not reached: %s", call, r.errors)
			o.handle(nil)
		}
		killedAt("check A", true) // before the question
		killedAt("close", true)   // once it is stored
		o.seen()
		o.expect(3, o.work())
		assert.NotContains(t, o.seen(), "check A", "an item that waits goes to no robot")

		o.approve()
		killedAt("check A", true) // between the answer and the payment
		killedAt("pay A", false)
		assert.Empty(t, o.payments())
		killedAt("pay A", true)
		killedAt("mail A", true)
		o.expect(0, o.work())

		assert.Equal(t, map[string]int{"A": 1}, o.payments())
		assert.Equal(t, "Successful", o.result("Bot Status"))
		id, _ := o.last()
		history := o.expect(0, o.command("items", "history", "A")).out
		assert.Equal(t, 1, strings.Count(history, "Asked in job"), history)
		o.expect(0, o.command("items", "files", id, "--to", "files"))
		assert.Equal(t, "500", string(mustRead(t, o.path("files/quote.txt"))))
		if o.onQueue {
			assert.Equal(t, "%PDF", string(mustRead(t, o.path("files/scan.pdf"))))
		}
	})
}

func TestASecretInAOnceStepsOutputIsNeverShown(t *testing.T) {
	const password = "hunter2-hunter2"
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		o.env = append(o.env, "TEST_APPROVAL=login", fmt.Sprintf(`REFRAME_ASSET_Bank={"username":"ann","password":%q}`, password))
		isMasked := func() {
			t.Helper()
			id, _ := o.last()
			for _, command := range []string{"show " + id, "show --json " + id, "list --json", "history A", "history --json A"} {
				assert.NotContains(t, o.expect(0, o.command(strings.Fields("items "+command)...)).out, password, command)
			}
			assert.Contains(t, o.command("items", "show", "--json", id).out, `"step":"login","done":true,"output":{"Session":"opened with ****","Token":"****"}`)
		}
		o.crashAfter("check A") // so that no attempt has reported a masked output
		o.work()
		isMasked()
		o.handle(nil)
		o.expect(3, o.work())
		isMasked() // this job skipped the step, and never saw the password
		assert.Equal(t, "opened with ****", o.result("Session"))

		id, _ := o.last()
		o.expect(2, o.command("items", "approve", id, "--field", "Password=1", "--field", "Password=2"))
		o.expect(2, o.command("items", "approve", id, "--field", "Password=1", "--field", "password=2"))
		o.expect(0, o.command("items", "approve", id, "--field", "Password=otp-"+password[:7]))
		last := o.work()
		isMasked()
		assert.Contains(t, last.errors, "opened with **** and ****")
		assert.Equal(t, "opened with **** and ****", o.result("Told"))
		o.expect(0, o.command("record", "--item", id, "--output", "a.yaml"))
		assert.NotContains(t, last.errors+o.result("Bot Message")+string(mustRead(t, o.path("a.yaml"))), password[:7])
	})
}

func TestTheSummarysCommandNamesAQuestionsFields(t *testing.T) {
	o := newOffice(t)
	o.env = append(o.env, "TEST_APPROVAL=code")
	o.sheet("in.xlsx", "A=500")
	summary := o.expect(3, o.command("run", "--input", "in.xlsx", "--key", "ID")).out
	assert.Regexp(t, `to approve: .* items approve 1 --if-version \d+ --field '?Password=`, summary)
}

func TestAnAmountThatChangesAfterAnApprovedOnceStepIsAskedAgain(t *testing.T) {
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		o.env = append(o.env, "TEST_APPROVAL=once", "TEST_DOWN=1")
		o.expect(3, o.work())
		o.approve()
		o.work()
		o.env = append(o.env, "TEST_DOWN=")
		id, _ := o.last()
		if o.onQueue {
			o.expect(0, o.command("items", "retry", id, "--set", "Amount=9000"))
		} else {
			o.setAmount("9000")
			o.expect(3, o.work())
			o.expect(0, o.command("items", "retry", id))
		}
		o.expect(3, o.work())
		assert.Regexp(t, `data changed after step "approve".*"9000".*Pay <b>it</b>`, o.result("Bot Message"))
		id, _ = o.last()
		o.expect(0, o.command("items", "reject", id))
		o.work()
		assert.Contains(t, o.command("items", "show", id).out, "REJECTED")
		o.expect(0, o.command("items", "retry", id))
		o.expect(3, o.work())
		assert.Empty(t, o.payments())

		o.approve()
		o.expect(0, o.work())
		assert.Equal(t, map[string]int{"A": 1}, o.payments())
	})
}

func TestAnApprovalCanBeTakenBackUntilARobotHasIt(t *testing.T) {
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		o.expect(3, o.work())
		o.approve()
		id, _ := o.last()
		assert.Contains(t, o.expect(2, o.command("items", "discard", id)).errors, "reject it to take that back")
		o.expect(0, o.command("items", "reject", id, "--note", "wrong one"))
		o.work()
		assert.Equal(t, "Business exception", o.result("Bot Status"))
		assert.Empty(t, o.payments())

		o.expect(0, o.command("items", "retry", id))
		o.expect(3, o.work())
		o.approve()
		o.crashAfter("pay A")
		o.work()
		id, _ = o.last()
		o.expect(2, o.command("items", "reject", id))
	})
}

func TestAnApprovedFileIsNeverReplaced(t *testing.T) {
	eachApprovalOffice(t, func(t *testing.T, o approvalOffice) {
		o.env = append(o.env, "TEST_APPROVAL=fresh")
		o.expect(3, o.work())
		o.approve()
		o.expect(0, o.work())
		id, _ := o.last()
		o.expect(0, o.command("items", "files", id, "--to", "files"))
		assert.Equal(t, "with 0 answers", string(mustRead(t, o.path("files/quote.txt"))))
		assert.Equal(t, "with 1 answers", string(mustRead(t, o.path("files/quote (after approval 1).txt"))))
	})
}
