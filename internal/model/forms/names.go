package forms

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// secretStems give a secret away wherever they stand in a name, also inside a word.
var secretStems = strings.Fields(fold(`
	password passwd passphrase passcode passwort kennwort motdepasse contraseña wachtwoord lösenord
	salasana adgangskode kodeord passord jelszó palavrapasse matkhau katasandi
	пароль κωδικόςπρόσβασης パスワード 密码 密碼 口令 비밀번호 كلمةالمرور كلمةالسر סיסמה पासवर्ड รหัสผ่าน

	onetimecode onetimepin verificationcode verifycode authcode authenticationcode authenticator
	smscode otpcode twofactor recoverycode backupcode geheimzahl einmalcode bestätigungscode
	verificatiecode 暗証番号 認証コード 確認コード ワンタイム 验证码 驗證碼 인증번호

	csrf xsrf captcha viewstate wpnonce pushtan phototan chiptan authenticitytoken verificationtoken accesstoken authtoken
	apikey secretkey privatekey securityanswer`))

// secretWords do so only as whole words, or as several run together: "pin" is in
// "shipping", and "pan" in "company".
var secretWords = setOf(fold(`
	pass pwd pw psw pswd passw newpass oldpass userpass newpwd oldpwd userpwd confirmpass
	upass cpass npass repass mypass loginpass passconfirm upwd cpwd credential credentials loginkey salt
	mdp clave senha hasło heslo parola şifre paroladordine secret

	otp smsotp emailotp totp hotp mfa mfacode 2fa 2facode tan itan mtan smstan apptan tancode pin mpin pincode pinnumber newpin oldpin userpin cardpin nip пин
	accesscode logincode confirmationcode activationcode resetcode emailcode
	codedevérification codesecret codeconfidentiel códigodeverificación códigodeverificação
	códigoverificación codicediverifica codiceverifica кодподтверждения

	token nonce jwt formkey sessionid phpsessid jsessionid samlrequest samlresponse turnstile seedphrase recoveryphrase`))

// cardStems and cardPhrases do the same for the details of a payment card.
var cardStems = strings.Fields(fold(`
	cardnumber creditcard debitcard kartennummer kreditkarte kaartnummer kortnummer numerkarty номеркарты
	カード番号 卡号 卡號 카드번호
	securitycode cardverification cvv sicherheitscode prüfnummer prüfziffer cryptogramme beveiligingscode
	セキュリティコード 安全码 安全碼 보안코드`))

var cardPhrases = setOf(fold(`
	pan cardno cardnum cardnr ccnumber ccnum ccno ccn ccexp cardexp cardexpiry cardexpiration cardcode
	numérodecarte numérocarte númerodetarjeta númerotarjeta numerodellacarta numerocarta
	númerodocartão númerocartão
	cvc ccv csc cvn cv2 cardcvc seccode codedesécurité códigodeseguridad códigoseguridad
	códigodesegurança codicedisicurezza codicesicurezza`))

// secretEndings give a secret away at the end of a name that is written as one word, such as "resettoken".
var secretEndings = []string{"token", "secret"}

// Some of secretWords are everyday words too, which shows in the word before or after.
var (
	homonyms       = setOf(`tan pan pass pin token secret salt`)
	everydayBefore = setOf(`boarding season day bus ski rail travel parking frying baking spray map lapel sea`)
	everydayAfter  = setOf(`color colour shade size type kind style shape material width diameter quantity qty amount price santa`)
	lookalikes     = setOf(`discard postcard scorecard wildcard placard`)
)

// hiddenWords mark a page's own material. It is not kept, but is no secret: it often repeats a visible field.
var hiddenWords = setOf(`hidden honeypot formbuildid relaystate utf8`)

// fileWords mark a file at the end of a name: "invoice_file", but not "file_number".
var fileWords = setOf(fold(`
	file files filename upload uploads attachment attachments
	datei anhang fichier archivo adjunto arquivo anexo allegato bijlage файл ファイル 附件`))

// maxPhraseWords is the length of the longest of secretWords, in words.
const maxPhraseWords = 3

func namesSecret(words []string) bool {
	joined := strings.Join(words, "")
	return containsAny(joined, secretStems) || holdsPhrase(withoutEveryday(words), secretWords) ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(joined, ending) })
}

func namesCardDetail(words []string) bool {
	words = withoutEveryday(words)
	return containsAny(strings.Join(words, ""), cardStems) || holdsPhrase(words, cardPhrases)
}

// withoutEveryday blanks the words that only look like a secret's.
func withoutEveryday(words []string) []string {
	rest := slices.Clone(words)
	for i, word := range words {
		if lookalikes[word] || homonyms[word] && (i > 0 && everydayBefore[words[i-1]] || i+1 < len(words) && everydayAfter[words[i+1]]) {
			rest[i] = "-"
		}
	}
	return rest
}

func holdsWord(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// holdsPhrase reports whether a few neighbouring words, run together, are one of phrases.
func holdsPhrase(words []string, phrases map[string]bool) bool {
	joined := strings.Join(words, "")
	for i := range words {
		length := 0
		for _, word := range words[i:min(i+maxPhraseWords, len(words))] {
			length += len(word)
			if phrases[joined[:length]] {
				return true
			}
		}
		joined = joined[len(words[i]):]
	}
	return false
}

func hiddenOrFile(field string, words []string) bool {
	// Frameworks keep these for their hidden fields, as in __EVENTTARGET.
	if strings.HasPrefix(field, "__") || field == "_method" || holdsPhrase(words, hiddenWords) {
		return true
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Trim(word, "0123456789") == "" })
	return len(words) > 0 && fileWords[words[len(words)-1]]
}

// splitName returns the folded words of a name such as user[newPIN2], card.CVCCode or mot-de-passe.
func splitName(field string) []string {
	name := []rune(norm.NFKC.String(field))
	var spaced strings.Builder
	for i, r := range name {
		if i > 0 && startsWord(name[i-1], r, name[min(i+1, len(name)-1)]) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(fold(spaced.String()), func(r rune) bool { return !unicode.IsLetter(r) && !isDigit(r) && !unicode.IsMark(r) })
}

func startsWord(before, r, after rune) bool {
	cased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	return isDigit(before) != isDigit(r) || cased(before) != cased(r) ||
		unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsLower(after))
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// fold drops case and accents, since names are written with and without them.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
			return -1
		case r == 'ł': // a stroke is no accent to Unicode
			return 'l'
		}
		return r
	}, norm.NFKD.String(text))
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
