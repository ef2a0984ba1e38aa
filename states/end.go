package states

func (w *worker) end() {
	if w.kept.item != nil {
		w.mu.Lock()
		w.leftRetries = append(w.leftRetries, w.kept)
		w.mu.Unlock()
	}
	if !w.noWork {
		w.closeApplications()
	}
	w.endGoroutine()
}
