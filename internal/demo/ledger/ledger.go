// Package ledger keeps the sample bank's accounts, in memory.
package ledger

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/usher/internal/site"
)

// Pence is an amount of money.
type Pence int64

var amountShape = regexp.MustCompile(`^£?(\d{1,7})(?:\.(\d{1,2}))?$`)

// ParseAmount reads a positive amount in pounds, such as 25 or 12.50.
func ParseAmount(text string) (Pence, error) {
	if parts := amountShape.FindStringSubmatch(text); parts != nil {
		if pence, _ := strconv.Atoi(parts[1] + (parts[2] + "00")[:2]); pence > 0 {
			return Pence(pence), nil
		}
	}
	return 0, site.Errorf(site.ErrInvalid, "Enter an amount in pounds, such as 25 or 12.50.")
}

// Plain writes a positive amount as a form holds it.
func (p Pence) Plain() string { return fmt.Sprintf("%d.%02d", p/100, p%100) }

func (p Pence) String() string {
	if p < 0 {
		return "−" + (-p).String()
	}
	return message.NewPrinter(language.BritishEnglish).Sprintf("£%.2f", float64(p)/100)
}

// An Entry is money in, or if negative, out.
type Entry struct {
	Time        time.Time
	Party, Note string
	Amount      Pence
	Balance     Pence // after it
}

// An Account is a list of entries, oldest first.
type Account struct {
	Name, Number string
	Balance      Pence
	Entries      []Entry
}

// Post adds an entry, and works out its balance.
func (a *Account) Post(e Entry) {
	a.Balance += e.Amount
	e.Balance = a.Balance
	a.Entries = append(a.Entries, e)
}

// Between lists the entries from one time until before another, newest first.
func (a Account) Between(from, until time.Time) (entries []Entry) {
	for _, e := range slices.Backward(a.Entries) {
		if !e.Time.Before(from) && e.Time.Before(until) {
			entries = append(entries, e)
		}
	}
	return entries
}

// Latest lists the last n entries, newest first.
func (a Account) Latest(n int) []Entry {
	entries := slices.Clone(a.Entries[max(0, len(a.Entries)-n):])
	slices.Reverse(entries)
	return entries
}

// A Book is one customer's accounts. It is safe for concurrent use.
type Book struct {
	mu       sync.Mutex
	accounts []Account
	paid     map[string]Payment // by id
}

// NewBook takes the everyday account first.
func NewBook(accounts ...Account) *Book { return &Book{accounts: accounts, paid: map[string]Payment{}} }

// Accounts returns the accounts as they are now.
func (b *Book) Accounts() []Account {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.accounts)
}

// A Payment is money to be sent from one of the book's accounts.
type Payment struct {
	ID                        string // of the form that asked for it
	From, Party, Number, Note string
	Amount                    Pence
}

// Pay takes money out of an account, if it holds enough. The same payment is
// made only once, however often it is asked for.
func (b *Book) Pay(p Payment) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if earlier, ok := b.paid[p.ID]; ok && earlier == p {
		return nil
	} else if ok {
		return site.Errorf(site.ErrInvalid, "This form has already paid %v to %s. To make this payment too, send it again.", earlier.Amount, earlier.Party)
	}
	i := slices.IndexFunc(b.accounts, func(a Account) bool { return a.Name == p.From })
	if i < 0 {
		return site.Errorf(site.ErrInvalid, "Choose the account to pay from.")
	}
	if balance := b.accounts[i].Balance; p.Amount > balance {
		return site.Errorf(site.ErrInvalid, "Your %s holds only %v.", p.From, balance)
	}
	b.accounts[i].Post(Entry{Time: time.Now(), Party: p.Party, Note: p.Note, Amount: -p.Amount})
	b.paid[p.ID] = p
	return nil
}
