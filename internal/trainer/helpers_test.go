package trainer

import (
	"bytes"
	"log/slog"
	"os"
	"testing"

	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const firstDay = 20_000 * site.Day

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func openTrainer(t *testing.T, dsn string) *Trainer {
	db := must(store.Open(t.Context(), dsn, store.Options{}))
	t.Cleanup(func() { db.Close() })
	return &Trainer{store: must(db.Site(t.Context(), "default")), log: slog.New(slog.DiscardHandler)}
}

func publish(t *testing.T, trainer *Trainer, o Options) *model.Model {
	check(trainer.Publish(t.Context(), o))
	version, data, err := trainer.store.Models.Latest(t.Context())
	check(err)
	return must(model.Decode(version, data))
}

// onDisk reports whether a SQLite database holds a text anywhere in its files.
func onDisk(path, text string) bool {
	log, _ := os.ReadFile(path + "-wal")
	return bytes.Contains(must(os.ReadFile(path)), []byte(text)) || bytes.Contains(log, []byte(text))
}
