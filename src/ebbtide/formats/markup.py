"""A card's HTML as plain text, safe markup and the names of its media."""

import re
import unicodedata
from html import escape, unescape

import nh3

from ebbtide.study.deck import Side

_BLOCKS = "div|p|br|hr"
_STRUCTURES = "blockquote|pre|h[1-6]|ul|ol|li|dl|dt|dd|table|tr"
_CLEANER = nh3.Cleaner(
    tags={
        *("div", "p", "br", "hr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "span"),
        *("ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td"),
        *("b", "strong", "i", "em", "u", "s", "del", "mark", "small", "sub", "sup", "code", "kbd", "ruby", "rt"),
    },
    clean_content_tags={"script", "style", "template", "button", "svg", "rp", "title", "audio", "video", "iframe"},
    attributes={"*": set(), "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    allowed_classes={"span": {"cloze"}},
)

_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+|/)?"""
_MEDIA = re.compile(
    r"""\[sound:([^\[\]]++(?:\[[^\[\]]*+\][^\[\]]*+)*+)\]"""
    r"""|<(?:img|audio|video|source|object)\b[^<>]*?\s(?:src|data)\s*=\s*(?:"([^"]*+)"|'([^']*+)'|([^\s<>]++))""",
    re.IGNORECASE,
)
_SOUND = re.compile(r"\[sound:[^\[\]]++(?:\[[^\[\]]*+\][^\[\]]*+)*+\]")
_LAYOUT = re.compile(rf"</?(?:{_BLOCKS}){_ATTRIBUTES}>")
_UNSEEN = re.compile(rf"<(?:img{_ATTRIBUTES}|/?span(?![^<>]*cloze){_ATTRIBUTES})>")
_BREAK = re.compile(rf"</?(?:{_BLOCKS}|{_STRUCTURES})>")
_MEANINGFUL = re.compile(rf'<(?!/|(?:{_BLOCKS}|span|span class="")>)')
_TAG = re.compile(r"<[^<>]*>")
_NAMED_TAG = re.compile(rf"<(/?)([a-zA-Z][a-zA-Z0-9]*+){_ATTRIBUTES}>")
_HIDDEN = re.compile(r"display\s*:\s*none|\shidden[\s>]", re.IGNORECASE)
_PREFORMATTED = re.compile(r"<pre>.*?</pre>", re.DOTALL)
_POWER = re.compile(r"<sup>([^<]+)</sup>")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def read_html(markup: str) -> Side:
    """Reduce untrusted HTML to a side. Its markup is None if it held nothing but line breaks."""
    if "<" not in markup and "&" not in markup and "[sound:" not in markup:
        return Side(plain(" ".join(markup.split())))
    media = tuple(dict.fromkeys(plain(unescape("".join(name))) for name in _MEDIA.findall(markup)))
    if media:
        markup = _SOUND.sub("", markup)
    # Most cards have only line breaks and pictures, and are spared a full parse.
    bare = _UNSEEN.sub("", _LAYOUT.sub("\n", markup.replace("\n", " ")))
    if "<" not in bare:
        return Side(_lines(bare), None, media)
    safe = _CLEANER.clean(markup).strip()
    return Side(_text_of(safe), safe if _MEANINGFUL.search(safe) else None, media)


def sanitised(markup: str) -> str | None:
    """Keep only the harmless part of some HTML."""
    return _CLEANER.clean(markup) or None


def write_html(side: Side) -> str:
    """Write a side as a field of an Anki note."""
    text = side.html or escape(side.text, quote=False).replace("\n", "<br>").replace("[sound:", "&#91;sound:")
    pictures = (".apng", ".avif", ".bmp", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp")
    return text + "".join(
        f'<img src="{escape(name)}">' if name.lower().endswith(pictures) else f"[sound:{escape(name, quote=False)}]"
        for name in side.media
    )


def plain(text: str) -> str:
    """Give text one Unicode form, and drop NUL, which databases refuse."""
    return unicodedata.normalize("NFC", text.replace("\0", "")).strip()


def without_hidden(markup: str) -> str:
    """Cut out the elements that are not displayed, which on a question often hold the answer."""
    if not _HIDDEN.search(markup):
        return markup
    shown, start, hiding, depth = [], 0, "", 0
    for tag in _NAMED_TAG.finditer(markup):
        name = tag[2].lower()
        if not depth and _HIDDEN.search(tag[0]):
            shown.append(markup[start : tag.start()])
            start, hiding, depth = tag.end(), name, int(name not in ("img", "br", "hr", "input"))
        elif depth and name == hiding:
            start, depth = tag.end(), depth + (-1 if tag[1] else 1)
    return "".join(shown) + ("" if depth else markup[start:])


def _text_of(safe: str) -> str:
    if "<pre>" in safe:
        safe = _PREFORMATTED.sub(lambda block: block[0].replace("\n", "<br>"), safe)
    if "<sup>" in safe:
        safe = _POWER.sub(_power, safe)
    safe = safe.replace("\n", " ").replace("<rt>", "（").replace("</rt>", "）").replace("</t", " </t")
    return _lines(_TAG.sub("", _BREAK.sub("\n", safe)))


def _power(raised: re.Match[str]) -> str:
    """Keep 10³ from becoming 103, and 1ˢᵗ from becoming a power."""
    text = raised[1]
    if re.fullmatch(r"[-−+0-9]+", text):
        return text.translate(_RAISED)
    if re.fullmatch(r"st|nd|rd|th|e|er|re|ème|[oa]|\W+|\[.*\]", text):
        return text
    return f"^{text}" if len(text) == 1 else f"^({text})"


def _lines(escaped: str) -> str:
    return plain("\n".join(filter(None, [" ".join(line.split()) for line in unescape(escaped).split("\n")])))
