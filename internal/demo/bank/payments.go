package bank

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/ledger"
	"example.com/usher/internal/demo/simulation"
	"example.com/usher/internal/site"
)

// A paymentForm is the transfer or the bill payment. Both also have "from" and "amount".
type paymentForm struct {
	name, title string  // the name is Usher's and the view's
	fields      []field // the first names who is paid, and the second their number
	note        string  // for the statement, where no reference is given
}

type field struct {
	name      string
	shape     *regexp.Regexp
	complaint string
}

var (
	partyShape  = regexp.MustCompile(`^[^\pC]{1,60}$`)
	numberShape = regexp.MustCompile(`^\d{8}$`)
)

func transferForm() *paymentForm {
	return &paymentForm{simulation.TransferForm, "Make a transfer", []field{
		{"payee", partyShape, "Enter the payee's name, in up to 60 letters."},
		{"account", numberShape, "An account number has eight digits."},
		{"sort_code", regexp.MustCompile(`^\d\d-?\d\d-?\d\d$`), "A sort code has six digits, as in 20-45-77."},
		{"reference", regexp.MustCompile(`^[^\pC]{0,30}$`), "A reference has up to 30 letters."},
	}, "Transfer"}
}

func billForm() *paymentForm {
	return &paymentForm{simulation.BillForm, "Pay a bill", []field{
		{"biller", partyShape, "Choose the company to pay."},
		{"customer_number", numberShape, "A customer number has eight digits. It is at the top of the bill."},
	}, "Bill payment"}
}

func billersOf(customers []simulation.Customer) (billers []string) {
	for _, c := range customers {
		for _, bill := range c.Bills {
			billers = append(billers, bill.Party)
		}
	}
	slices.Sort(billers)
	return slices.Compact(billers)
}

// A draft is a form as it is shown.
type draft struct {
	Values    map[string]string
	Complaint string
	ID        string // comes back with the form, so that sending it twice pays once
}

func (f *paymentForm) show(v *visit, values map[string]string, complaint string) {
	v.show(f.name, f.title, draft{values, complaint, rand.Text()})
}

// offer shows an empty form, for the tag to fill. A telephone runs no tag, so the bank asks for it.
func (f *paymentForm) offer(v *visit) {
	var usual client.Prefill
	if v.channel != client.HTML && v.consents() {
		usual, _ = ask(v, func(ctx context.Context, usher *client.Client) (client.Prefill, error) {
			return usher.Prefill(ctx, client.PrefillRequest{User: v.Customer.ID, Form: f.name})
		})
	}
	f.show(v, usual.Values, "")
}

// submit pays, and tells Usher only of a payment that went through.
func (f *paymentForm) submit(v *visit) {
	// The cookie says who is signed in now, which another window may have changed.
	id := v.r.PostFormValue("payment")
	if id == "" || v.r.PostFormValue("payer") != v.Customer.ID {
		v.status = http.StatusConflict
		f.show(v, nil, "Nothing was paid, because that form was not made for the customer who is now signed in.")
		return
	}
	values := map[string]string{"from": v.r.PostFormValue("from"), "amount": strings.TrimSpace(v.r.PostFormValue("amount"))}
	for _, field := range f.fields {
		values[field.name] = strings.TrimSpace(v.r.PostFormValue(field.name))
	}
	if err := f.pay(v.Customer.Book, id, values); err != nil {
		v.status = http.StatusUnprocessableEntity
		f.show(v, values, err.Error())
		return
	}
	v.tell(client.Event{ID: v.Customer.ID + "/" + id, Type: client.Form, Form: f.name, Values: values})
	v.redirect(content.Accounts + "?paid=1")
}

func (f *paymentForm) pay(book *ledger.Book, id string, values map[string]string) error {
	for _, field := range f.fields {
		if !field.shape.MatchString(values[field.name]) {
			return site.Errorf(site.ErrInvalid, "%s", field.complaint)
		}
	}
	amount, err := ledger.ParseAmount(values["amount"])
	if err != nil {
		return err
	}
	values["amount"] = amount.Plain() // so that 25 and 25.00 are one habit
	return book.Pay(ledger.Payment{
		ID: id, From: values["from"], Party: values[f.fields[0].name], Number: values[f.fields[1].name], Note: cmp.Or(values["reference"], f.note), Amount: amount,
	})
}
