package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"trialbot/internal/state"
)

type backupCmd struct {
	File    string `arg:"" help:"The backup, which must not exist yet; - is standard output, or input with --restore."`
	Restore bool   `env:"-" help:"Read FILE into a state folder that has no state yet."`
}

func (c *backupCmd) Run(ctx context.Context, common *Common, con console) error {
	dir, err := common.stateDir()
	switch {
	case err != nil:
		return err
	case c.Restore:
		return c.restore(ctx, dir, con)
	case c.File == "-":
		return state.Backup(ctx, dir, con.out)
	}
	// Never over another file: a slip of the hand could name the data set, or the last good backup.
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write the backup: %w; name a new file in a folder that exists", err)
	}
	if err := errors.Join(state.Backup(ctx, dir, file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(c.File))
	}
	fmt.Fprintf(con.out, "Backed up the state in %s to %s.\n", dir, c.File)
	return nil
}

func (c *backupCmd) restore(ctx context.Context, dir string, con console) error {
	backup := con.in
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return fmt.Errorf("cannot read the backup: %w", err)
		}
		defer file.Close()
		backup = file
	}
	if err := state.Restore(ctx, dir, backup); err != nil {
		return err
	}
	fmt.Fprintf(con.out, "Restored the state in %s.\n", dir)
	return nil
}
