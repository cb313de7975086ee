package service

import (
	"context"
	"io"

	"example.com/usher/internal/store"
)

// Findings are the result of a check.
type Findings = store.Findings

// Check verifies all that is stored, and changes nothing.
func (s *Service) Check(ctx context.Context) (Findings, error) { return s.store.Check(ctx) }

// SetAside takes the damaged rows that a check found out of the database.
func (s *Service) SetAside(ctx context.Context, f *Findings) error { return s.store.SetAside(ctx, f) }

// Backup writes every site to w, as of one moment. It fails if anything is damaged.
func (s *Service) Backup(ctx context.Context, w io.Writer) error { return s.store.Backup(ctx, w) }

// Restore reads a backup into an empty database.
func (s *Service) Restore(ctx context.Context, r io.Reader) error { return s.store.Restore(ctx, r) }
