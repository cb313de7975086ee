package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

// A Channel is a form in which the server can write an answer out.
type Channel string

const (
	HTML     Channel = "html" // a fragment
	HTMLPage Channel = "html page"
	Text     Channel = "text"
	VoiceXML Channel = "voicexml"
	WML      Channel = "wml"
)

// Rendered is an answer ready to be sent on.
type Rendered struct {
	ContentType string
	Body        []byte
}

// output is a Channel as a request names it.
type output struct {
	Channel  Channel `json:"channel,omitzero"`
	Document bool    `json:"document,omitzero"`
}

func (c Channel) output() output {
	if c == HTMLPage {
		return output{HTML, true}
	}
	return output{Channel: c}
}

// Render is Personalize with the answer written out for a channel.
func (c *Client) Render(ctx context.Context, r Request, channel Channel) (Rendered, error) {
	return c.send(ctx, http.MethodPost, "/v1/personalize", struct {
		Request
		output
	}{r, channel.output()})
}

// RenderList is Recommend with the list written out for a channel.
func (c *Client) RenderList(ctx context.Context, r ListRequest, channel Channel) (Rendered, error) {
	return c.send(ctx, http.MethodPost, "/v1/recommend", struct {
		ListRequest
		output
	}{r, channel.output()})
}

// RenderHome is Home written out for a channel.
func (c *Client) RenderHome(ctx context.Context, user string, channel Channel) (Rendered, error) {
	o := channel.output()
	query := url.Values{"channel": {string(o.Channel)}, "document": {strconv.FormatBool(o.Document)}}
	return c.send(ctx, http.MethodGet, userPath(user)+"/home?"+query.Encode(), nil)
}
