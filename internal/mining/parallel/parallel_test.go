package parallel

import (
	"strings"
	"testing"
)

func TestPanicIsAnErrorThatStopsTheOtherParts(t *testing.T) {
	group, ctx := NewGroup(t.Context(), Unlimited)
	group.Go(func() error {
		<-ctx.Done()
		return ctx.Err()
	})
	group.Go(func() error { panic("odd data") })
	if err := group.Wait(); err == nil || !strings.Contains(err.Error(), "odd data") || !strings.Contains(err.Error(), "parallel_test.go") {
		t.Errorf("got %v, want the panic and where it happened", err)
	}
}
