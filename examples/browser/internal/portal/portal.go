// Package portal is the web application that the browser example works in: a form for expense
// claims. Like many real ones, it books a claim twice if it is sent twice.
package portal

import (
	"encoding/csv"
	"fmt"
	"html/template"
	"net/http"
	"os"
	"slices"
	"sync"
)

// Portal keeps its claims in a CSV file: receipt, claim, purpose, cost centre and amount.
type Portal struct {
	File string
	// Glitch, if not 0, is the booking after which an error page stands in for the receipt.
	Glitch int

	mu sync.Mutex
}

var page = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8"><title>Expense claims</title>
<style>
body { font: 16px sans-serif; max-width: 34em; margin: 3em auto }
label, input { display: block; margin: .4em 0 }
#refusal, #error { padding: 1em; background: #fde8e8; color: #8a1111 }
</style>
<h1>Expense claims</h1>
{{if eq .Kind "form"}}<form method="post" action="/claims">
<label>Claim <input id="claim" name="claim"></label>
<label>Purpose <input id="purpose" name="purpose"></label>
<label>Cost centre <input id="centre" name="centre"></label>
<label>Amount <input id="amount" name="amount"></label>
<button id="submit">Submit</button>
</form>{{else}}<p id="{{.Kind}}">{{.Text}}</p>{{end}}`))

func show(w http.ResponseWriter, status int, kind, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = page.Execute(w, struct{ Kind, Text string }{kind, text}) // the browser may be gone
}

// Handler serves the form at /new, and takes and finds claims at /claims.
func (p *Portal) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /new", func(w http.ResponseWriter, _ *http.Request) { show(w, http.StatusOK, "form", "") })
	mux.HandleFunc("POST /claims", p.submit)
	mux.HandleFunc("GET /claims", p.find)
	return mux
}

func (p *Portal) submit(w http.ResponseWriter, r *http.Request) {
	centre := r.FormValue("centre")
	if !slices.Contains([]string{"Sales", "Engineering", "Finance"}, centre) {
		show(w, http.StatusUnprocessableEntity, "refusal", fmt.Sprintf("There is no cost centre %q.", centre))
		return
	}
	switch n, err := p.book(r.FormValue("claim"), r.FormValue("purpose"), centre, r.FormValue("amount")); {
	case err != nil:
		show(w, http.StatusInternalServerError, "error", err.Error())
	case n == p.Glitch:
		show(w, http.StatusGatewayTimeout, "error", "The accounts system did not answer in time. Your claim may not have been saved.")
	default:
		show(w, http.StatusOK, "receipt", receipt(n))
	}
}

func (p *Portal) find(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	claims, err := p.Claims()
	switch i := slices.IndexFunc(claims, func(c []string) bool { return c[1] == r.FormValue("claim") }); {
	case err != nil:
		show(w, http.StatusInternalServerError, "error", err.Error())
	case i < 0:
		show(w, http.StatusOK, "none", "There is no such claim.")
	default:
		show(w, http.StatusOK, "receipt", claims[i][0])
	}
}

func receipt(n int) string { return fmt.Sprintf("R-%04d", n) }

func (p *Portal) book(fields ...string) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	claims, err := p.Claims()
	if err != nil {
		return 0, err
	}
	f, err := os.OpenFile(p.File, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	n := len(claims) + 1
	return n, csv.NewWriter(f).WriteAll([][]string{append([]string{receipt(n)}, fields...)})
}

// Claims returns what has been booked.
func (p *Portal) Claims() ([][]string, error) {
	f, err := os.Open(p.File)
	if os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	reader := csv.NewReader(f)
	reader.FieldsPerRecord = 5
	return reader.ReadAll()
}
