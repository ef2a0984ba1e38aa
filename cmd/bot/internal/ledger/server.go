// Package ledger is a small accounting system for the sample bot to work against. Like a real one
// it keeps its entries on disk, ends sessions without warning, and posts whatever it is sent, even twice.
package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"
)

// Entry is a posted invoice: one line of the ledger's file.
type Entry struct {
	Receipt  string          `json:"receipt"`
	Key      string          `json:"key"`
	Invoice  string          `json:"invoice"`
	Vendor   string          `json:"vendor"`
	Amount   decimal.Decimal `json:"amount"`
	Currency string          `json:"currency"`
	Due      string          `json:"due"`
}

// Server is a running ledger.
type Server struct {
	URL  string
	http *http.Server
	file string

	mu       sync.Mutex
	sessions map[string]int // the posts that each has made
	maxPosts int
}

// Start serves the ledger in file on loopback. A session ends after maxPosts posts, or never if 0.
func Start(file string, maxPosts int) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), file: filepath.FromSlash(strings.ReplaceAll(file, `\`, "/")),
		sessions: map[string]int{}, maxPosts: maxPosts,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sessions", s.logIn)
	mux.HandleFunc("POST /entries", s.inSession(s.post))
	mux.HandleFunc("GET /entries", s.inSession(s.find))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.http.Serve(listener) }() // it ends with Stop
	return s, nil
}

// Stop finishes the requests in hand, and ends the server.
func (s *Server) Stop(ctx context.Context) error { return s.http.Shutdown(ctx) }

func (s *Server) logIn(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := rand.Text()
	s.sessions[session] = 0
	_, _ = io.WriteString(w, session)
}

// inSession answers with the receipt that handle returns.
func (s *Server) inSession(handle func(*http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if posts, ok := s.sessions[r.Header.Get("Session")]; !ok || s.maxPosts > 0 && posts >= s.maxPosts {
			http.Error(w, "log in again", http.StatusUnauthorized)
			return
		}
		receipt, err := handle(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = io.WriteString(w, receipt)
	}
}

func (s *Server) post(r *http.Request) (string, error) {
	var e Entry
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
		return "", err
	}
	e.Receipt = "R-" + rand.Text()[:8]
	if err := os.MkdirAll(filepath.Dir(s.file), 0o750); err != nil {
		return "", err
	}
	f, err := os.OpenFile(s.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return "", err
	}
	s.sessions[r.Header.Get("Session")]++
	return e.Receipt, errors.Join(json.NewEncoder(f).Encode(e), f.Sync(), f.Close())
}

func (s *Server) find(r *http.Request) (string, error) {
	entries, err := Read(s.file)
	for _, e := range entries {
		if e.Key == r.URL.Query().Get("key") {
			return e.Receipt, nil
		}
	}
	return "", err
}

// Read returns the entries of a ledger's file.
func Read(file string) ([]Entry, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	var entries []Entry
	for decoder := json.NewDecoder(f); decoder.More(); {
		var e Entry
		if err := decoder.Decode(&e); err != nil {
			return entries, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
