package terms

import "strings"

// The lists are short: they need only keep grammar out of category names and
// tell languages apart, since a term's rarity already discounts common words.
const (
	englishStopWords = `a about above after again against all already also although always am among an and another any are aren as at
		be because been before being below between both but by can cannot could couldn did didn do does doesn doing don down during
		each either else etc even ever every few for from further had has have having he her here hers him himself his how however
		i if in into is isn it its itself just least less ll many may me might more most much must my neither no nor not now
		of off often on once one only onto or other others otherwise our ours out over own per rather re same shall she should since so some still such
		than that the their theirs them themselves then there therefore these they this those though through thus to too
		under unless until up upon us ve very via was wasn we were weren what when where whereas whether which while who whom whose why will with within without would
		yet you your yours yourself`
	italianStopWords = `a ad agli ai al alcune alcuni all alla alle allo altra altre altri altro anche ancora avere c che chi ci ciò come con cosa così cui
		d da dagli dai dal dall dalla dalle degli dei del dell della delle dello deve di dopo dove e ed era essere fa fra gli ha hanno ho i il in io
		l la le lei lo loro lui ma mi molto ne negli nei nel nell nella nelle nello noi non o ogni per perché più poi possono può
		quale quali quando quella quelle quelli quello quest questa queste questi questo quindi se sempre senza si sia solo sono stata stato
		su sua sue sugli sui sul sull sulla sulle suo suoi tra tu tutte tutti tutto un una uno vengono viene voi è`
	frenchStopWords = `a afin ainsi alors au aussi autre autres aux avant avec avoir c ce cela celle celui ces cet cette chaque chez comme comment d dans de depuis des donc dont du
		elle elles en encore entre est et eux fait il ils j je jusqu l la le les leur leurs lorsqu lui mais me mes moi mon même n ne ni nos notre nous
		on ont ou où par pas peut plus pour qu quand que quel quelle qui s sa sans se sera ses si son sont sous sur tous tout toute toutes très tu
		un une vers vos votre vous y à étaient était été être`
	germanStopWords = `aber alle als also am an auch auf aus bei beim bis da damit dann das dass dem den denn der des die dies diese diesem diesen dieser dieses doch du durch
		ein eine einem einen einer eines er es für gegen haben hat hatte hier ich ihm ihn ihr ihre ihren im in ist kann kein keine können man mehr mit muss
		nach nicht noch nur ob oder ohne schon sehr sein seine sich sie sind so soll um und uns unter vom von vor
		war waren was weil wenn wer werden wie wir wird wo wurde wurden zu zum zur zwischen über`
	spanishStopWords = `a al algo algunos ante antes aquí así cada como con cual cuando cómo de del desde donde durante e el ella ellas ellos en entre era es esa ese eso
		esta estas este esto estos está están fue ha han hasta hay la las le les lo los me mi muy más ni no nos o otra otro otros
		para pero por porque puede pueden que quien qué se ser si sin sobre son su sus sí también te tiene todo todos tu un una uno unos y ya yo él`
	portugueseStopWords = `a ainda ao aos as até cada com como da das de depois do dos e ela elas ele eles em entre era essa esse esta este está estão eu foi foram há isso isto já
		lhe mais mas me mesmo muito na nas nem no nos num numa não nós o onde os ou para pela pelas pelo pelos pode por porque qual quando que quem
		se sem ser seu seus sobre sua suas são só também tem ter todo todos um uma você à às é`
	dutchStopWords = `aan al alle als bij daar dan dat de deze die dit door dus een en er geen had hebben heeft het hier hij hoe hun ik in is je kan kunnen maar meer met moet
		naar niet nog nu of om onder ons onze ook op over te tot u uit uw van veel voor waar was wat we wel werd wie wij worden wordt zal ze zich zij zijn zo zou`
	swedishStopWords = `alla att av bara blev blir de dem den denna deras det detta dig din du där efter eller en ett från för ha hade han hans har hon hur här i inte jag
		kan man med mellan men mig min mot mycket ni nu när och också om oss på sedan sig sin ska skulle som så till under upp ut utan vad var vara vi vid vilket än är över`
	danishStopWords = `af alle at blev blevet blive bliver da de dem den denne der deres det dette dig din disse du efter eller en end er et for fra ham han har havde have hende hun hvad hvis hvor hvordan
		i ikke ind jeg kan man med meget mellem men mig min mod noget nogle nu når og også om op os over på sig sin skal som så til ud uden under var ved vi vil vores være været`
	norwegianStopWords = `alle at av bare ble bli blir blitt da de deg dem den denne der deres det dette din disse du eller en enn er et etter for fra ha hadde ham han har henne hun hva hvis hvor hvordan
		i ikke inn jeg kan man med meg mellom men min mot mye noe noen nå når og også om opp oss over på seg sin skal som så til under ut uten var ved vi vil være vært å`
	finnishStopWords = `ei eivät ennen että he hän hänen ja jo joiden joka jonka jos jotka jälkeen kaikki kanssa koska kuin kuitenkin kun me mikä minä miten mitä mukaan mutta myös
		ne niin nyt nämä ole oli olivat olla ollut on ovat se sekä sen siitä sinä sitä tai te tämä tämän tässä vaan vaikka vain vielä voi`
	hungarianStopWords = `a aki akkor alatt amely amelyek ami amikor az azonban azt be csak de egy el ez ezt fel ha hanem hogy is kell ki között le lehet lesz majd meg mert mi minden mint már még
		nagyon nem nincs pedig sem szerint után vagy valamint van vannak volt én és így ő ők úgy`
	romanianStopWords = `a acest aceasta această aceste acesta ai al ale am ar are au ca care ce cea cel cele cu cum când că dacă dar de despre din după ea ei el este eu fi foarte fost fără iar
		la le lor lui mai ne noi nu o pe pentru poate prin până sau se sunt să un unde unei unui va în între şi și`
	russianStopWords = `а без бы был была были было быть в вам вас во вот все всех вы где да для до его ее если есть еще ещё её же за и из или им их к как когда которая которые который кто ли
		между мне может можно мы на над нас не нет ни но о об он она они оно от очень по под после при с со так также там то того только том у уже чем через что чтобы эта эти это этого этой этом этот я`
	turkishStopWords = `ama ancak bazı ben bir biz bu bunu bunun da daha de değil diye en gibi göre hem hep her hiç ile ise için kadar ki mi mu mı nasıl ne neden
		o olan olarak olduğu onlar onun sen siz sonra tüm var ve veya ya yok çok çünkü önce üzere şey şu`
	polishStopWords = `a aby ale bardzo bez bo być był była było co czy dla do gdy go i ich jak jako jego jej jest jeszcze już która które który lub ma może można
		na nad nie o od on ona oraz po pod przed przez przy się są ta tak także te tego tej ten też to tylko tym w we z za ze że`
	irishStopWords = `a ach ag agus air an ar as atá ba bhfuil bhí chun de den do don faoi go gur i iad idir in ina is le leis mar mé na nach ná ní nó níl
		sa san seo siad sin sé sí tá é í ó`
	arabicStopWords = `أن أو أي إذا إلى إن التي الذي الذين الى ان او بعد بين تلك ثم حتى حيث ذلك على عن عند غير في فيه فيها قبل قد كان كانت كل كما لا لكن لم لن له لها ما مع من منذ هذا هذه هناك هو هي وفي وقد ولا ومن وهو`
	tamilStopWords  = `அது அந்த அல்லது அவர் அவர்கள் ஆகும் ஆனால் இது இந்த இருந்து உள்ள உள்ளது என என்று என்ற என்பது ஒரு பல போது மற்றும் மேலும் வரை`
)

// grammaticalPairs are the stop words of Japanese and Chinese.
var grammaticalPairs = setOf(`あっ あり ある いう いて いま いる うに えば おり から がで きま きる くだ けれ こと この これ され さい しか した して しな しま しょ すが する せん その それ
	たい ただ たは ため たり ださ った って つい てい てお てく ても であ でき でし です では でも とい とが とし とで とは とも どの ない なく なっ など なら なり なる
	にあ にお にし につ にな には にも によ ので のは のよ ばな まし ます ませ また まで もの ょう よう よっ より よる らの られ りま るこ るた ると るに るの るよ れた れて れば れま れら れる をす をし
	的 了 是 在 和 我们 你们 他们 一个 这个 那个 这些 可以 没有 因为 所以 但是 如果 以及 或者 就是 不是 什么 的是 中的`)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
