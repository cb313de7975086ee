package mailing

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// UnsubscribePath is where a server takes unsubscribe links. The token follows it.
const UnsubscribePath = "/unsubscribe/"

// unsubscribeBase is the start of a site's unsubscribe links. Mail providers
// call them from their own machines, and RFC 8058 allows only HTTPS.
func unsubscribeBase(usherURL string) (string, error) {
	u, err := url.Parse(usherURL)
	if err != nil || u.Scheme != "https" || !isPublicHost(u.Hostname()) {
		return "", site.Errorf(site.ErrInvalid, "mail needs a public HTTPS address for its unsubscribe links: set site.usher_url, as in https://example.com/usher (it is %q)", usherURL)
	}
	base := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/") + UnsubscribePath}
	return base.String(), nil
}

func isPublicHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && !address.IsPrivate()
	}
	dot := strings.LastIndexByte(host, '.')
	suffix := strings.ToLower(host[dot+1:])
	return dot > 0 && suffix != "localhost" && suffix != "local" && suffix != "internal"
}

// unsubscribeCipher seals user ids into tokens that can be neither read nor
// forged. Its key comes from the database, so every node has the same.
func unsubscribeCipher(secret []byte) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, secret, nil, "unsubscribe", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// unsubscribeToken holds the mailbox too, since the user may have another, or be gone, when the link is followed.
func unsubscribeToken(sealer cipher.AEAD, user *site.User) string {
	return base64.RawURLEncoding.EncodeToString(sealer.Seal(nil, nil, []byte(user.ID+"\x00"+user.Mailbox()), nil))
}

// A Subscription is one user's membership of a site's mailing lists.
type Subscription struct {
	Site          *replica.Replica
	store         *store.Site
	user, mailbox string
}

// Made reports whether the site with this secret made an unsubscribe link.
func Made(secret []byte, token string) bool {
	_, ok := openToken(secret, token)
	return ok
}

func openToken(secret []byte, token string) (_ string, ok bool) {
	sealed, malformed := base64.RawURLEncoding.DecodeString(token)
	opener, err := unsubscribeCipher(secret)
	if err != nil || malformed != nil {
		return "", false
	}
	text, err := opener.Open(nil, nil, sealed, nil)
	return string(text), err == nil
}

// Subscription finds whom an unsubscribe link was made for, if this site made it. Links never expire.
func (m *Mailer) Subscription(token string) (_ Subscription, ok bool) {
	text, ok := openToken(m.store.Secret(), token)
	user, mailbox, _ := strings.Cut(text, "\x00")
	return Subscription{m.replica, m.store, user, mailbox}, ok
}

// End takes the user off all lists, and stops mail to their mailbox for any
// other user too. No import undoes either.
func (s Subscription) End(ctx context.Context) error {
	stored := s.store
	user, err := stored.People.User(ctx, s.user)
	if err == nil {
		err = stored.People.Unsubscribe(ctx, s.user)
	}
	if err != nil && !errors.Is(err, site.ErrNotFound) { // an erased user is on no list
		return err
	}
	if mailbox := cmp.Or(s.mailbox, user.Mailbox()); mailbox != "" {
		if err := stored.Mail.OptOut(ctx, mailbox); err != nil {
			return err
		}
	}
	return s.Site.Refresh(ctx)
}
