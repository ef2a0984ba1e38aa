package store

// Arrival is what a batch remembers of a file that came through an inbox. Its JSON is a stored format.
type Arrival struct {
	// Inbox is the folder, as an absolute path.
	Inbox string `json:"inbox"`
	// Hash is the SHA-256 of the file as it was loaded.
	Hash string `json:"hash"`
	// Reported stands for the state of the rows that the results file shows. It is empty while that file is owed.
	Reported string `json:"reported,omitempty"`
}

// InboxFiles are the files that a batch has in an inbox's done folder: the one that arrived, and its
// results. No other batch has them, and a person may have removed them. Any other batch has none.
func (s Sheet) InboxFiles() []string {
	if s.Arrival == nil {
		return nil
	}
	return []string{s.File, s.Results}
}
