package framework_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
)

func transaction(data map[string]any) *framework.Transaction {
	return framework.NewTransaction(framework.Env{}, &framework.Item{Data: must(framework.NewData(data))})
}

func asJSON(v any) string { return string(must(json.Marshal(v))) }

func TestDecodeNamesEveryBadValue(t *testing.T) {
	var row struct {
		Amount decimal.Decimal
		Due    time.Time
		Vendor string `col:",required"`
	}
	err := transaction(map[string]any{"Amount": "lots", "Due": "soon", "Vendor": ""}).Decode(&row)
	e := exception(t, err)
	assert.Equal(t, "INVALID_DATA", e.Code)
	assert.True(t, e.Business)
	for _, want := range []string{"Amount", "lots", "Due", "soon", "Vendor"} {
		assert.ErrorContains(t, err, want)
	}
}

func TestDecodeDoesNotBlameTheRowForTheBot(t *testing.T) {
	var row struct{ Amount int }
	err := transaction(map[string]any{"Amount": 1}).Decode(row)
	require.Error(t, err)
	assert.NotErrorAs(t, err, new(*framework.Exception))
}

func TestSourceDecodesWhatTheTransactionHolds(t *testing.T) {
	tx := framework.NewTransaction(framework.Env{}, &framework.Item{
		Data:   must(framework.NewData("now")),
		Decode: func(data framework.Data, _ any) error { return errors.New(data.Text("Text")) },
	})
	tx.Data = must(framework.NewData("as the Once step saw it"))
	assert.EqualError(t, tx.Decode(nil), "as the Once step saw it")
}

func TestSetOutput(t *testing.T) {
	tx := transaction(nil)
	tx.SetOutput("Total", decimal.RequireFromString("12345678901234567.89"))
	tx.SetOutput("Receipt", "old")
	before := tx.Output
	tx.SetOutput("Paid", time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC))
	tx.SetOutput("Receipt", "007")
	tx.SetOutput("Lines", []int{1, 2})
	tx.SetOutput("None", nil)
	assert.Equal(t, `{"Total":12345678901234567.89,"Receipt":"007","Paid":"2027-03-04","Lines":[1,2],"None":null}`, asJSON(tx.Output))
	assert.Equal(t, `{"Total":12345678901234567.89,"Receipt":"old"}`, asJSON(before), "Data is never changed in place")
}

func TestSetOutputCannotFail(t *testing.T) {
	tx := transaction(nil)
	tx.SetOutput("Complex", 1+2i)
	tx.SetOutput("Ratio", math.NaN())
	assert.Equal(t, `{"Complex":"(1+2i)","Ratio":"NaN"}`, asJSON(tx.Output))
}

func TestAddFollowUp(t *testing.T) {
	tx := transaction(map[string]any{"Amount": 5})
	require.NoError(t, tx.AddFollowUp("Pay", "P-1", tx.Data))
	require.NoError(t, tx.AddFollowUp("Mail", "", "hello"))
	assert.ErrorContains(t, tx.AddFollowUp("Broken", "B-1", make(chan int)), `queue "Broken"`)
	assert.Equal(t, `[{"queue":"Pay","reference":"P-1","data":{"Amount":5}},{"queue":"Mail","data":{"Text":"hello"}}]`, asJSON(tx.FollowUps))
}

func TestSetProgressMasksSecrets(t *testing.T) {
	require.NoError(t, transaction(nil).SetProgress(t.Context(), "a source need not show it"))
	var shown string
	env := framework.Env{Config: must(config.New(map[string]any{"ErpPassword": "hunter2-long"}))}
	tx := framework.NewTransaction(env, &framework.Item{SetProgress: func(_ context.Context, text string) error { shown = text; return nil }})
	require.NoError(t, tx.SetProgress(t.Context(), "typed hunter2-long"))
	assert.Equal(t, "typed ****", shown)
}

func TestDataJSON(t *testing.T) {
	const text = `{"Zip":"02035","Id":9007199254740993,"Ok":true,"Empty":null,"Lines":[{"Qty":2}]}`
	var data framework.Data
	require.NoError(t, json.Unmarshal([]byte(text), &data))
	assert.Equal(t, text, asJSON(data), "order and digits are kept")
	assert.Equal(t, json.Number("9007199254740993"), data.Map()["Id"])
	assert.Equal(t, "02035", data.Text(" ZIP"))
	assert.Empty(t, data.Text("Empty"))
	assert.Empty(t, data.Text("Unknown"))
	assert.Error(t, json.Unmarshal([]byte(`[1]`), &data))
	assert.Equal(t, `{"Table":[1,2]}`, asJSON(must(framework.NewData([]int{1, 2}))))
}

// A source of an author's own keeps checkpoints as JSON.
func TestCheckpointJSON(t *testing.T) {
	data := must(framework.NewData(map[string]any{"Amount": decimal.RequireFromString("12.5"), "Zip": "02035"}))
	want := framework.Checkpoint{
		Step: "pay", Done: true, Ended: true, Verifiable: true, Accepted: true,
		Data: data, Output: data, FollowUps: []framework.FollowUp{{Queue: "Mail", Reference: "M-1", Data: data}},
	}
	var got framework.Checkpoint
	require.NoError(t, json.Unmarshal([]byte(asJSON(want)), &got))
	assert.Equal(t, want, got)
}
