//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/store/storetest"
)

// timesSaid counts some words in the logs of all the nodes.
func timesSaid(words string, nodes ...*node) (times int) {
	for _, n := range nodes {
		times += strings.Count(n.log.String(), words)
	}
	return times
}

func TestSurvivorsTakeOverATraining(t *testing.T) {
	t.Parallel()
	u := newUsher(t, newPostgres(t))
	key := u.learnSmallSite()
	nodes := []*node{u.serve(key), u.serve(key), u.serve(key)}

	// Training reads the form entries last, so this holds it in the middle.
	obstacle := must(u.sql().Begin())
	must(obstacle.Exec(`LOCK TABLE forms`))
	u.apply("[navigation]\nclusters = 2")
	eventually(t, "a node trains", func() bool { return timesSaid(began, nodes...) > 0 })
	victim := slices.IndexFunc(nodes, func(n *node) bool { return n.said(began) })
	equal(t, "the model during the training", nodes[victim].model(), 1)
	nodes[victim].kill()
	check(obstacle.Rollback())

	survivors := slices.Delete(nodes, victim, victim+1)
	request := client.Request{Visitor: "v3", Page: page(4), Time: view(smallSiteViews).Time}
	for _, n := range survivors {
		n.awaitModelAfter(1)
		equal(t, "the model", n.model(), 2)
		equal(t, "the answer", fmt.Sprint(n.ask(request).Next), fmt.Sprint(survivors[0].ask(request).Next))
	}
}

func TestEachChangeIsTrainedOnOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key := u.learnSmallSite()
		nodes := []*node{u.serve(key), u.serve(key), u.serve(key)}
		changes := []func(){
			func() { u.run("import", u.write("more.csv", eventTable(views(0, 240)))) },
			func() { u.apply("[navigation]\nclusters = 2") },
			func() { nodes[0].ok(nodes[0].EraseUser(t.Context(), "u3")) },
		}
		for i, change := range changes {
			change()
			for _, n := range nodes {
				n.awaitModelAfter(int64(1 + i))
			}
		}
		for _, n := range nodes {
			n.stop()
		}
		equal(t, "trainings", timesSaid(began, nodes...), len(changes))
	})
}

// spread posts a stranger's view to one node, and waits until it shapes the other's answers.
func spread(from, to *node, visitor string) time.Duration {
	equal(to.t, "an unseen page is recommended", from.recommends(visitor, page(2)) && to.recommends(visitor, page(2)), true)
	from.post(client.Event{Visitor: visitor, Page: page(2)})
	posted := time.Now()
	equal(to.t, "the node that took the view recommends the page", from.recommends(visitor, page(2)), false)
	eventually(to.t, "the other node knows the view", func() bool { return !to.recommends(visitor, page(2)) })
	return time.Since(posted)
}

func TestAnEventShapesEveryNodesAnswers(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		key := u.learnSmallSite()
		a, b := u.serveOnly(key), u.serveOnly(key)
		t.Log("the other node knew after", spread(a, b, "first"), "and", spread(b, a, "second"))

		// The counts that all visitors share follow too.
		for i := range 20 {
			a.post(client.Event{Visitor: fmt.Sprint("w", i), Page: page(7)}, client.Event{Visitor: fmt.Sprint("w", i), Page: page(11)})
		}
		eventually(t, "the other node predicts the new step", func() bool {
			return b.ask(client.Request{Page: page(7)}).Next[0].Page == page(11)
		})
	})
}

func BenchmarkEventReachesOtherNode(b *testing.B) {
	u := newUsher(b, newPostgres(b))
	key := u.learnSmallSite()
	from, to := u.serveOnly(key), u.serveOnly(key)
	var delays []time.Duration
	for b.Loop() {
		time.Sleep(time.Duration(len(delays)*37%200) * time.Millisecond) // so as not to keep step with the node's polling
		delays = append(delays, spread(from, to, fmt.Sprint("w", len(delays))))
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}

func TestRoles(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.SQLite(t))
	u.refuses("all, serve or train", "serve", "--role", "idle")
	key := u.newKey("secret")
	server := u.serveOnly(key)
	server.post(views(0, 100)...)
	equal(t, "the model without a trainer", server.model(), 0)

	trainer := u.serve(key, "--role", "train")
	server.awaitModelAfter(0)
	equal(t, "the serving node trained", server.said(began), false)
	eventually(t, "the trainer counts its training", func() bool { return trainer.hasMetric(`usher_trainings_total{result="ok"} 1`) })
	_, err := trainer.Record(t.Context(), view(100))
	equal(t, "posting to the trainer", statusOf(err), http.StatusNotFound)
}

func TestServerPicksUpWhatCommandsChange(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		n := u.serveOnly("none yet")
		key := u.newKey("secret")
		n.Client = n.as(key)
		equal(t, "the model", n.model(), 0)

		u.run(append([]string{"import"}, u.smallSite()...)...)
		eventually(t, "the pages are found", func() bool { return len(must(n.Search(t.Context(), "chapter5", 1)).Results) == 1 })
		u.run("train")
		n.awaitModelAfter(0)
		eventually(t, "the imported history counts", func() bool { return !n.recommends("v0", page(1)) })

		u.apply("[content]\nexclude = ['/guide/2']")
		eventually(t, "the page is excluded", func() bool { return !n.recommends("stranger", page(2)) })

		u.run("erase", "--visitor", "v0")
		eventually(t, "the visitor is a stranger", func() bool { return n.recommends("v0", page(1)) })
		n.awaitModelAfter(1)

		other := n.as(strings.TrimSpace(u.run("key", "create", "secret", "--site", "other")))
		eventually(t, "the new site answers", func() bool {
			answer, err := other.Personalize(t.Context(), client.Request{Page: "/"})
			return err == nil && answer.Model == 0
		})

		u.run("key", "revoke", key)
		eventually(t, "the key is refused", func() bool {
			_, err := n.Categories(t.Context())
			return statusOf(err) == http.StatusUnauthorized
		})
	})
}
