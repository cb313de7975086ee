//go:build unix

package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/store/storetest"
)

func TestFailoverLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	cluster := storetest.StartPatroni(t)
	u := newUsher(t, cluster.NewDatabase(t))
	key, ledger := u.learnSmallSite(), u.newLedger(smallSiteViews)
	a, b := u.serve(key), u.serveOnly(key)
	stopA, stopB := ledger.load(a), ledger.load(b)
	ledger.awaitAcknowledgements(50)

	cluster.FailOver(t)
	ledger.awaitAcknowledgements(50)
	stopA()
	stopB()
	_, failed := ledger.counts()
	equal(t, "the failover was felt", failed > 0, true)
	ledger.failuresWereBusy()
	a.awaitReadiness(http.StatusOK)
	b.awaitReadiness(http.StatusOK)
	ledger.settle(b)

	// Both nodes live on, and locks work on the new primary.
	before := b.model()
	u.apply("[navigation]\nclusters = 2")
	b.awaitModelAfter(before)
	spread(a, b, "after")
}

func TestNodesBehindPgBouncer(t *testing.T) {
	t.Parallel()
	u := newUsher(t, storetest.StartPostgres(t).StartPgBouncer(t).NewDatabase(t))
	key, ledger := u.learnSmallSite(), u.newLedger(smallSiteViews)
	a, b := u.serve(key), u.serve(key)
	u.apply("[navigation]\nclusters = 2")
	a.awaitModelAfter(1)
	b.awaitModelAfter(1)
	equal(t, "trainings", timesSaid(began, a, b), 1)

	stopA, stopB := ledger.load(a), ledger.load(b)
	ledger.awaitAcknowledgements(50)
	stopA()
	stopB()
	ledger.settle(a)
	spread(a, b, "after")
	equal(t, "jobs that failed", timesSaid("a job failed", a, b), 0)
}

func TestNodeWaitsForItsDatabase(t *testing.T) {
	t.Parallel()
	server := storetest.StartPostgres(t)
	u := newUsher(t, server.NewDatabase(t))
	key := u.newKey("secret")
	u.on(strings.Replace(u.db, "usher@", "stranger@", 1)).refuses("stranger", "serve", "--listen", "127.0.0.1:0")
	server.Stop(t)

	n, impatient := u.launchUnheard(key), u.launchUnheard(key)
	n.awaitWords("waiting for the database")
	equal(t, "/readyz names the cause", strings.Contains(n.awaitReadiness(http.StatusServiceUnavailable), "database"), true)
	status, _ := n.request("GET", "/healthz", "")
	equal(t, "/healthz", status, http.StatusOK)
	_, err := n.Personalize(t.Context(), client.Request{Page: "/"})
	equal(t, "a request is told to come again", isBusy(err), true)
	impatient.awaitWords("waiting for the database")
	impatient.stop()

	server.Start(t)
	n.awaitReadiness(http.StatusOK)
	n.post(view(0))
}

// launchUnheard starts a node that may never load, and so never tell its address.
func (u usher) launchUnheard(key string) *node {
	spare := must(net.Listen("tcp", "127.0.0.1:0"))
	check(spare.Close())
	n := &node{process: u.start("serve", "--listen", spare.Addr().String()), url: "http://" + spare.Addr().String()}
	n.Client = n.as(key)
	return n
}
