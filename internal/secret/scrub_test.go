package secret

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/fieldname"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

func survives(field, value string) bool {
	return Scrub(site.Values{field: value}, site.FormRule{})[field] == value
}

func TestScrubByName(t *testing.T) {
	secret := `password Password2 user[password_confirmation] newPassword j_password ctl00$Main$txtPwd user_pass PASSWD
		Kennwort mot_de_passe contraseña contrasena senha wachtwoord hasło haslo şifre пароль パスワード 新しいパスワード 密码 비밀번호
		otp one-time-code oneTimeCode 2fa_code mfaCode sms_code TAN verification_code código_de_verificación 验证码
		pin PIN2 card.pin newPINValue pincode PINコード ｐｉｎ 暗証番号
		card[number] cardNumber cc-number ccnum Kreditkartennummer numéro_de_carte numero_tarjeta card[exp_month]
		cvv CVV2 card.CVCCode cc-csc security_code cryptogramme
		csrfmiddlewaretoken _csrf _token authenticity_token __RequestVerificationToken __VIEWSTATE __EVENTTARGET _wpnonce
		X-XSRF-TOKEN form_build_id g-recaptcha-response _method api_key client_secret
		2facode pushtan upass resettoken pass_type_password tan_number pin_type[pin]
		file invoice_file files[0] attachments[] profileUpload Datei`
	for field := range strings.FieldsSeq(secret) {
		if survives(field, "hunter2") {
			t.Errorf("%s is kept", field)
		}
	}
	harmless := `shipping shipping_address postcode post_code zipCode expense_code company opinion mapping spinner
		passenger passport_country compass bypass secretary tank amount iban bic sort_code cost_centre cc cardholder
		file_number profile footprint hotpot japan expansion country_code promo_code code Empfänger 住所 Region__c
		tan_color pan_size pass_type boardingPass secret_santa cid`
	for field := range strings.FieldsSeq(harmless) {
		if !survives(field, "hunter2") {
			t.Errorf("%s is dropped", field)
		}
	}
}

func TestScrubByValue(t *testing.T) {
	for _, value := range []string{
		"4111111111111111", "4111 1111 1111 1111", "4111-1111-1111-1111", "4111.1111.1111.1111", "3782 822463 10005",
		"4111\u00a01111\u00a01111\u00a01111", "4111 – 1111 – 1111 – 1111", "４１１１１１１１１１１１１１１１",
		"please use 5555 5555 5555 4444, thanks", "visa4111111111111111x", "4111 1111 1111 1111 12 29 737",
		"order 12 4111111111111111", "DE89 3704 0044 0532 0130 00 4111 1111 1111 1111", "no41 1111 1111 1111 11",
		`C:\fakepath\scan.pdf`, "data:image/png;base64,iVBORw0KGgo=", "[object File]",
		"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ1NyJ9.c2ln", "-----BEGIN EC PRIVATE KEY-----",
	} {
		if survives("note", value) {
			t.Errorf("%q is kept", value)
		}
	}
	for _, value := range []string{"4111 1111 1111 1112", "+44 20 7946 0958", "1250.00", "2025-03-05", "482913", "data: none"} {
		if !survives("note", value) {
			t.Errorf("%q is dropped", value)
		}
	}
	if survives("login[code]", "482 913") || !survives("expense_code", "482913") {
		t.Error("six digits should be a one-time code in a field named code, and only there")
	}
}

// withLuhnDigit appends the check digit to a number, which may be in groups.
func withLuhnDigit(number string) string {
	sum, weight := 0, 2
	for _, r := range slices.Backward([]rune(number)) {
		if fieldname.IsDigit(r) {
			digit := int(r-'0') * weight
			sum, weight = sum+digit/10+digit%10, 3-weight
		}
	}
	return number + fmt.Sprint((10-sum%10)%10)
}

