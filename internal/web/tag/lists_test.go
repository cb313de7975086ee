package tag_test

import (
	"testing"

	"example.com/usher/client"
)

func listsAndFeedback(t *testing.T, w *world) {
	err := w.client.PatchPages(t.Context(),
		client.Page{URL: "/savings", ID: "S1", Attributes: client.Attributes{
			"price": client.Value(12.5), "currency": client.Value("EUR"), "brand": client.Value(markup), "margin": client.Value(3)}},
		client.Page{URL: "/markets", Attributes: client.Attributes{"price": client.Value(70), "currency": client.Value("points")}})
	if err != nil {
		t.Fatal(err)
	}
	defer w.client.PatchPages(t.Context(),
		client.Page{URL: "/savings", Attributes: client.Attributes{"price": {}}}, client.Page{URL: "/markets", Attributes: client.Attributes{"price": {}}})
	v := w.open(t, `<script>window.usherCalls = [["consent", true]]; document.documentElement.lang = "en"</script>
		<div id=cheap data-usher=popular data-filter="price < 50"><template><a data-field=title></a>|<i data-field=price></i>|<i data-field=brand></i>|<i data-field=margin></i></template></div>
		<div id=dear data-usher=popular data-filter="price > 50"></div>
		<div id=cart data-usher=together data-pages="">Empty</div>`)
	v.load("/about")
	v.Expect(`cheap.querySelector("li")?.textContent`, "Savings|€12.50|"+markup+"|")
	v.Expect(`dear.querySelector(".usher-price")?.textContent`, " 70.00")
	v.Wait(`cart.hidden && performance.getEntriesByType("resource").filter(r => /personalize|recommend/.test(r.name)).length === 1`)

	v.call(`"dislike", {item: "S1"}`)
	v.Wait("cheap.hidden && !dear.hidden")
	v.call(`"purchase", [{order: "o1", value: 5}, {page: "/news", order: "o1", quantity: 2}]`)
	if lines := v.recorded(client.Purchase, 2); lines[0].Page != v.site.URL+"/about" || *lines[0].Value != 5 || lines[1].Quantity != 2 {
		t.Errorf("the order is %+v", lines)
	}
	v.noErrors()
}

func watchers(t *testing.T, w *world) {
	v := w.open(t, `<script>
		const request = {lists: [{list: "popular", limit: 2}]}, shown = [], ending = new AbortController();
		const watcher = (name, signal) => ["watch", {request, signal, show: (answer) => shown.push(name + (answer.lists?.[0].items.length ?? 0))}];
		window.usherCalls = [["consent", true], watcher("a"), watcher("b", ending.signal)];
	</script>`)
	v.load("/about")
	v.Expect("shown.join()", "a2,b2")
	for _, call := range []string{"impression", "impression", "click"} {
		v.call(`"` + call + `", {slot: "own", page: "/news"}`)
	}
	v.recorded(client.Click, 1)
	if seen := v.recorded(client.Impression, 1); len(seen) != 1 || seen[0].Slot != "own" {
		t.Errorf("the impressions are %+v", seen)
	}
	v.Eval("ending.abort()")
	v.call(`"consent", false`)
	v.Expect("shown.join()", "a2,b2,a0,a2")
	v.noErrors()
}
