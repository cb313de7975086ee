package main

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// memberRows are for a site whose people sign in.
func (b *bench) memberRows(db database, d *data) {
	learned := b.learnRow("users, their clicks and "+d.forms.name, db, func() []string {
		return []string{d.memberClicks.path(), "--pages", d.memberPages.path(), "--users", d.users.path(), "--forms", d.forms.path()}
	})
	b.commandRow("segments", db, learned, nil)
	b.commandRow("export segments", db, learned, nil)
	b.row("mail, into a folder", db, func() result {
		learned().apply(fmt.Sprintf("[site]\norigins = [%[1]q]\nusher_url = %[1]q\n[mail]\nfrom = 'news@example.com'", origin))
		r := learned().count("sent", "digests", "mail", "--out", must(os.MkdirTemp(b.folder, "mail")))
		return r.beside("export users", learned().run("export", "users").per(countLines(d.users.path()), "users"))
	})
	b.row("erase, with the training that follows", db, func() result {
		return learned().run("erase", "--user", person(0)).beside("learn", learned().made)
	})

	s := sync.OnceValue(func() *server { return learned().serve("--role", "serve") })
	b.loadRow("prefill "+d.forms.name, db, s, func() load {
		drafts := readDrafts(d.forms.path())
		return newLoad(`"values":{"`, len(drafts), func(i int) request { return drafts[i] })
	}, rateOver(8000).and(p99Under(15*time.Millisecond)), rateOver(15_000).and(p99Under(5*time.Millisecond)))
	b.loadRow("home page", db, s, func() load {
		l := newLoad(`"articles":[{`, b.size(activeUsers)-1, func(i int) request { return request{method: "GET", path: "/v1/users/" + person(1+i) + "/home"} })
		s().sendAll(l.requests)
		return l
	})
	b.dashboardRows(db, d.users.name, s, "overview", "segments", "people")
	b.loadRow("PUT users", db, s, func() load {
		return newLoad(`"attributes":{"`, 1000, func(i int) request {
			return withJSON("PUT", "/v1/users/new-"+serial, object{"attributes": attributes(i)})
		})
	}, rateOver(8000), rateOver(15_000))
}