// Every number here passes Luhn's check, whose digit the patterns leave out.
func TestScrubTellsOtherNumbersFromCards(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		draw := func(pattern string) string { return withLuhnDigit(rapid.StringMatching(pattern).Draw(t, pattern)) }
		for _, card := range []string{
			`4\d{3}( \d{4}){3} \d\d`, `4\d{3} \d{3} \d{3} \d\d`, `5[1-5]( ?\d){13}`, `2221\d{11}`, `\+?3[47]( ?\d){12}`, `36\d\d-\d{6}-\d{3}`,
			`62\d{4} \d{12}`, `6759\d{8,14}`, `2200\d{11,14}`, `35\d{13,16}`, `1\d{3} \d{5} \d{5}`, `Visa 4\d{11}`,
		} {
			if value := draw(card); survives("note", value) {
				t.Errorf("card %s is kept", value)
			}
		}
		for _, other := range []string{`\+49 151 \d{7}`, `\+62\d{10,12}`, `\d{3}-\d{7}-\d{6}`, `978\d{9}`, `17\d{10}`, `2025\d{9}`} {
			if value := draw(other); !survives("note", value) {
				t.Errorf("%s is dropped", value)
			}
		}
	})
	const article = "4001234560021"
	if !passesLuhn(article) || !survives("item", article) || survives("card", article) || survives("note", "4222222222222") {
		t.Error("13 digits that start with 4 should be a card, unless they are an article number away from cards")
	}
}

func TestScrubJudgesFieldsTogether(t *testing.T) {
	for _, c := range []struct{ sent, kept site.Values }{
		{site.Values{"password": "hunter2", "confirm": "hunter2 ", "name": "Ann"}, site.Values{"name": "Ann"}},
		{site.Values{"number": "3782 822463 10005", "cid": "1234"}, site.Values{}},
		{site.Values{"payee": "Acme", "cid": "1234"}, site.Values{"payee": "Acme", "cid": "1234"}},
		{site.Values{"payee": "Acme", "payee_hidden": "Acme"}, site.Values{"payee": "Acme"}},
		{site.Values{"show_password": "true", "urgent": "true"}, site.Values{"urgent": "true"}},
	} {
		if got := Scrub(c.sent, site.FormRule{}); !maps.Equal(got, c.kept) {
			t.Errorf("%v became %v", c.sent, got)
		}
	}
	if got := Scrub(site.Values{"pin": "4821", "again": "4821"}, site.FormRule{Fields: []string{"again"}}); len(got) > 0 {
		t.Errorf("a secret that the rule does not list left %v", got)
	}
}

func TestScrubTellsIBANsFromCards(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		card := withLuhnDigit(rapid.StringMatching(`[1-9][0-9]{14}`).Draw(t, "digits"))
		grouped := card[:4] + " " + card[4:8] + " " + card[8:12] + " " + card[12:]
		if survives("note", "card "+grouped+".") {
			t.Errorf("card %s is kept", grouped)
		}
		// An Austrian IBAN ends in sixteen digits, here those of the card.
		iban := fmt.Sprintf("AT%02d %s", 98-mod97([]rune(card+"AT00")), grouped)
		for _, value := range []string{iban, strings.ToLower(iban), strings.ReplaceAll(iban, " ", ""), "rent to " + iban + " monthly"} {
			if !survives("note", value) {
				t.Errorf("%q is dropped", value)
			}
		}
	})
	if iban := "GB82 WEST 1234 5698 7654 32"; ibanLength(iban) != len(iban) {
		t.Errorf("%s is not read as an IBAN", iban)
	}
}

func TestScrubFollowsTheRuleButKeepsNoSecret(t *testing.T) {
	values := site.Values{"payee": " Acme ", "memo": "rent", "pin": "1234", "amount": " "}
	got := Scrub(values, site.FormRule{Fields: []string{"payee", "pin", "amount"}})
	if !maps.Equal(got, site.Values{"payee": "Acme"}) || len(values) != 4 {
		t.Errorf("got %v, and left %v", got, values)
	}
}

func TestScrubTakesAnyText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		once := Scrub(rapid.MapOf(rapid.String(), rapid.String()).Draw(t, "values"), site.FormRule{})
		if twice := Scrub(once, site.FormRule{}); !maps.Equal(once, twice) {
			t.Errorf("%q became %q", once, twice)
		}
	})
}

