package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/reframe/reframe/internal/sqldb"
)

// Column is something that a [Query] may filter or order by. Only this package can make one, so no
// caller's text becomes SQL.
type Column struct {
	sql, order string
	// folded is true when the column is in lower case, and optional when its 0 stands for none.
	folded, optional bool
}

// The columns of items. Times compare with milliseconds. ItemPriority is 0 for High or Deadline,
// 1 for Normal and 2 for Low. ItemException is "system", "business" or "".
var (
	ItemID        = Column{sql: `id`}
	ItemQueueID   = Column{sql: `queue_id`}
	ItemQueueName = Column{sql: `(SELECT name_key FROM queues WHERE queues.id = queue_id)`, folded: true}
	ItemKey       = Column{sql: `chain_key`, folded: true}
	ItemGUID      = Column{sql: `guid`, folded: true}
	ItemReference = Column{sql: `reference`}
	ItemProgress  = Column{sql: `progress`}
	ItemAncestor  = Column{sql: `ancestor_id`, optional: true}
	ItemRetry     = Column{sql: `retry`}
	ItemCreated   = Column{sql: `created`}
	ItemStarted   = Column{sql: `started`, optional: true}
	ItemEnded     = Column{sql: `ended`, optional: true}
	ItemDeadline  = Column{sql: `deadline`, optional: true}
	ItemNotBefore = Column{sql: `not_before`, optional: true}
	ItemReview    = Column{sql: `(CASE review WHEN '' THEN 'None' ELSE review END)`}
	ItemPriority  = Column{sql: `(CASE priority WHEN 'Low' THEN 2 WHEN 'Normal' THEN 1 ELSE 0 END)`}
	ItemException = Column{sql: `(CASE WHEN ended = 0 OR outcome IN ('', 'Successful', 'Postponed') THEN ''
		WHEN outcome = 'System exception' THEN 'system' ELSE 'business' END)`}
	ItemStatus = Column{sql: `status`, order: `CASE status WHEN 'New' THEN 0 WHEN 'InProgress' THEN 1 WHEN 'Failed' THEN 2
		WHEN 'Successful' THEN 3 WHEN 'Abandoned' THEN 4 WHEN 'Retried' THEN 5 ELSE 6 END`}
)

// The columns of queues and of assets.
var (
	QueueID          = Column{sql: `id`}
	QueueName        = Column{sql: `name_key`, folded: true}
	QueueGUID        = Column{sql: `guid`, folded: true}
	QueueDescription = Column{sql: `description`}
	QueueCreated     = Column{sql: `created`}

	AssetID          = Column{sql: `id`}
	AssetName        = Column{sql: `name_key`, folded: true}
	AssetKind        = Column{sql: `type`}
	AssetDescription = Column{sql: `description`}
)

// Op is what an [Expr] does.
type Op int

// The first three combine Exprs. The others compare a Column with Values: In with any number, and
// the rest with one.
const (
	And Op = iota
	Or
	Not
	In
	Greater
	AtLeast
	Less
	AtMost
	Contains
	StartsWith
	EndsWith
)

// Expr is a condition. Its Values are strings or int64s. The zero Expr is true.
type Expr struct {
	Op     Op
	Exprs  []Expr
	Column Column
	Values []any
}

// SQL returns the condition with a ? for each argument.
func (e Expr) SQL() (sql string, args []any) {
	if half := len(e.Exprs) / 2; half > 2 && e.Op != Not { // SQLite limits the depth of a chain
		e.Exprs = []Expr{{Op: e.Op, Exprs: e.Exprs[:half]}, {Op: e.Op, Exprs: e.Exprs[half:]}}
	}
	if e.Op == And || e.Op == Or || e.Op == Not {
		var parts []string
		for _, part := range e.Exprs {
			sql, more := part.SQL()
			parts, args = append(parts, sql), append(args, more...)
		}
		if e.Op == Or {
			return `(` + cmp.Or(strings.Join(parts, ` OR `), `FALSE`) + `)`, args
		}
		if sql = `(` + cmp.Or(strings.Join(parts, ` AND `), `TRUE`) + `)`; e.Op == Not {
			sql = `(NOT ` + sql + `)`
		}
		return sql, args
	}
	for _, v := range e.Values {
		if text, ok := v.(string); ok {
			if text = sqldb.Clean(text); e.Column.folded {
				text = strings.ToLower(text)
			}
			v = text
		}
		args = append(args, v)
	}
	switch {
	case len(args) == 0:
		return `FALSE`, nil
	case e.Op == In:
		return e.Column.sql + ` IN (` + sqldb.Marks(len(args)) + `)`, args
	case e.Op >= Contains:
		pattern := fmt.Sprintf(map[Op]string{Contains: "%%%s%%", StartsWith: "%s%%", EndsWith: "%%%s"}[e.Op], sqldb.EscapeLike(fmt.Sprint(args[0])))
		return `lower(` + e.Column.sql + `) LIKE lower(?) ESCAPE '!'`, []any{pattern}
	}
	sql = e.Column.sql + map[Op]string{Greater: ` > ?`, AtLeast: ` >= ?`, Less: ` < ?`, AtMost: ` <= ?`}[e.Op]
	if e.Column.optional {
		sql = `(` + sql + ` AND ` + e.Column.sql + ` <> 0)`
	}
	return sql, args[:1]
}

// SortKey is one key of a sort.
type SortKey struct {
	Column     Column
	Descending bool
}

// Query asks for one page. Ties in its order go by ID.
type Query struct {
	// Within holds the IDs that may be seen at all: of queues, or for assets their own.
	Within    []int64
	Where     Expr
	Order     []SortKey
	Top, Skip int
	// Count asks for the number of all that match.
	Count bool
}

// QueryItems returns a page of items, and their count if it was asked for.
func (s *Store) QueryItems(ctx context.Context, q Query) ([]*Item, int, error) {
	return queryPage(ctx, s, q, `items`, `queue_id `+sqldb.In(q.Within), selectItems, scanItem)
}

// QueryQueues is QueryItems for queues.
func (s *Store) QueryQueues(ctx context.Context, q Query) ([]*Queue, int, error) {
	return queryPage(ctx, s, q, `queues`, `id `+sqldb.In(q.Within), selectQueues, scanQueue)
}

// QueryAssets is QueryItems for assets.
func (s *Store) QueryAssets(ctx context.Context, q Query) ([]*Asset, int, error) {
	return queryPage(ctx, s, q, `assets`, `id `+sqldb.In(q.Within), selectAssets, scanAsset)
}

func queryPage[T any](ctx context.Context, s *Store, q Query, table, within, selection string, scan func(sqldb.Row) (T, error)) (page []T, count int, err error) {
	condition, args := q.Where.SQL()
	from, order := ` FROM `+table+` WHERE `+within+` AND `+condition, ` ORDER BY `
	for _, o := range q.Order {
		if order += cmp.Or(o.Column.order, o.Column.sql); o.Descending {
			order += ` DESC`
		}
		order += `, `
	}
	order += `id`
	err = s.Read(ctx, func(t *Tx) (err error) {
		// Only IDs are sorted and skipped, since rows may be large.
		page, err = sqldb.All(t, scan, selection+`WHERE id IN (SELECT id`+from+order+` LIMIT ? OFFSET ?)`+order, append(args, q.Top, q.Skip)...)
		if count = q.Skip + len(page); err == nil && q.Count && (len(page) == q.Top || len(page) == 0 && q.Skip > 0) {
			err = t.One(`SELECT COUNT(*)`+from, args, &count)
		}
		return err
	})
	return page, count, err
}
