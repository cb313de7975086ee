package api

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"example.com/usher/internal/site"
)

var errTooLarge = errors.New("body too large")

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func newBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func recycle(b *bytes.Buffer) {
	b.Reset()
	buffers.Put(b)
}

// readBody reads a plain or gzipped body. The limit holds for both its forms.
func readBody(w http.ResponseWriter, r *http.Request, into *bytes.Buffer, limit int64) (err error) {
	tooLarge := func() error {
		return site.Errorf(errTooLarge, "the limit for a body is 5 MiB with the secret key in the Authorization header, and 64 KiB otherwise")
	}
	if r.ContentLength > limit {
		return tooLarge()
	}
	body := http.MaxBytesReader(w, r.Body, limit)
	switch encoding := r.Header.Get("Content-Encoding"); encoding {
	case "", "identity":
	case "gzip":
		if body, err = gzip.NewReader(body); err != nil {
			return site.Errorf(site.ErrInvalid, "the body is not gzip: %v", err)
		}
		body = http.MaxBytesReader(w, body, limit)
	default:
		return site.Errorf(site.ErrInvalid, "the content encoding %q is not supported; gzip is", encoding)
	}
	if _, err = into.ReadFrom(body); err == nil {
		return nil
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return site.Errorf(site.ErrBusy, "the body took too long to arrive")
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge()
	}
	return site.Errorf(site.ErrInvalid, "the body could not be read: %v", err)
}

var strict = json.RejectUnknownMembers(true)

// decode reads a body. Its errors name the field and never quote a value, which may be a password.
func decode[T any](body []byte, into *T, o json.Options) error {
	err := json.Unmarshal(body, into, o)
	if err == nil {
		return nil
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		malformed, _ := errors.AsType[*jsontext.SyntacticError](err)
		if malformed == nil {
			return site.Errorf(site.ErrInvalid, "the body is not JSON")
		}
		return site.Errorf(site.ErrInvalid, "the body is not JSON: %v, at byte %d", malformed.Err, malformed.ByteOffset)
	}
	if errors.Is(wrong.Err, site.ErrInvalid) {
		return site.Errorf(site.ErrInvalid, "body%s: %v", wrong.JSONPointer, wrong.Err)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return site.Errorf(site.ErrInvalid, "unknown field %q at %s", wrong.JSONPointer.LastToken(), wrong.JSONPointer)
	}
	return site.Errorf(site.ErrInvalid, "%s must be %s", strings.TrimSuffix("body"+string(wrong.JSONPointer), "/"), expected(wrong.GoType))
}

func expected(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return "an RFC 3339 time, as in 2025-03-05T10:00:00Z"
	case t == reflect.TypeFor[Scalar]():
		return "a string, a number or a boolean"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "an array"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	}
	return "a " + t.Kind().String()
}

// A Scalar is a string, number or boolean, kept as the text that was sent. Null is empty.
type Scalar string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *Scalar) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		return errors.New("not a scalar")
	}
	token, err := d.ReadToken()
	if err == nil && token.Kind() != 'n' {
		*s = Scalar(token.String())
	}
	return err
}

func texts(scalars map[string]Scalar) map[string]string {
	if scalars == nil {
		return nil
	}
	values := make(map[string]string, len(scalars))
	for name, value := range scalars {
		values[name] = string(value)
	}
	return values
}

// timeOf keeps a missing time apart from the epoch itself.
func timeOf(t *time.Time) site.Time {
	switch {
	case t == nil:
		return 0
	case t.UnixMilli() == 0:
		return 1
	}
	return site.TimeOf(*t)
}

// lenient lets stored text through that is not UTF-8, mended, rather than fail an answer.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func encode[T any](out *bytes.Buffer, value *T) error {
	if err := json.MarshalWrite(out, value, lenient); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

// write gives up on a client that does not read, which would otherwise keep its reply in memory.
func write(w http.ResponseWriter, status int, contentType string, body *bytes.Buffer) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(replyWait + time.Duration(body.Len())*waitPerByte))
	w.Header()["Content-Type"] = []string{contentType}
	w.Header()["Content-Length"] = []string{strconv.Itoa(body.Len())}
	w.WriteHeader(status)
	w.Write(body.Bytes())
}
