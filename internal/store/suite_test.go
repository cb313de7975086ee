package store

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

// TestContract runs one suite over both kinds of database, and through a pooler.
func TestContract(t *testing.T) {
	run := func(t *testing.T, newDatabase func(testing.TB) string) {
		for _, test := range contract() {
			name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
			t.Run(name[strings.LastIndexByte(name, '.')+1:], func(t *testing.T) {
				t.Parallel()
				test(t, newDatabase(t))
			})
		}
	}
	t.Run("sqlite", func(t *testing.T) { run(t, storetest.SQLite) })
	t.Run("postgres", func(t *testing.T) { run(t, storetest.StartPostgres(t).NewDatabase) })
	t.Run("pgbouncer", func(t *testing.T) { run(t, storetest.StartPostgres(t).StartPgBouncer(t).NewDatabase) })
}

func contract() []func(t *testing.T, dsn string) {
	return []func(*testing.T, string){
		sitesAreApart, settingsLieOverDefaults, keysComeAndGo, pagesChangeByRevision, importsRespectUsers,
		modelVersionsAreNeverReused, notesAndMailAreTakenOnce,
		idsCountOnce, badBatchStoresNothing, readersMissNothing, sinceStepsOverImports, linksCreditEarlierViews,
		scanSeesOneMoment, rewriteAndExpireReachOtherNodes, retentionTouchesOnlyOldBlocks, queueIsBoundedAndForgiving, locksHaveOneHolder,
		scanInOrderHoldsFewEvents, historyIsTheLatestEvents, erasureReachesPastTheCachedFilters,
		importsCountOnce, importsRaceSafely, failedImportGoesOn,
		erasureIsWholeAndLasts, erasingAStrangerChangesNothingElse, formsStayTrimmedAndForgotten, formKeyEncryptsAll, formKeyIsRotated,
		postedFormsAreBounded, formReadsAreBounded, replacementTakesOnlyItsOwnPlace, interruptedRemovalsAreFinished,
		everyColumnIsVerified, damageCanBeSetAside, damageFromBeforeChecksumsIsFound, firstSchemaIsMigrated, missingDatabaseIsNotMade,
		nodesStartTogether, strangeSchemasAreRefused, lockDiesWithItsProcess, backupsMoveBetweenKinds, backupLeavesOutAModelThatHoldsTheErased,
	}
}

// noon is a time in the past.
const noon = site.Time(1_700_000_000_000)

// must fails the test, by panicking, on an error that no test expects.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// open stands for one process: it shares only the database with any other.
func open(t testing.TB, dsn string) *Site { return openWith(t, dsn, Options{}) }

func openWith(t testing.TB, dsn string, o Options) *Site {
	s := must(Open(t.Context(), dsn, o))
	t.Cleanup(func() { s.Close() })
	return must(s.Site(t.Context(), "default"))
}

func visit(visitor, user string, second int, page string) site.Event {
	return site.Event{Time: noon + site.Time(second)*site.Second, Source: site.FromTable, Person: site.Person{Visitor: visitor, User: user}, Page: page}
}

func entry(user, form string, second int, values site.Values) site.Event {
	e := visit("", user, second, "")
	e.Type, e.Name, e.Values = site.Form, form, values
	return e
}

func withID(id string, e site.Event) site.Event {
	e.ID = id
	return e
}

func post(t testing.TB, s *Site, events ...site.Event) Receipt {
	return must(s.Events.Append(t.Context(), events))
}

// importFile returns the counts of events stored, duplicate and erased.
func importFile(t testing.TB, s *Site, events ...site.Event) [3]int {
	im := s.Imports.Begin(ImportOptions{})
	check(im.Add(t.Context(), events))
	check(im.Flush(t.Context()))
	stored, duplicates, erased := im.Counts()
	return [3]int{stored, duplicates, erased}
}

func sealAll(t testing.TB, s *Site) { check(s.Events.seal(t.Context(), 1)) }

// everything returns the site's events by position.
func everything(t testing.TB, s *Site) (all []site.Event) {
	must(s.Events.Scan(t.Context(), func(events []site.Event) error {
		all = append(all, events...)
		return nil
	}))
	slices.SortFunc(all, byPosition)
	return all
}

func pagesOf(events []site.Event) string {
	var pages []string
	for _, e := range events {
		pages = append(pages, e.Page)
	}
	return strings.Join(pages, " ")
}

func trail(t testing.TB, s *Site, visitor, user string) string {
	return pagesOf(must(s.Events.OfPerson(t.Context(), site.Person{Visitor: visitor, User: user})).Events)
}

func valuesOf(t testing.TB, s *Site, user, form string) (values []site.Values) {
	for _, e := range must(s.Forms.Entries(t.Context(), user, form, 1000)) {
		values = append(values, e.Values)
	}
	return values
}

func state(t testing.TB, s *Site) State { return must(s.State(t.Context())) }
