package site

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// What sites call signing out, the cart and the checkout. Names are matched
// without case, accents or the breaks between their words.
var (
	// These mean little else, so they count among other words too.
	plainActions = phrases(`log out, log off, sign out, sign off, cart, basket, checkout,
		abmelden, abmeldung, ausloggen, warenkorb, einkaufswagen, déconnexion, déconnecter, se déconnecter, me déconnecter, cerrar sesión, desconectar, desconexión, carrito,
		terminar sessão, encerrar sessão, deslogar, disconnetti, disconnessione, uitloggen, afmelden, winkelwagen, winkelmand, winkelmandje, afrekenen,
		logga ut, utloggning, varukorg, kundvagn, logg ut, handlekurv, log ud, indkøbskurv, kirjaudu ulos, ostoskori,
		wyloguj, wyloguj się, wylogowanie, odhlásit, odhlášení, odhlásiť, kijelentkezés, deconectare, odjava, çıkış yap, oturumu kapat, sepetim,
		đăng xuất, giỏ hàng, αποσύνδεση, התנתק, התנתקות, تسجيل الخروج, سلة التسوق, लॉग आउट, ออกจากระบบ, ตะกร้าสินค้า,
		ログアウト, サインアウト, ショッピングカート, カートに入れる, カートに追加, 退出登录, 登出, 注销, 註銷, 购物车, 購物車, 加入购物车, 加入購物車, 로그아웃, 장바구니`)
	// These are everyday words as well, so they count only alone, or after cartWords.
	loneActions = phrases(`shopping bag, kasse, panier, caisse, salir, cesta, finalizar compra, sair, carrinho, sacola, esci, carrello, cassa, kassa, kassan, kurv,
		koszyk, koszyka, košík, košíku, pokladna, kosár, pénztár, coș, coș de cumpărături, košarica, korpa, çıkış, sepet, sepete ekle, keluar, keranjang, καλάθι,
		выход, выйти, корзина, корзину, vyhod, vykhod, korzina, вихід, вийти, кошик, изход, количка, خروج, السلة, سبد خرید, סל קניות, カート, 退出, 结算, 結帳`)
	cartWords = phrases(`my, your, view, add, to, shopping, mein, ihr, zur, zum, in, den, mon, votre, ajouter, ajout, au, mi, añadir, agregar, a, la, meu, adicionar, ao, il, mio, aggiungi, al,
		min, till, dodaj, do, přidat, добавить, в`)
	otherActions = phrases(`delete, remove, destroy, unsubscribe, download, downloads,
		löschen, loeschen, entfernen, abbestellen, herunterladen, supprimer, désinscription, désabonner, télécharger, eliminar, borrar, descargar,
		excluir, apagar, baixar, elimina, rimuovi, scarica, verwijderen, usuń, pobierz, smazat, удалить, скачать, 削除, ダウンロード, 删除, 下载, 삭제, 다운로드`)

	joinedAction = regexp.MustCompile(`(?i)^(log[-_]?out|sign[-_]?out|addto(cart|basket)|(delete|remove)[a-z]*\.(php|aspx?|jsp|cgi))`)
	download     = regexp.MustCompile(`(?i)\.(zip|gz|tgz|bz2|xz|7z|rar|tar|exe|msi|dmg|pkg|deb|rpm|apk|iso|pdf|docx?|xlsx?|pptx?|csv|mp[34])($|\?)`)
	pageEnding   = regexp.MustCompile(`(?i)\.(html?|php|aspx?|jsp|cgi|do|action)$`)
	word         = regexp.MustCompile(`\p{Lu}+[\p{Ll}\pM]*|[\p{Ll}\p{Lo}\p{Lm}\pM]+`)
)

func phrases(list string) map[string]bool {
	set := map[string]bool{}
	for phrase := range strings.SplitSeq(list, ",") {
		set[strings.Join(wordsOf(phrase), "")] = true
	}
	return set
}

// wordsOf splits a name at punctuation and capitals, and spells it as an address in ASCII would.
func wordsOf(name string) []string {
	words := word.FindAllString(norm.NFD.String(name), -1)
	for i := range words {
		words[i] = strings.Map(func(r rune) rune {
			switch r = unicode.ToLower(r); {
			case '\u0300' <= r && r <= '\u036f':
				return -1
			case r == 'ı':
				return 'i'
			case r == 'ø':
				return 'o'
			}
			return r
		}, words[i])
	}
	return words
}

// hasPhrase reports whether any run of the words is in the set.
func hasPhrase(words []string, set map[string]bool) bool {
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			if set[strings.Join(words[from:to], "")] {
				return true
			}
		}
	}
	return false
}

// NamesAction reports whether a title, or the text of a link, says just "sign out" or "cart" in some language.
func NamesAction(text string) bool {
	const longest = 60 // bytes
	return len(text) <= longest && namesAction(wordsOf(text))
}

func namesAction(words []string) bool {
	first := slices.IndexFunc(words, func(word string) bool { return !cartWords[word] })
	name := strings.Join(words[max(first, 0):], "")
	return plainActions[name] || loneActions[name]
}

// IsAction reports whether fetching an address may do something: sign out,
// change a cart, delete or download. It is never prefetched or crawled.
func IsAction(address string) bool {
	const shortName = 4 // words
	address = PathOf(address)
	for part := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("/?&=;", r) }) {
		if decoded, err := url.PathUnescape(part); err == nil {
			part = decoded
		}
		words := wordsOf(pageEnding.ReplaceAllString(part, ""))
		if joinedAction.MatchString(part) || namesAction(words) || otherActions[strings.Join(words, "")] {
			return true
		}
		// An article may be about deleting: its name is long, or that of a plain file.
		if len(words) <= shortName && !strings.HasSuffix(part, ".html") && (hasPhrase(words, plainActions) || hasPhrase(words, otherActions)) {
			return true
		}
	}
	return download.MatchString(address)
}
