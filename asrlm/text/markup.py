"""What is written in a document but never read aloud: HTML, Markdown, bullets and notes."""

import html
import re
from itertools import pairwise

BREAK = "\n\n"
HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style|head)\b(?:(?!<\1\b).)*?</\1\s*>", re.I | re.S
)
COMPARISONS = r"(?<=\w<)\w+ [\w ]+>\w"  # a<b and c>d
TAG = re.compile(rf"<(?!unk>|{COMPARISONS})[/!?]?([a-z][\w-]*)(?:\s[^<>]*)?/?>", re.I)
BLOCK_TAG = re.compile(r"p|div|li|[uod]l|d[td]|h\d|t[rdh]|table|title|blockquote|section", re.I)
INLINE_TAG = re.compile(r"[abiu]|em|strong|span|font|su[bp]|small|mark|code|abbr|wbr", re.I)
ENTITY = re.compile(r"&#?\w+;")
AUTOLINK = re.compile(r"<([\w.+-]+(?:://|@)[^\s<>]+)>")
LINK = re.compile(r"(!?)\[([^][]*)\]\([^()]*\)")
SOUNDS = (
    "noise|laugh\\w*|music|applause|inaudible|unintelligible|crosstalk|silence|(?:cough|sigh)\\w*"
)
NOTE = re.compile(
    rf"\[(?:\^?\d[\d, -]*|\d+:[\d:.]+|citation needed|edit|illustration[^][]*|{SOUNDS})\]", re.I
)
SOUND = re.compile(rf"\[[^][]*\]|<(?!unk>)[^\s<>]+>|\((?:{SOUNDS})\)|^\([^()]* [^()]*\)$", re.I)
ROUND = str.maketrans("[]", "()")  # so that `[the king]` is words, and no tag
QUOTED = re.compile(r"^[ \t]*(?:>[ \t]?)+(?!\d)", re.M)
FENCE_OR_RULE = re.compile(r"^[ \t]*(?:```.*|[-=_*+#|:~][-=_*+#|:~ \t]*)$", re.M)
HEADING_OR_ROW = re.compile(r"^[ \t]*(?:#{1,6}[ \t]|\|)(.*)", re.M)
BULLET = re.compile(r"^[ \t]*(?:[-*+\u2013][ \t]+(?:\[[ xX]\])?|[•◦▪‣●·]|\(?[a-h]\)[ \t])", re.M)
BROKEN_WORD = re.compile(r"\b([^\W\d]+)[-\u00ad]\n[ \t]*([^\W\d]+)")
NUMBERED = re.compile(r"^[ \t]*(\d{1,3})[.)][ \t]", re.M)


def without_markup(text: str) -> str:
    """A blank line comes before each heading and item of a list, so that it starts a sentence."""
    text = TAG.sub(_in_place_of_tag, HIDDEN.sub(BREAK, AUTOLINK.sub(r"\1", text)))
    text = NOTE.sub(" ", LINK.sub(lambda link: "" if link[1] else link[2], text))
    text = FENCE_OR_RULE.sub("", QUOTED.sub("", text))
    text = BULLET.sub(BREAK, HEADING_OR_ROW.sub(rf"{BREAK}\1{BREAK}", text))
    return decode_entities(_unbroken(_without_item_numbers(text))).translate(ROUND)


def without_sounds(text: str) -> str:
    """In transcripts and subtitles, what stands in brackets describes a sound, and is not said."""
    return decode_entities(SOUND.sub(" ", TAG.sub(_in_place_of_tag, text).replace(BREAK, " ")))


def decode_entities(text: str) -> str:
    """Only whole ones: HTML itself would read the `&not` of `this&nothing`."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _in_place_of_tag(tag: re.Match[str]) -> str:
    return BREAK if BLOCK_TAG.fullmatch(tag[1]) else "" if INLINE_TAG.fullmatch(tag[1]) else " "


def _unbroken(text: str) -> str:
    """A hyphen at a line's end may be the word's own, unless the text has the word whole too."""
    if "-\n" not in text and "\u00ad\n" not in text:
        return text
    known = set(re.findall(r"\w+", text.lower()))

    def mended(parts: re.Match[str]) -> str:
        whole = parts[1] + parts[2]
        return whole if whole.lower() in known or "\u00ad" in parts[0] else parts[0]

    return BROKEN_WORD.sub(mended, text)


def _without_item_numbers(text: str) -> str:
    """Items count from 1. A lone number is spoken, as that of `3. Oktober` is."""
    found = {match.start(): int(match[1]) for match in NUMBERED.finditer(text)}
    items: set[int] = set()
    for this, following in pairwise(found):
        if found[following] in (found[this], found[this] + 1) and (
            found[this] == 1 or this in items
        ):
            items |= {this, following}
    return NUMBERED.sub(lambda match: BREAK if match.start() in items else match[0], text)
