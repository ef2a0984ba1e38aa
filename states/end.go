package states

func (w *worker) end() {
	if w.again.item != nil {
		w.mu.Lock()
		w.orphans = append(w.orphans, w.again)
		w.mu.Unlock()
	}
	if !w.idle {
		w.closeApplications()
	}
	w.dismiss()
}
