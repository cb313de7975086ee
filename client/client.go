// Package client calls Usher's HTTP API from Go.
//
//	usher, err := client.New("http://127.0.0.1:8700", secretKey)
//	_, err = usher.Record(ctx, client.Event{User: "u7", Page: "/news"})
//	answer, err := usher.Personalize(ctx, client.Request{User: "u7", Page: "/news"})
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A Client calls one site. It is safe for concurrent use; set its fields before the first call.
type Client struct {
	// HTTP sends the requests. New's gives each attempt 30 seconds.
	HTTP *http.Client
	// Retries is how often a request that got 429 or 503 is sent again. New sets 3.
	Retries int
	// MaxWait is the longest Retry-After that is waited out. New sets 10 seconds.
	MaxWait time.Duration

	base, credential string
}

// New returns a client for the server at address, which may end in a path. The
// credential is the site's secret key, a public key or a user's token.
func New(address, credential string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(address, "?#") {
		return nil, errors.New("usher: the address must be a URL such as http://127.0.0.1:8700")
	}
	if credential = strings.TrimSpace(credential); credential == "" {
		return nil, errors.New("usher: the key is empty")
	}
	c := &Client{
		HTTP: &http.Client{Timeout: 30 * time.Second}, Retries: 3, MaxWait: 10 * time.Second,
		base: strings.TrimSuffix(address, "/"), credential: credential,
	}
	if standard, ok := http.DefaultTransport.(*http.Transport); ok {
		transport := standard.Clone()
		transport.MaxIdleConnsPerHost = transport.MaxIdleConns // all calls go to one host
		c.HTTP.Transport = transport
	}
	return c, nil
}

// A Problem is the server's refusal of a request, as RFC 9457 describes it.
// Find it in an error with errors.As.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// RetryAfter is how long the server asked the caller to wait, or 0.
	RetryAfter time.Duration `json:"-"`
}

func (p *Problem) Error() string {
	text := fmt.Sprintf("usher: %d %s", p.Status, p.Title)
	if p.Detail != "" {
		text += ": " + p.Detail
	}
	return text
}

// call sends a request and decodes its JSON answer.
func call[T any](ctx context.Context, c *Client, method, path string, in any) (out T, err error) {
	answer, err := c.send(ctx, method, path, in)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(answer.Body, &out); err != nil {
		return out, fmt.Errorf("usher: reading the answer: %w", err)
	}
	return out, nil
}

// send repeats a request while the server is busy. That is safe, since events
// carry ids and every other write replaces.
func (c *Client) send(ctx context.Context, method, path string, in any) (Rendered, error) {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return Rendered{}, fmt.Errorf("usher: %w", err)
		}
	}
	for attempt := 0; ; attempt++ {
		answer, err := c.attempt(ctx, method, path, body)
		problem, refused := errors.AsType[*Problem](err)
		if !refused || attempt >= c.Retries || problem.Status != http.StatusTooManyRequests && problem.Status != http.StatusServiceUnavailable {
			return answer, err
		}
		wait := max(problem.RetryAfter, 50*time.Millisecond<<min(attempt, 6))
		if deadline, ok := ctx.Deadline(); wait > c.MaxWait || ok && time.Until(deadline) < wait {
			return Rendered{}, err
		}
		select {
		case <-time.After(wait + rand.N(wait/4)): // so that many callers do not return together
		case <-ctx.Done():
			return Rendered{}, errors.Join(ctx.Err(), err)
		}
	}
}

func (c *Client) attempt(ctx context.Context, method, path string, body []byte) (Rendered, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return Rendered{}, fmt.Errorf("usher: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+c.credential)
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Rendered{}, fmt.Errorf("usher: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return Rendered{}, fmt.Errorf("usher: reading the answer: %w", err)
	}
	if response.StatusCode < 300 {
		return Rendered{ContentType: response.Header.Get("Content-Type"), Body: answer}, nil
	}
	problem := &Problem{Title: http.StatusText(response.StatusCode), RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	_ = json.Unmarshal(answer, problem) // a proxy's error page says no more than its status
	problem.Status = response.StatusCode
	return Rendered{}, problem
}

// retryAfter reads either form of the header: seconds, or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
