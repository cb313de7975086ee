package render

import (
	"mime"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
)

// A Channel is a form in which an answer can be given.
type Channel string

const (
	JSON     Channel = "json"
	HTML     Channel = "html"
	Text     Channel = "text"
	VoiceXML Channel = "voicexml"
	WML      Channel = "wml"
)

// Channels lists every channel, the default first.
func Channels() []Channel { return []Channel{JSON, HTML, Text, VoiceXML, WML} }

// ParseChannel reads a channel's name. No name means JSON.
func ParseChannel(name string) (Channel, error) {
	if name == "" {
		return JSON, nil
	}
	if !slices.Contains(Channels(), Channel(name)) {
		return "", site.Errorf(site.ErrInvalid, "channel %q is none of json, html, text, voicexml, wml", name)
	}
	return Channel(name), nil
}

// ContentType is the Content-Type header of the channel's answers.
func (c Channel) ContentType() string {
	if c == JSON {
		return c.mediaType()
	}
	return c.mediaType() + "; charset=utf-8"
}

func (c Channel) mediaType() string {
	switch c {
	case HTML:
		return "text/html"
	case Text:
		return "text/plain"
	case VoiceXML:
		return "application/voicexml+xml"
	case WML:
		return "text/vnd.wap.wml"
	}
	return "application/json"
}

// Negotiate picks the channel that an Accept header weighs highest. Among
// equals the one named first wins, and a named one beats a wildcard. A header
// that asks for none of them gets JSON.
func Negotiate(accept string) Channel {
	if accept == "" || accept == "*/*" || accept == "application/json" {
		return JSON
	}
	best, bestWeight, bestNamed := JSON, 0.0, false
	for clause := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, err := mime.ParseMediaType(clause)
		if err != nil {
			continue
		}
		weight, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			weight = 1
		}
		for _, c := range Channels() {
			kind, _, _ := strings.Cut(c.mediaType(), "/")
			named := mediaType == c.mediaType()
			if !named && mediaType != "*/*" && mediaType != kind+"/*" {
				continue
			}
			if weight > bestWeight || weight > 0 && weight == bestWeight && named && !bestNamed {
				best, bestWeight, bestNamed = c, weight, named
			}
		}
	}
	return best
}
