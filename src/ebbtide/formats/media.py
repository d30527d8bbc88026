"""Matching the pictures and sounds that cards name to the files that came with them."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from urllib.parse import unquote

from ebbtide.formats.markup import plain
from ebbtide.formats.notices import listed, quoted
from ebbtide.study.deck import Card

_FILE_NAME = re.compile(r"(?!\.+$)[^/\\:\x00-\x1f]{1,255}")


def link_media(cards: Iterable[Card], available: Container[str]) -> tuple[list[Card], set[str], list[str]]:
    """Match the media that cards name to the files there are. Gives the cards, the names found, and notices.

    A missing file keeps its name, in case it comes later. A path or a web address is dropped, and never opened.
    """
    found, missing = set[str](), dict[str, None]()

    def linked(names: tuple[str, ...]) -> tuple[str, ...]:
        kept = []
        for name in names:
            if name not in available and plain(unquote(name)) in available:
                name = plain(unquote(name))
            is_file = bool(_FILE_NAME.fullmatch(name))
            if is_file and name in available:
                found.add(name)
            else:
                missing[quoted(name)] = None
            kept += [name] * is_file
        return tuple(kept)

    result = []
    for card in cards:
        if card.question_media or card.answer_media:
            question, answer = linked(card.question_media), linked(card.answer_media)
            if (question, answer) != (card.question_media, card.answer_media):
                card = replace(card, question_media=question, answer_media=answer)
        result.append(card)
    notice = f"Pictures and sounds that are not in the file: {listed(list(missing))}. An .apkg can carry them."
    return result, found, [notice] if missing else []
