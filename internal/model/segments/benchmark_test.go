//go:build unix

package segments_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/usher/internal/mining/autoclass"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv"
)

// timed runs the benchmark's loop, and reports the CPU time of this process and its children.
func timed(b *testing.B, work func()) {
	cpu := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			if err := syscall.Getrusage(who, &usage); err != nil {
				b.Fatal(err)
			}
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	start := cpu()
	for b.Loop() {
		work()
	}
	b.ReportMetric((cpu()-start).Seconds()/float64(b.N), "cpu-s/op")
}

// Each contender clusters the same 100,000 simulated registrations into 2 to 9
// classes, and picks one result. The target is a fifth of the original's time.
func BenchmarkBesideAutoClassC(b *testing.B) {
	o := simulate.Paper(1)
	o.Users, o.Periods = 100_000, 0
	a := simulate.New(o)
	report := func(b *testing.B, found []int) {
		b.ReportMetric(100*simulate.Right(a.Declared, found), "%right")
	}

	b.Run("original", func(b *testing.B) {
		program, base := testenv.Program(b, "autoclass"), writeAutoClassFiles(b, a.Users)
		run := func(mode string, extensions ...string) {
			args := []string{mode}
			for _, extension := range extensions {
				args = append(args, base+extension)
			}
			if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
		}
		timed(b, func() { run("-search", ".db2", ".hd2", ".model", ".s-params") })
		run("-reports", ".results-bin", ".search", ".r-params")
		report(b, readAutoClassCases(b, base+".case-data-1", len(a.Users)))
	})

	// The same work as the original's: from text to the best mixture of all the users.
	b.Run("autoclass", func(b *testing.B) {
		found := make([]int, len(a.Users))
		timed(b, func() {
			var registrations []site.Attributes
			for _, u := range a.Users {
				registrations = append(registrations, u.Attributes)
			}
			schema, _ := attribute.Infer(registrations, nil, false)
			table := schema.Table()
			for _, attributes := range registrations {
				p, _ := schema.Encode(attributes)
				table.Points = append(table.Points, p)
			}
			var best *autoclass.Model
			for classes := 2; classes <= 9; classes++ {
				if m := autoclass.Fit(table, classes, rand.New(rand.NewPCG(1, 1))); best == nil || m.Score > best.Score {
					best = m
				}
			}
			for i, p := range table.Points {
				found[i] = best.Classify(p)
			}
		})
		report(b, found)
	})

	// All that Usher does: RPCL too, the C index of all 16 results, and the descriptions.
	b.Run("train", func(b *testing.B) {
		var m *segments.Model
		timed(b, func() { m = train(b, a.Input) })
		initial, _ := a.Placed(m)
		report(b, initial)
	})
}

// writeAutoClassFiles asks for one try at each class count, with the default
// convergence, and returns the files' path less its extension.
func writeAutoClassFiles(b *testing.B, users []site.User) string {
	var data strings.Builder
	for _, u := range users {
		var cells []string
		for _, name := range []string{"age", "outings", "pariapoli", "sex", "place", "day", "entertainment"} {
			cells = append(cells, strings.ReplaceAll(cmp.Or(u.Attributes[name], "?"), " ", "-"))
		}
		data.WriteString(strings.Join(cells, ",") + "\n")
	}
	base := filepath.Join(b.TempDir(), "users")
	for extension, text := range map[string]string{
		".db2": data.String(),
		".hd2": `num_db2_format_defs 2
number_of_attributes 7
separator_char ','
0 real location "age" error 0.5
1 real location "outings" error 0.5
2 real location "pariapoli" error 0.005
3 discrete nominal "sex" range 3
4 discrete nominal "place" range 8
5 discrete nominal "day" range 8
6 discrete nominal "entertainment" range 8
`,
		".model": "model_index 0 2\nsingle_normal_cm 0 1 2\nsingle_multinomial default\n",
		".s-params": "start_j_list = 2, 3, 4, 5, 6, 7, 8, 9\nmax_n_tries = 8\nforce_new_search_p = true\n" +
			"interactive_p = false\nbreak_on_warnings_p = false\n",
		".r-params": "report_type = \"xref_case\"\nreport_mode = \"data\"\ncomment_data_headers_p = true\nbreak_on_warnings_p = false\n",
	} {
		if err := os.WriteFile(base+extension, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return base
}

func readAutoClassCases(b *testing.B, path string, want int) (classes []int) {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var number string
		var class int
		if _, err := fmt.Sscan(line, &number, &class); err == nil && strings.TrimLeft(number, "0") == strconv.Itoa(len(classes)+1) {
			classes = append(classes, class)
		}
	}
	if len(classes) != want {
		b.Fatalf("the report classifies %d of %d users", len(classes), want)
	}
	return classes
}

func BenchmarkYearOfRounds(b *testing.B) {
	o := simulate.Paper(1)
	o.Users, o.Periods, o.Requests = 100_000, 36, 1
	a := simulate.New(o)
	timed(b, func() { train(b, a.Input) })
}

func BenchmarkMillionVisitors(b *testing.B) {
	in := visitorsOnly(1_000_000)
	var m *segments.Model
	timed(b, func() { m = train(b, in) })
	b.ReportMetric(float64(len(encode(b, m))), "model-B")
}

// Finding tastes should add at most a second to a training that is allowed one class.
func BenchmarkTastes(b *testing.B) {
	year := simulate.Paper(1)
	year.Users, year.Periods, year.Requests = 20_000, 36, 1
	users := simulate.New(year).Input
	users.Users = nil
	for name, in := range map[string]segments.Input{"visitors": visitorsOnly(300_000), "users": users} {
		for _, classes := range []int{1, 9} {
			in.Settings.MinClasses, in.Settings.MaxClasses = 1, classes
			b.Run(fmt.Sprint(name, "/", classes), func(b *testing.B) { timed(b, func() { train(b, in) }) })
		}
	}
}

// The target is a microsecond.
func BenchmarkOfAVisitor(b *testing.B) {
	in := visitorsOnly(1000)
	m, i := train(b, in), 0
	timed(b, func() {
		m.Of(site.User{}, in.History.People[i%1000].Trail, in.Topics)
		i++
	})
}
