//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/client"
)

// killEverLater starts some work and kills it, each time after a longer random
// while, until it gets done. So the kills spread over the work on a machine of any speed.
func killEverLater(t *testing.T, start func() *process, done func(*process) bool) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for kills, while := 0, 2*time.Millisecond; while < patience; kills++ {
		p := start()
		within(while, func() bool { return !p.running() })
		if p.kill(); done(p) {
			t.Logf("done after %d kills", kills)
			return
		}
		while = time.Duration(float64(while) * (1.5 + random.Float64()))
	}
	t.Fatal("the work never got done")
}

func TestKilledWhilePosting(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key, ledger, random := u.newKey("secret"), u.newLedger(0), rand.New(rand.NewPCG(3, 4))
		for range 5 {
			n := u.serveOnly(key)
			stop := ledger.load(n)
			ledger.awaitAcknowledgements(1 + random.IntN(20))
			time.Sleep(time.Duration(random.Int64N(int64(5 * time.Millisecond))))
			n.kill()
			stop()
		}
		ledger.settle(u.serveOnly(key))
	})
}

func TestKilledWhileImporting(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		// The files overlap. The last is large enough to be written straight into blocks.
		const total, entries = 10_000, 300
		command := []string{"import", "--json", "--users", u.write("users.csv", userTable(60)), "--forms", u.write("forms.csv", formTable(entries))}
		for i, span := range [][2]int{{0, 600}, {400, 1200}, {1000, total}} {
			command = append(command, u.write(fmt.Sprint(i, ".csv"), eventTable(views(span[0], span[1]))))
		}
		killEverLater(t, func() *process { return u.start(command...) }, func(p *process) bool {
			if p.wait() > 0 {
				t.Fatal("the import failed after a kill")
			}
			return p.wait() == 0
		})
		u.holdsExactly(total)
		db := u.sql()
		equal(t, "form entries", count(db, `SELECT count(*) FROM forms`), entries)
		equal(t, "users", count(db, `SELECT count(*) FROM users`), 60)
	})
}

func TestKilledWhileSealing(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		// A node seals as it starts, if enough events are fresh. The first dies before its next turn.
		const total = 9000
		key, db := u.newKey("secret"), u.sql()
		n := u.serveOnly(key)
		n.postAll(views(0, total))
		n.kill()
		killEverLater(t, func() *process { return u.serveOnly(key).process }, func(*process) bool {
			return count(db, `SELECT count(*) FROM blocks WHERE shard < 0`) == 0
		})
		receipt, err := u.serveOnly(key).Record(t.Context(), views(0, 1000)...)
		equal(t, "sending sealed events again", fmt.Sprint(receipt, err), fmt.Sprint(client.Receipt{Duplicates: 1000}, nil))
		u.holdsExactly(total)
	})
}

func TestKilledWhileTraining(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key, stored := u.learnSmallSite(), u.open()
		u.apply("[navigation]\nclusters = 2") // which calls for a new model
		killEverLater(t, func() *process {
			n := u.serve(key)
			if n.model() == 0 {
				t.Fatal("a kill left no model to serve")
			}
			eventually(t, "it trains", func() bool { return n.said(began) || n.model() > 1 })
			return n.process
		}, func(*process) bool { return must(stored.State(t.Context())).Model > 1 })
		equal(t, "the model", u.serveOnly(key).model(), 2)
		u.holdsExactly(smallSiteViews)
	})
}

func TestSignalsFinishTheWritesUnderWay(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key := u.newKey("secret")
		for i, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			n := u.serveOnly(key)
			address := strings.TrimPrefix(n.url, "http://")
			body := must(json.Marshal(map[string]any{"events": views(i*10, i*10+10)}))
			c := must(net.Dial("tcp", address))
			defer c.Close()
			replies := bufio.NewReader(c)
			status := func() int { return must(http.ReadResponse(replies, nil)).StatusCode }

			// The node asks for the body once it has taken the request on.
			fmt.Fprintf(c, "POST /v1/events HTTP/1.1\r\nHost: usher\r\nAuthorization: Bearer %s\r\n"+
				"Content-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", key, len(body))
			equal(t, "the first reply", status(), http.StatusContinue)
			n.signal(signal)
			eventually(t, "the node stops listening", func() bool { return n.Ready(t.Context()) != nil })
			must(c.Write(body))
			equal(t, "the reply after "+signal.String(), status(), http.StatusOK)
			n.succeeds()
		}
		u.holdsExactly(20)
	})
}
