package store

import (
	"context"

	"github.com/reframe/reframe/internal/retry"
)

func (t *tx) rules() (rules retry.Rules, version int64, err error) {
	err = t.each(`SELECT body, version FROM rules`, nil, func(r scanner) error {
		var body string
		if err := r.Scan(&body, &version); err != nil {
			return err
		}
		return fromJSON(body, &rules)
	})
	return rules, version, err
}

// Rules returns the retry rules of all queues, and their version.
func (s *Store) Rules(ctx context.Context) (rules retry.Rules, version int64, err error) {
	err = s.read(ctx, func(t *tx) (err error) { rules, version, err = t.rules(); return err })
	return rules, version, err
}

// SetRules replaces the rules, if they are valid and version is still the current one. what says
// what changed, for the audit trail. Failures that are already decided stay as they are.
func (s *Store) SetRules(ctx context.Context, who string, rules retry.Rules, version int64, what string) error {
	if err := rules.Validate(); err != nil {
		return refuse(ErrInvalid, "%s", err)
	}
	return s.write(ctx, func(t *tx) error {
		n, err := t.change(`INSERT INTO rules (id, body, version) VALUES (1, ?, 1)
			ON CONFLICT (id) DO UPDATE SET body = excluded.body, version = rules.version + 1 WHERE rules.version = ?`, jsonOf(rules), version)
		if err != nil {
			return err
		}
		if n == 0 {
			return refuse(ErrStale, "the rules were changed by someone else meanwhile; look at them again")
		}
		return t.audit(0, 0, who, "edit rules", what)
	})
}
