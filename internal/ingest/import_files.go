package ingest

import (
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/archive"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/store"
)

// Events reads an access log, a table of events or another tool's export. What is stored already is counted once.
func (im *Import) Events(ctx context.Context, name string, r io.Reader) error {
	return im.eachFile(ctx, name, r, mapping.Chooser{Own: im.options.Mapping}.Select, im.events)
}

// Forms reads a table of form entries.
func (im *Import) Forms(ctx context.Context, name string, r io.Reader) error {
	return im.eachFile(ctx, name, r, nil, im.forms)
}

// Users reads a table of registrations.
func (im *Import) Users(ctx context.Context, name string, r io.Reader) error {
	return im.eachFile(ctx, name, r, nil, im.users)
}

// PageTable reads a table of pages.
func (im *Import) PageTable(ctx context.Context, name string, r io.Reader) error {
	return im.eachFile(ctx, name, r, nil, im.pageTable)
}

// eachFile reads the files of an archive as if each had been named by itself.
func (im *Import) eachFile(ctx context.Context, name string, r io.Reader, selector archive.Selector, read func(context.Context, archive.File) error) error {
	passedOver, err := archive.Each(name, r, selector, func(f archive.File) error {
		err := read(ctx, f)
		if err == nil && f.Parquet != nil {
			report := &im.Reports[len(im.Reports)-1]
			report.Format = strings.Replace(report.Format, "json lines", "parquet", 1)
		}
		return err
	})
	if err == nil && len(passedOver) > 0 {
		report := &im.Reports[len(im.Reports)-1]
		report.Notices = append(report.Notices, fmt.Sprintf("These files of %s hold no %s, and were not read: %s.", name, report.Kind, source.FirstFew(passedOver, 10)))
	}
	return err
}

// An emailIndex finds registered users by their email address. It is made when it is first needed.
type emailIndex struct {
	users map[string]string
	err   error
}

func (x *emailIndex) userOf(ctx context.Context, people *store.People, email string) string {
	if x.users == nil {
		x.users = map[string]string{}
		_, x.err = people.Users(ctx, 0, func(u site.User) error {
			// Of several with one address, the same one is taken at each import.
			if key := strings.ToLower(u.Email); key != "" && (x.users[key] == "" || u.ID < x.users[key]) {
				x.users[key] = u.ID
			}
			return nil
		})
	}
	return x.users[email]
}

// An itemIndex finds pages by their ids. It is made when it is first needed.
type itemIndex struct {
	pages *catalogue.Catalogue
	err   error
}

func (x *itemIndex) resolve(ctx context.Context, d *Door, address string) string {
	if x.pages == nil {
		x.pages, x.err = d.store.Catalogue.Outline(ctx, nil)
	}
	return x.pages.Resolve(address, catalogue.Owner)
}
