package retrieval

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"slices"
)

// batch is how many texts are encoded at a time. A question waits for at most one batch.
const batch = 8

// prepare catches up with the bank, and returns the queries' vectors if the bank has its own.
// Otherwise it sets the bank encoding in the background.
func (x *Index) prepare(ctx context.Context, encoder Encoder, queries []string) (method string, vectors []vector, err error) {
	missing, err := x.missing(ctx, encoder)
	switch {
	case err != nil || encoder == nil:
		return Lexical, nil, err
	case len(missing) > batch:
		x.embedLater(ctx)
		return Lexical, nil, nil
	case len(missing) > 0:
		if err := x.Embed(ctx, nil); err != nil {
			return "", nil, err
		}
	}
	vectors = make([]vector, len(queries))
	var fresh []string
	x.mu.Lock()
	empty := len(x.entries) == 0
	for i, query := range queries {
		if at, ok := x.byText[fold(query)]; ok && at < len(x.vectors.values) {
			vectors[i] = x.vectors.values[at]
		} else {
			fresh = append(fresh, query)
		}
	}
	x.mu.Unlock()
	if empty {
		return encoder.ID(), nil, nil
	}
	for _, v := range encoder.Encode(fresh...) {
		vectors[slices.IndexFunc(vectors, func(v vector) bool { return v == nil })] = quantize(v)
	}
	return encoder.ID(), vectors, nil
}

func (x *Index) embedLater(ctx context.Context) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.background.stop != nil {
		return
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	x.background.stop = stop
	x.background.Go(func() {
		defer stop()
		_ = x.Embed(ctx, nil) // searches go on by words, and the next one starts this again
		x.mu.Lock()
		defer x.mu.Unlock()
		x.background.stop = nil
	})
}

// Embed encodes and stores whatever the bank lacks, calling progress, if not nil, as it goes.
// With no encoder it does nothing.
func (x *Index) Embed(ctx context.Context, progress func(done, total int)) error {
	encoder := x.encoder()
	if encoder == nil {
		return nil
	}
	for {
		finished, err := x.embedBatch(ctx, encoder, progress)
		if finished || err != nil {
			return err
		}
	}
}

func (x *Index) embedBatch(ctx context.Context, encoder Encoder, progress func(done, total int)) (finished bool, err error) {
	x.encoding.Lock()
	defer x.encoding.Unlock()
	texts, err := x.missing(ctx, encoder)
	if err != nil {
		return false, err
	}
	if progress != nil {
		x.mu.Lock()
		done, total := len(x.vectors.values), len(x.entries)
		x.mu.Unlock()
		progress(done, total)
	}
	if len(texts) == 0 {
		return true, nil
	}
	vectors := encoder.Encode(texts...)
	return false, x.db.InTx(ctx, func(tx *sql.Tx) error {
		for i, v := range vectors {
			_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)`, encoder.ID(), hash(texts[i]), []byte(quantize(v)))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// missing catches up with the bank and the stored vectors, and returns the next texts that have
// none: a batch and one more, at most.
func (x *Index) missing(ctx context.Context, encoder Encoder) (texts []string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.follow(ctx); err != nil || encoder == nil || len(x.vectors.values) == len(x.entries) {
		return nil, err
	}
	stored, err := x.db.PrepareContext(ctx, `SELECT vector FROM vectors WHERE encoder = ? AND text = ?`)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	for i := len(x.vectors.values); i < len(x.entries) && len(texts) <= batch; i++ {
		var v []byte
		// With a context that can end, the driver would start a goroutine for each row.
		switch err := stored.QueryRowContext(context.WithoutCancel(ctx), encoder.ID(), hash(x.entries[i].text)).Scan(&v); {
		case errors.Is(err, sql.ErrNoRows):
			texts = append(texts, x.entries[i].text)
		case err != nil:
			return nil, err
		case len(texts) == 0:
			x.vectors.add(v)
		}
	}
	return texts, nil
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}
