package profile

import (
	"context"
	"errors"

	"trialbot/internal/dataset"
	"trialbot/internal/notes"
)

// Load profiles db, or reads the profile cached in cacheDir ("" for no cache), and applies the notes.
func Load(ctx context.Context, db *dataset.DB, n *notes.Notes, cacheDir string) (*Profile, error) {
	return nil, errors.ErrUnsupported
}
