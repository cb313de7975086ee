package eval

import (
	"context"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A Protocol is one way to hold out part of a data set, and to score Usher on it.
type Protocol struct {
	Name string
	run  func(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error)
}

var (
	onViews  = Protocol{"replay", scoreReplay}
	onOrders = Protocol{"orders", scoreOrders}
	onForms  = Protocol{"forms", scoreForms}

	protocols = []Protocol{onViews, {"leave-one-out", scoreLeaveOneOut}, onOrders, {"segments", scoreSegments}, onForms}
)

// UsualProtocols has one for each kind of data in d.
func (d *Dataset) UsualProtocols() (usual []Protocol) {
	if orders := len(ordersOf(d.Events)); lastFifth(orders, orders) < orders {
		usual = append(usual, onOrders)
	}
	if len(d.Entries) > 0 {
		usual = append(usual, onForms)
	}
	if len(usual) == 0 || slices.ContainsFunc(d.Events, func(e site.Event) bool { return isView(&e) }) {
		usual = slices.Insert(usual, 0, onViews)
	}
	return usual
}

// ProtocolNames lists the protocols, for people.
func ProtocolNames() string {
	var names []string
	for _, p := range protocols {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}

// ProtocolNamed finds a protocol.
func ProtocolNamed(name string) (Protocol, error) {
	if i := slices.IndexFunc(protocols, func(p Protocol) bool { return p.Name == name }); i >= 0 {
		return protocols[i], nil
	}
	return Protocol{}, site.Errorf(site.ErrInvalid, "the protocol %q is none of %s", name, ProtocolNames())
}

// Score trains Usher on a part of d, and scores it on the rest. The same data gives the same tables.
func (p Protocol) Score(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error) {
	tables, err := p.run(ctx, d, withBaselines)
	if err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(t Table) bool { return t.Queries == 0 })
	if len(tables) == 0 {
		return nil, site.Errorf(site.ErrInvalid, "the files have too little data for the protocol %s: nothing that it holds out can be predicted", p.Name)
	}
	for i := range tables {
		tables[i].Protocol = p.Name
	}
	return tables, nil
}

// A Table scores several methods on the same queries.
type Table struct {
	Protocol string   `json:"protocol"`
	Name     string   `json:"name"`
	Task     string   `json:"task"` // what was to be predicted
	Queries  int      `json:"queries"`
	Measures []string `json:"measures"` // in the order to show them
	Rows     []Row    `json:"rows"`     // Usher first
}

// A Row is one method's scores, by measure. It lacks those that do not apply to the method.
type Row struct {
	Method string             `json:"method"`
	Scores map[string]float64 `json:"scores"`
}

// A column is a measure of a method's results. ok is false where it does not apply.
type column[R any] struct {
	name    string
	measure func(results []R) (value float64, ok bool)
}

// meanOf measures the mean of a value.
func meanOf[R any](name string, value func(R) float64) column[R] {
	return column[R]{name, func(results []R) (float64, bool) {
		var sum float64
		for _, r := range results {
			sum += value(r)
		}
		return sum / float64(len(results)), true
	}}
}

// tabulate measures each method's results, of which there is one for each query.
func tabulate[R any](name, task string, methods []string, results [][]R, columns ...column[R]) Table {
	t := Table{Name: name, Task: task, Queries: len(results[0])}
	for _, c := range columns {
		t.Measures = append(t.Measures, c.name)
	}
	for i, method := range methods {
		row := Row{method, map[string]float64{}}
		for _, c := range columns {
			if value, ok := c.measure(results[i]); ok {
				row.Scores[c.name] = value
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// lastFifth is where the last fifth of n items starts, or the last so many if those are fewer.
func lastFifth(n, most int) int { return n - min(n/5, most) }
