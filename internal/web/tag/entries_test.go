package tag_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/client"
)

func formEntries(t *testing.T, w *world) {
	v := w.open(t, consent+transferForm+`<form onsubmit="return false"><input name=payee value=Unmarked><button id=other>Send</button></form>`)
	v.signIn("newcomer")
	v.load("/")
	for _, name := range []string{"payee", "a", "c", "d"} {
		v.Type("[name="+name+"]", "x")
	}
	v.Click("[value=slow]")
	v.Click("#other")
	v.Click("#send")
	if entry := v.recorded(client.Form, 1)[0]; entry.Form != "transfer" || fmt.Sprint(entry.Values) != "map[from:current payee:x speed:slow]" {
		t.Errorf("the entry is %+v", entry)
	}
}

func onlySentEntries(t *testing.T, w *world) {
	// What is typed as the payee says what the page does with it.
	v := w.open(t, consent+`<form data-usher-form=payee data-usher-goal=paid action=/paid method=post><input name=payee autocomplete=off></form>
		<script>
			var form = document.forms[0];
			form.onsubmit = (event) => {
				event.preventDefault();
				({
					rejected() { window.done = "rejected" },
					refused: () => fetch("/refuse").then((reply) => reply.text()).then(() => window.done = "refused"),
					fetched: () => fetch("/pay").then((reply) => reply.text()),
					cleared: () => form.reset(),
					told: () => usherCalls.push(["submitted", form]),
					posted: () => setTimeout(() => form.submit()),
				})[form.payee.value]();
			};
		</script>`)
	v.signIn("careful")
	v.load("/")
	for _, payee := range []string{"rejected", "refused"} {
		v.Retype("[name=payee]", payee+"\r")
		v.Expect("window.done", payee)
	}
	for i, payee := range []string{"fetched", "cleared", "told", "posted"} {
		keys := payee + "\r"
		if payee == "told" {
			keys += "\r"
		}
		v.Retype("[name=payee]", keys)
		if entry := v.recorded(client.Form, i+1)[i]; entry.Values["payee"] != payee {
			t.Fatalf("after %s, the entry is %+v", payee, entry)
		}
		v.recorded(client.Goal, i+1)
	}
}

func secrets(t *testing.T, w *world) {
	v := w.open(t, consent+`<form data-usher-form=order onsubmit="event.preventDefault(); fetch('/pay')">
		<input type=password name=f1> <button type=button id=show onclick="form.f1.type = 'text'">Show</button> <input name=again>
		<input name=n1><input name=n2><input name=n3><input name=n4> <input name=until> <input name=code> <input name=cvv>
		<input name=acc-number> <input name=discard_note> <input name=parcel> <button id=send>Send</button></form>
		<form data-usher-form=card onsubmit="event.preventDefault(); fetch('/pay')">
		<input name=g1 autocomplete=cc-number> <input name=month> <input name=g2> <input name=town> <button>Send</button></form>`)
	v.signIn("secretive")
	v.load("/")
	v.Expect(`performance.getEntriesByType("resource").filter(r => r.name.endsWith("/prefill")).length`, "2")
	v.Click("#show")
	for _, field := range [][2]string{
		{"f1", "hunter2"}, {"again", "hunter2"}, {"n1", "5555"}, {"n2", "5555"}, {"n3", "5555"}, {"n4", "4444"}, {"until", "12/29"}, {"code", "737"}, {"cvv", "929"},
		{"acc-number", "12345678"}, {"discard_note", "no"}, {"parcel", "4111 1111 1111 1111 5678 90\r"},
	} {
		v.Type("[name="+field[0]+"]", field[1])
	}
	if sent := fmt.Sprint(v.recorded(client.Form, 1)[0].Values); strings.Contains(sent, "hunter2") || strings.Contains(sent, "929") {
		t.Errorf("the tag sent %s", sent)
	}
	for _, field := range [][2]string{{"g1", "4111111111111111"}, {"month", "12"}, {"g2", "737"}, {"town", "Leeds\r"}} {
		v.Type("[name="+field[0]+"]", field[1])
	}
	v.recorded(client.Form, 2)

	data, err := w.client.UserData(t.Context(), "secretive")
	var held struct {
		Forms []struct{ Values map[string]string }
	}
	if err != nil || json.Unmarshal(data, &held) != nil {
		t.Fatal(err, string(data))
	}
	stored := map[string]string{}
	for _, entry := range held.Forms {
		maps.Copy(stored, entry.Values)
	}
	if got := fmt.Sprint(stored); got != "map[acc-number:12345678 discard_note:no parcel:4111 1111 1111 1111 5678 90 town:Leeds]" {
		t.Errorf("Usher holds %s", got)
	}
}
