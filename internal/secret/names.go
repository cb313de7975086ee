package secret

import (
	"slices"
	"strings"

	"example.com/usher/internal/fieldname"
)

// secretStems give a secret away wherever they stand in a name, also inside a word.
var secretStems = strings.Fields(fieldname.Fold(`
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
var secretWords = fieldname.Set(fieldname.Fold(`
	pass pwd pw psw pswd passw newpass oldpass userpass newpwd oldpwd userpwd confirmpass
	upass cpass npass repass mypass loginpass passconfirm upwd cpwd credential credentials loginkey salt
	mdp clave senha hasło heslo parola şifre paroladordine secret

	otp smsotp emailotp totp hotp mfa mfacode 2fa 2facode tan itan mtan smstan apptan tancode pin mpin pincode pinnumber newpin oldpin userpin cardpin nip пин
	accesscode logincode confirmationcode activationcode resetcode emailcode
	codedevérification codesecret codeconfidentiel códigodeverificación códigodeverificação
	códigoverificación codicediverifica codiceverifica кодподтверждения

	token nonce jwt formkey sessionid phpsessid jsessionid samlrequest samlresponse turnstile seedphrase recoveryphrase`))

// cardStems and cardPhrases do the same for the details of a payment card.
var cardStems = strings.Fields(fieldname.Fold(`
	cardnumber creditcard debitcard kartennummer kreditkarte kaartnummer kortnummer numerkarty номеркарты
	カード番号 卡号 卡號 카드번호
	securitycode cardverification cvv sicherheitscode prüfnummer prüfziffer cryptogramme beveiligingscode
	セキュリティコード 安全码 安全碼 보안코드`))

var cardPhrases = fieldname.Set(fieldname.Fold(`
	pan cardno cardnum cardnr ccnumber ccnum ccno ccn ccexp cardexp cardexpiry cardexpiration cardcode
	numérodecarte numérocarte númerodetarjeta númerotarjeta numerodellacarta numerocarta
	númerodocartão númerocartão
	cvc ccv csc cvn cv2 cardcvc seccode codedesécurité códigodeseguridad códigoseguridad
	códigodesegurança codicedisicurezza codicesicurezza`))

// secretEndings give a secret away at the end of a name that is written as one word, such as "resettoken".
var secretEndings = []string{"token", "secret"}

// Some of secretWords are everyday words too, which shows in the word before or after.
var (
	homonyms       = fieldname.Set(`tan pan pass pin token secret salt`)
	everydayBefore = fieldname.Set(`boarding season day bus ski rail travel parking frying baking spray map lapel sea`)
	everydayAfter  = fieldname.Set(`color colour shade size type kind style shape material width diameter quantity qty amount price santa`)
	lookalikes     = fieldname.Set(`discard postcard scorecard wildcard placard`)
)

// hiddenWords mark a page's own material. It is not kept, but is no secret: it often repeats a visible field.
var hiddenWords = fieldname.Set(`hidden honeypot formbuildid relaystate utf8`)

// fileWords mark a file at the end of a name: "invoice_file", but not "file_number".
var fileWords = fieldname.Set(fieldname.Fold(`
	file files filename upload uploads attachment attachments
	datei anhang fichier archivo adjunto arquivo anexo allegato bijlage файл ファイル 附件`))

// maxPhraseWords is the length of the longest of secretWords, in words.
const maxPhraseWords = 3

func namesSecret(words []string) bool {
	joined := strings.Join(words, "")
	return fieldname.ContainsAny(joined, secretStems) || holdsPhrase(withoutEveryday(words), secretWords) ||
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(joined, ending) })
}

func namesCardDetail(words []string) bool {
	words = withoutEveryday(words)
	return fieldname.ContainsAny(strings.Join(words, ""), cardStems) || holdsPhrase(words, cardPhrases)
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
