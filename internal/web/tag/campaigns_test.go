package tag_test

import (
	"fmt"
	"testing"

	"example.com/usher/client"
)

func campaigns(t *testing.T, w *world) {
	if err := w.site.Settings.ApplyTOML(t.Context(), fmt.Appendf(nil, `
audiences.Members = "signed_in"
campaigns.members = {slot = "hero", audience = "Members", variants.a = {title = %q, text = "Yours", link = "/savings"}}
audiences.Germans = 'visit.language == "de"'
campaigns.anyone = {slot = "side", audience = "Germans", variants.a = {list = "popular", limit = 2}}
campaigns.notice = {slot = "foot", variants.a.title = "No link"}
campaigns.control = {slot = "plain", variants.a = {}}`, markup)); err != nil {
		t.Fatal(err)
	}
	v := w.open(t, `<script>document.documentElement.lang = "de-AT"</script>
		<div id=hero data-usher-slot=hero>Own <b>words</b><template><a data-field=title></a>|<i data-field=text></i></template></div>
		<div id=side data-usher-slot=side hidden></div><div id=plain data-usher-slot=plain>Kept <button>Go</button></div>
		<div id=foot data-usher-slot=foot><template><a data-field=title></a><a>More</a></template></div>`)
	v.signIn("member")
	v.load("/about")
	v.Expect(`[hero.innerText, side.hidden, side.querySelectorAll("li").length, plain.innerText, foot.innerText].join()`, "Own words,false,2,Kept Go,No link")
	if seen := v.recorded(client.Impression, 3); seen[0].Visitor+seen[1].Visitor != "" {
		t.Errorf("without consent, the impressions are %+v", seen)
	}

	v.call(`"consent", true`)
	v.Expect(`hero.innerText + hero.querySelector("a")?.pathname`, markup+"|Yours/savings")
	v.recorded(client.Impression, 7)
	v.Click("#plain button")
	if click := v.recorded(client.Click, 1)[0]; click.Campaign != "control" || click.Variant != "a" || click.Slot != "plain" {
		t.Errorf("the click is %+v", click)
	}

	defer v.stall("")()
	v.signIn("")
	v.call(`"signout"`)
	v.Expect("hero.innerText", "Own words")
}
