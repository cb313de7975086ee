package simulation

import (
	"fmt"
	"slices"
	"time"

	"example.com/usher/internal/demo/ledger"
)

// The names under which Usher remembers the bank's two forms.
const (
	TransferForm = "transfer"
	BillForm     = "bill"
)

// A payment is one submission of a form.
type payment struct {
	Habit
	time   time.Time
	form   string
	values map[string]string
}

// payments follows a person's habits through the last so many days. The first
// habit of each form is the frequent one, and for a typical customer it is due by now.
func (p *person) payments(span int, typical bool) (payments []payment) {
	follow := func(form string, habits []Habit) {
		for i, habit := range habits {
			sortCode := fmt.Sprintf("%02d-%02d-%02d", 10+p.IntN(80), p.IntN(100), p.IntN(100))
			number := p.accountNumber()
			last := 1 + p.IntN(habit.Every)
			if !typical {
				habit.Amount = habit.Amount * ledger.Pence(70+p.IntN(60)) / 100
			} else if last = habit.Every + 1; i > 0 {
				last = habit.Every * 2 / 3
			}
			for daysAgo := last; daysAgo <= span; daysAgo += habit.Every {
				due := payment{Habit: habit, time: p.timeOn(daysAgo), form: form}
				due.values = map[string]string{"from": p.kind.Accounts[0], "amount": due.Amount.Plain()}
				if form == BillForm {
					due.values["biller"], due.values["customer_number"] = habit.Party, number
				} else {
					due.values["payee"], due.values["sort_code"], due.values["account"], due.values["reference"] = habit.Party, sortCode, number, habit.Note
				}
				payments = append(payments, due)
			}
		}
	}
	follow(TransferForm, p.kind.Transfers)
	follow(BillForm, p.kind.Bills)
	return payments
}

func (p *person) accountNumber() string { return fmt.Sprint(10_000_000 + p.IntN(90_000_000)) }

// book writes up a customer's accounts: the payments, with earnings, card spending and interest around them.
func (p *person) book(payments []payment) *ledger.Book {
	k := p.kind
	var everyday, savings []ledger.Entry
	for _, paid := range payments {
		note := paid.Note
		if paid.form == BillForm {
			note = "Bill payment"
		}
		everyday = append(everyday, ledger.Entry{Time: paid.time, Party: paid.Party, Note: note, Amount: -paid.Amount})
	}
	for daysAgo := 1; daysAgo <= days; daysAgo++ {
		if daysAgo%k.Earnings.Every == 2 {
			everyday = append(everyday, ledger.Entry{Time: p.timeOn(daysAgo), Party: k.Earnings.Party, Note: "Paid in", Amount: k.Earnings.Amount})
		}
		if p.chance(0.7) {
			spent := k.Spend/4 + ledger.Pence(p.IntN(int(k.Spend)*3/2))
			everyday = append(everyday, ledger.Entry{Time: p.timeOn(daysAgo), Party: pick(p, k.Shops), Note: "Card payment", Amount: -spent})
		}
		if when := p.timeOn(daysAgo); when.Day() == 1 {
			savings = append(savings, ledger.Entry{Time: when, Party: "Interest", Note: "Paid in", Amount: k.Balances[1] * 385 / 120_000})
		}
	}
	return ledger.NewBook(p.account(0, everyday), p.account(1, savings))
}

// account opens with whatever makes the entries end at the kind's balance.
func (p *person) account(which int, entries []ledger.Entry) ledger.Account {
	a := ledger.Account{Name: p.kind.Accounts[which], Number: p.accountNumber(), Balance: p.kind.Balances[which]}
	for _, e := range entries {
		a.Balance -= e.Amount
	}
	slices.SortStableFunc(entries, func(a, b ledger.Entry) int { return a.Time.Compare(b.Time) })
	for _, e := range entries {
		a.Post(e)
	}
	return a
}
