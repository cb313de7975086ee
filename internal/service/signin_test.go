package service

import (
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"example.com/usher/internal/auth"
)

func TestCodesAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		s, err := Open(ctx, filepath.Join(t.TempDir(), "usher.db"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		own, err := s.Site(ctx, "default")
		if err := errors.Join(err, s.Load(ctx)); err != nil {
			t.Fatal(err)
		}
		early, _ := own.Passes.Code(ctx)
		late, _ := own.Passes.Code(ctx)

		time.Sleep(auth.SignInCodeLife - time.Minute)
		token, err := s.SignIn(ctx, early)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Minute)
		if _, err := s.SignIn(ctx, late); !errors.Is(err, auth.ErrUnauthorized) {
			t.Errorf("an old code gave %v", err)
		}
		if _, err := s.Session(ctx, token); err != nil {
			t.Errorf("a new session gave %v", err)
		}
		time.Sleep(auth.SessionLife)
		if _, err := s.Session(ctx, token); !errors.Is(err, auth.ErrUnauthorized) {
			t.Errorf("an old session gave %v", err)
		}
	})
}
