package api

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/site"
)

// A Problem is an error as RFC 9457 writes it.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

const problemType = "application/problem+json"

// StatusOf is the HTTP status for an error. Only with 500 is its message not for the caller.
func StatusOf(err error) int {
	_, limited := errors.AsType[*auth.LimitError](err)
	switch {
	case errors.Is(err, site.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, auth.ErrUnauthorized):
		return http.StatusUnauthorized
	case errors.Is(err, site.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, site.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case limited:
		return http.StatusTooManyRequests
	case errors.Is(err, site.ErrBusy):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func (a *api) fail(w http.ResponseWriter, r *http.Request, route string, err error) (status int) {
	status, detail := StatusOf(err), err.Error()
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		limit, _ := errors.AsType[*auth.LimitError](err)
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(limit.Wait.Seconds()))))
	case http.StatusServiceUnavailable:
		a.busyLog.Do(func() { a.service.Log().Warn("refusing requests", "route", route, "error", err) })
		Busy(w)
		return status
	case http.StatusInternalServerError:
		detail = "the server's log says what went wrong"
		if r.Context().Err() == nil {
			a.service.Log().Error("a request failed", "route", route, "error", err)
		}
	}
	writeProblem(w, status, detail)
	return status
}

// Busy asks the caller to try again.
func Busy(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	writeProblem(w, http.StatusServiceUnavailable, "Usher is busy, or its database is away or full; try again")
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	out := newBuffer()
	defer recycle(out)
	_ = encode(out, &Problem{http.StatusText(status), status, detail})
	write(w, status, problemType, out)
}
