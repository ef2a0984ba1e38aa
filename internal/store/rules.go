package store

import (
	"context"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/sqldb"
)

// Rules returns the retry rules of all queues, and their version.
func (t *Tx) Rules() (rules retry.Rules, version int64, err error) {
	err = t.Each(`SELECT body, version FROM rules`, nil, func(r sqldb.Row) error {
		return r.Scan(sqldb.FromJSON(&rules), &version)
	})
	return rules, version, err
}

// Rules returns the retry rules of all queues, and their version.
func (s *Store) Rules(ctx context.Context) (rules retry.Rules, version int64, err error) {
	err = s.Read(ctx, func(t *Tx) (err error) { rules, version, err = t.Rules(); return err })
	return rules, version, err
}

// SetRules replaces the rules, if they bring no new problem and version is still the current one.
// what says what changed, for the audit trail. Failures that are already decided stay as they are.
func (s *Store) SetRules(ctx context.Context, who string, rules retry.Rules, version int64, what string) error {
	return s.Write(ctx, func(t *Tx) error {
		old, _, err := t.Rules()
		if err != nil {
			return err
		}
		if err := rules.ValidateChange(old); err != nil {
			return refusal.New(refusal.ErrInvalid, "%s", err)
		}
		n, err := t.Change(`INSERT INTO rules (id, body, version) VALUES (1, ?, 1)
			ON CONFLICT (id) DO UPDATE SET body = excluded.body, version = rules.version + 1 WHERE rules.version = ?`,
			sqldb.ToJSON(rules), version)
		if err != nil {
			return err
		}
		if n == 0 {
			return refusal.New(refusal.ErrStale, "the rules were changed by someone else meanwhile; look at them again")
		}
		return t.Audit(0, 0, who, "edit rules", what)
	})
}
