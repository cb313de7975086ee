package render

// mailWords are those of a digest that are Usher's own.
type mailWords struct{ Subject, Footer, Unsubscribe string }

const defaultLanguage = "en"

// wordsByLanguage were translated by a language model.
var wordsByLanguage = map[string]mailWords{
	"en": {"Picked for you", "You get this mail because you asked for it.", "Unsubscribe"},
	"da": {"Udvalgt til dig", "Du modtager denne mail, fordi du har bedt om den.", "Afmeld"},
	"de": {"Für Sie ausgewählt", "Sie erhalten diese E-Mail, weil Sie sie bestellt haben.", "Abmelden"},
	"es": {"Seleccionado para ti", "Recibes este correo porque lo has solicitado.", "Darse de baja"},
	"fr": {"Notre sélection pour vous", "Vous recevez ce message parce que vous l’avez demandé.", "Se désabonner"},
	"it": {"Scelti per te", "Ricevi questa email perché l’hai richiesta.", "Annulla l’iscrizione"},
	"ja": {"あなたへのおすすめ", "このメールは、配信を希望された方にお送りしています。", "配信停止"},
	"ko": {"맞춤 추천", "이 메일은 수신을 신청하신 분께 발송됩니다.", "수신 거부"},
	"nl": {"Voor u geselecteerd", "U ontvangt deze e-mail omdat u erom hebt gevraagd.", "Afmelden"},
	"pl": {"Wybrane dla Ciebie", "Otrzymujesz tę wiadomość na swoją prośbę.", "Wypisz się"},
	"pt": {"Selecionado para você", "Você recebe este e-mail porque o solicitou.", "Cancelar inscrição"},
	"ru": {"Подборка для вас", "Вы получили это письмо, потому что подписались на рассылку.", "Отписаться"},
	"sv": {"Utvalt för dig", "Du får det här mejlet eftersom du har bett om det.", "Avsluta prenumerationen"},
	"tr": {"Sizin için seçtiklerimiz", "Bu e-postayı, talep ettiğiniz için alıyorsunuz.", "Abonelikten çık"},
	"zh": {"为您精选", "您收到这封邮件，是因为您订阅了它。", "退订"},
}

func wordsIn(language string) mailWords {
	if words, ok := wordsByLanguage[language]; ok {
		return words
	}
	return wordsByLanguage[defaultLanguage]
}

// subjectIn is the owner's subject for a language. Where they have left the default, it is Usher's.
func (r *Renderer) subjectIn(language string) string {
	if subject, ok := r.mail.Subjects[language]; ok {
		return subject
	}
	if r.mail.Subject == wordsIn(defaultLanguage).Subject {
		return wordsIn(language).Subject
	}
	return r.mail.Subject
}
