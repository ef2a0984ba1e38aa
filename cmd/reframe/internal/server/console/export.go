package console

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/transfer"
)

// export writes the whole workbook before it sends any, so that a fault cannot leave a part that looks whole.
func (r *request) export(q *store.Queue) error {
	f, err := r.filter(r.Form, visibleQueues{ByID: map[int64]*store.Queue{q.ID: q}})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "reframe-export")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "export.xlsx")
	if _, err := transfer.Export(r.ctx, r.store, q, transfer.Choice{Filter: f}, path); err != nil {
		if _, fault := errors.AsType[*sqldb.Fault](err); fault {
			return err
		}
		return invalid("%s", strings.ReplaceAll(err.Error(), path, "the workbook"))
	}
	name := fmt.Sprintf("%s %s.xlsx", q.Name, time.Now().Format(time.DateOnly))
	r.w.Header().Set("Content-Type", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	http.ServeFile(r.w, r.req, path)
	return nil
}