func BenchmarkScrub(b *testing.B) {
	values := site.Values{"payee": "Acme Lettings", "iban": "GB82 WEST 1234 5698 7654 32", "amount": "950.00", "expense_code": "K12", "memo": "rent"}
	for b.Loop() {
		Scrub(values, site.FormRule{})
	}
}

func TestScrubDropsAllThePartsOfACard(t *testing.T) {
	const card = "4111 1111 1111 1111"
	others := site.Values{"payee": "Acme", "amount": "1250", "qty": "2", "zip_code": "1010", "birth_year": "1980", "expense_code": "K12", "date": "2025-03-05"}
	for _, parts := range []site.Values{
		{"n1": "4111", "n2": "1111", "n3": "1111", "n4": "1111", "mm": "12", "yy": "29", "code": "737"},
		{"f1": "5555", "f2": "5555", "f3": "5555", "f4": "4444", "f5": "12", "f6": "2029", "f7": "737"},
		{"pay[first]": "3782", "pay[second]": "822463", "pay[third]": "10005", "cid": "1234"},
		{"visa_a": "4111", "visa_b": "1111", "visa_c": "1111", "visa_d": "1112"},
		{"seg1": "4111", "seg2": "1111", "seg3": "1111", "seg4": "1111", "until": "12/29"},
		{"head": "4000", "middle_a": "0000", "middle_b": "0000", "tail": "0002"},
		{"number": card, "expiry": "December 2029", "security": "737"},
		{"Kartennummer": "-", "gültig_bis": "1229", "Monat": "12"},
		{"cc_month": "12", "cc_year": "2029"},
	} {
		sent := maps.Clone(others)
		maps.Copy(sent, parts)
		if got := Scrub(sent, site.FormRule{}); !maps.Equal(got, others) {
			t.Errorf("with %v, it kept %v", parts, got)
		}
	}
	for _, harmless := range []site.Values{
		{"expiry": "12/29", "month": "12", "security": "737", "has_card": "yes"},
		{"acc-number": "12345678", "discard_note": "1234567890128", "discard_number": "7"},
		{"parcel1": "9400", "parcel2": "1000", "parcel3": "0000", "parcel4": withLuhnDigit("940010000000000")[12:]},
	} {
		if got := Scrub(harmless, site.FormRule{}); !maps.Equal(got, harmless) {
			t.Errorf("%v became %v", harmless, got)
		}
	}
	if got := fmt.Sprint(Fields([]string{"payee", "acc-number", "cc-number", "exp", "pin", "card1", "card2", "card3"})); got != "[card1 card2 card3 cc-number exp pin]" {
		t.Errorf("the secret fields are %s", got)
	}
}

func TestScrubJudgesLongNumbersWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const tries = 2000
	for _, c := range []struct {
		field, pattern string
		most           float64 // the share that may be taken for cards
	}{
		{"note", "94## #### #### #### #### ##", 0},
		{"note", "## #### #### #### #### #### ####", 0},
		{"note", "sent as #### #### #### #### #### ## today", 0.002},
		{"note", "#### #### #### #### ####", 0.005},
		{"account", "#### #### #### #### ##", 0},
		{"tracking_number", "#### #### #### ####", 0.04},
	} {
		dropped := 0
		for range tries {
			value := strings.Map(func(r rune) rune {
				if r == '#' {
					return '0' + random.Int32N(10)
				}
				return r
			}, c.pattern)
			if !survives(c.field, value) {
				dropped++
			}
		}
		if float64(dropped) > c.most*tries {
			t.Errorf("%d of %d numbers like %s are dropped from %s", dropped, tries, c.pattern, c.field)
		}
	}
	for _, value := range []string{"4111 1111 1111 1111", "4111 1111 1111 1111 12/29", "4111 1111 1111 1111 1229 737", "4111-1111-1111-1111 737"} {
		if survives("account", value) {
			t.Errorf("%s is kept as an account", value)
		}
	}
	if survives("note", "use 4111 1111 1111 1111 50 pounds") {
		t.Error("a card before an amount is kept")
	}
}
