package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const heading = `On %s/%s, with %d cores for Usher, the load and PostgreSQL together. Loads last %d s, over %d connections.
The site served is %s with %s. The site with users has %s, and is otherwise simulated.
Ratio is figure over baseline. CPU time and memory are Usher's alone, and a server's peak is that since it started.

| Work | Database | Figure | Baseline | Ratio | Wall | CPU | Peak memory | Target | Verdict |
|---|---|---|---|--:|--:|--:|--:|---|---|
`

const megabyte = 1e6

// A result is one measurement. With a count its figure is a rate, and without one its wall time.
type result struct {
	wall, cpu time.Duration
	peak      float64 // resident bytes

	count float64
	unit  string // what was counted, in the plural

	median, p99 time.Duration // of a load's requests
	note        string

	base     *result
	baseName string
}

func (r result) per(count int, unit string) result {
	r.count, r.unit = float64(count), unit
	return r
}

func (r result) beside(name string, base result) result {
	r.baseName, r.base = name, &base
	return r
}

func (r result) figure() float64 {
	if r.count == 0 {
		return r.wall.Seconds()
	}
	return r.count / r.wall.Seconds()
}

func (r result) ratio() float64 { return r.figure() / r.base.figure() }

func (r result) String() string {
	if r.count == 0 {
		return short(r.wall)
	}
	text := sprintf("%.0f %s/s", r.figure(), r.unit)
	if r.p99 > 0 {
		text += fmt.Sprintf(", median %s, p99 %s", short(r.median), short(r.p99))
	}
	return text
}

// cells are the row from its figure on. Of the targets, the first must be reached and the second is the aim.
func (r result) cells(targets []target) []string {
	cpu, peak := "", ""
	if r.cpu > 0 {
		if cpu = short(r.cpu); r.count > 0 {
			cpu += ", " + short(time.Duration(float64(r.cpu)/r.count)) + " each"
		}
	}
	if r.peak > 0 {
		peak = sprintf("%.0f MB", r.peak/megabyte)
	}
	var texts, verdicts []string
	for i, t := range targets {
		label, verdict := [...]string{"", "aim "}[i], "met"
		if !t.met(r) {
			verdict = [...]string{"**missed**", "missed"}[i]
		}
		texts, verdicts = append(texts, label+t.text), append(verdicts, label+verdict)
	}
	return []string{
		strings.TrimSuffix(r.String()+"; "+r.note, "; "), r.baseName + ": " + r.base.String(), fmt.Sprintf("%.3g", r.ratio()),
		short(r.wall), cpu, peak, strings.Join(texts, "; "), strings.Join(verdicts, "; "),
	}
}

func printRow(w io.Writer, cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(w, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	fmt.Fprintln(w, "|")
}

func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// short writes a duration to three digits.
func short(d time.Duration) string {
	unit := time.Nanosecond
	for d >= 1000*unit {
		unit *= 10
	}
	return d.Round(unit).String()
}

type target struct {
	text string
	met  func(result) bool
}

func (t target) and(u target) target {
	return target{t.text + ", " + u.text, func(r result) bool { return t.met(r) && u.met(r) }}
}

func ratioOver(least float64) target {
	return target{fmt.Sprint("ratio ≥ ", least), func(r result) bool { return r.ratio() >= least }}
}

func ratioUnder(most float64) target {
	return target{fmt.Sprint("ratio ≤ ", most), func(r result) bool { return r.ratio() <= most }}
}

func rateOver(least float64) target {
	return target{sprintf("%.0f/s", least), func(r result) bool { return r.figure() >= least }}
}

func wallUnder(most time.Duration) target {
	return target{most.String(), func(r result) bool { return r.wall <= most }}
}

func medianUnder(most time.Duration) target {
	return target{"median " + most.String(), func(r result) bool { return r.median <= most }}
}

func p99Under(most time.Duration) target {
	return target{"p99 " + most.String(), func(r result) bool { return r.p99 <= most }}
}

func memoryUnder(megabytes float64) target {
	return target{sprintf("%.0f MB", megabytes), func(r result) bool { return r.peak > 0 && r.peak <= megabytes*megabyte }}
}
