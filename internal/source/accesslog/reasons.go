package accesslog

import "example.com/usher/internal/source"

// A reason says why a line gives no event.
type reason uint8

const (
	kept reason = iota
	unreadable
	tooLong
	blank
	serverMessage
	notHTTP
	notGet
	notPage
	redirect
	failed
	asset
	download
	feed
	background
	admin
	prefetch
	robot
	otherHost
	reasonCount
)

func (r reason) String() string {
	return [reasonCount]string{
		unreadable: source.Unreadable, tooLong: "too long", blank: "blank or comment", notGet: "not a GET", notPage: "not a page",
		serverMessage: "server message", notHTTP: "not HTTP", redirect: "redirect", failed: "failed", asset: "asset", download: "download", feed: "feed", background: "background or API",
		admin: "admin or sign-in", prefetch: "prefetch", robot: "robot", otherHost: "other host",
	}[r]
}
