package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress shows a bar on a terminal, and nothing elsewhere. A total of -1 is unknown.
func (a *app) progress(what string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	if !a.messages.isTerminal() {
		return progressbar.NewOptions64(total, progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(a.messages), progressbar.OptionSetDescription(short(what)),
		progressbar.OptionSetRenderBlankState(true), // or its own goroutine races with the first update
		progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
	)...)
}

// spinner shows that something of unknown length is going on.
func (a *app) spinner(what string) io.Closer {
	return a.progress(what, -1, progressbar.OptionSetElapsedTime(true))
}
