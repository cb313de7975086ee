package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up all sites to a new file, or to standard output with -, even while serving",
		Args:  cobra.ExactArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			if args[0] == "-" {
				return s.Store().Backup(ctx, a.out.Writer)
			}
			return writeNew(args[0], func(w io.Writer) error { return s.Store().Backup(ctx, w) })
		}),
	}
}

// writeNew makes a file that is whole or absent, and overwrites none: it could be the database.
func writeNew(path string, write func(io.Writer) error) error {
	if _, err := os.Stat(path); err == nil {
		return site.Errorf(site.ErrInvalid, "%s exists already; name a new file", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".part*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup into an empty SQLite or PostgreSQL database",
		Args:  cobra.ExactArgs(1),
		RunE: a.makingService(func(ctx context.Context, s *service.Service, args []string) error {
			if err := a.readFile(ctx, args[0], func(ctx context.Context, _ string, r io.Reader) error { return s.Store().Restore(ctx, r) }); err != nil {
				return err
			}
			// The first release copied damage. Refusing its backup would lose the rest as well.
			found, err := s.Store().Check(ctx)
			if err == nil && !found.Sound() {
				return fmt.Errorf("the backup is restored, but some of it was damaged before it was made; run `%s`", a.command("check"))
			}
			return err
		}),
	}
}
