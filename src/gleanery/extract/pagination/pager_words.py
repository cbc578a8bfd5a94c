"""How sites say "next page", "previous page" and "load more", in many languages."""

import re

_NEXT = """next nächste nächster naechste weiter vorwärts vor suivant suivante suivants
    siguiente siguientes próximo próxima proximo proxima seguinte avanti successivo
    successiva successivi prossima volgende następna następny następne dalej další
    ďalšia ďalej nasledujúca nästa næste neste seuraava sonraki ileri következő
    următoarea următor înainte επόμενη επόμενο следующая следующие след далее дальше
    вперед вперёд наступна далі следваща напред sljedeća sledeća naslednja berikutnya
    selanjutnya tiếp sau següent التالي التالية بعدی הבא अगला ถัดไป 다음 次へ 次の
    次ページ 次頁 下一页 下一頁 下页 下頁 后页 後頁 后一页 forward"""
_OLDER = """older earlier ältere anciens anciennes antiguas antiguos antigas antigos
    vecchi oudere starsze starší äldre ældre eldre старые раньше 過去の 古い 较旧 較舊
    较早"""
_PREVIOUS = """prev previous back newer zurück vorherige vorige neuere précédent
    précédente précédents récents anterior anteriores recientes precedente precedenti
    indietro poprzednia poprzedni poprzednie wstecz nowsze předchozí föregående forrige
    edellinen önceki előző предыдущая предыдущие пред назад попередня السابق הקודם 이전
    前へ 前の 上一页 上一頁 上页 上頁 前页 前頁"""
_ENDS = """last first end letzte erste ende dernière dernier première fin última último
    primera ultima prima laatste eerste ostatnia poslední последняя первая конец 最後
    最后 末页 末頁 尾页 最末 首页 第一頁 마지막"""
_MORE = """more mehr weitere plus más mas mais altri altro più meer więcej další více
    fler flere lisää daha ещё еще больше більше 更多 もっと さらに 더보기 המשך المزيد"""
_LOAD = "load laden charger cargar carregar carica załaduj načíst загрузить 加载 載入"
_PAGE = """page pages seite página pagina strona stránka strana sida side sivu sayfa
    oldal страница сторінка ページ 页 頁 페이지 trang halaman results entries posts
    articles items"""
# What comes next is one thing, or a stretch of time, and not another page of this list.
_OTHER = """post article story thread topic product item image photo picture slide video
    episode chapter lesson question step day week weekend month year event artikel
    beitrag thema sujet artículo entrada articolo 記事 一篇 主題 다음글"""


def _any_of(words: str) -> re.Pattern[str]:
    """Whole words, except in the scripts that write no spaces."""
    spaced = [word for word in words.split() if word[0] < "\u0e00"]
    unspaced = [word for word in words.split() if word not in spaced]
    return re.compile("|".join([rf"\b(?:{'|'.join(spaced)})(?!\w)", *unspaced]), re.IGNORECASE)


NEXT, OLDER, PREVIOUS, ENDS, MORE, LOAD, PAGE, OTHER = map(
    _any_of, (_NEXT, _OLDER, _PREVIOUS, _ENDS, _MORE, _LOAD, _PAGE, _OTHER)
)
FORWARD_ARROW = re.compile(r"[>›→⟩❯▶►▸⇒➔➜⟶＞〉»≫⟫]|>>|››|->|=>")
DOUBLE_ARROW = re.compile(r"[»≫⟫]|>>|››")
BACK_ARROW = re.compile(r"[<‹←⟨❮◀◄◂⇐⟵＜〈«≪]+")
SLIDER_NAME = re.compile(r"carousel|slide|slick|swiper|\bowl|datepicker|calendar|lightbox", re.I)
PAGE_OF = re.compile(rf"(?:{PAGE.pattern}):? ?\d+ ?(?:/|[^\W\d]{{1,3}}) ?\d+", re.IGNORECASE)
PAGE_PARAMETER = re.compile(
    r"(?:^|[^a-z])(?:p|pg|pn|pp|\w*pag(?:e|ed|ing|ina)\w*|seite|strona|start\w*|offset|from|skip"
    r"|cursor|after|next)[-_=/]?$",
    re.IGNORECASE,
)
