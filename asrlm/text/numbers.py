"""Numbers, money and symbols as they are spoken. The number words are Unicode CLDR's."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from unicode_rbnf import FormatPurpose, RbnfEngine

from asrlm.text.languages import ENGLISH

LONGEST_NUMBER = 15  # digits; a longer one is read digit by digit

Reading = Callable[[re.Match[str]], str]
Rule = tuple[re.Pattern[str], Reading]


class Wording(NamedTuple):
    point: str  # the decimal mark
    one: str  # before a noun
    scales: str  # words that come between an amount and its currency
    names: str  # of SYMBOLS, each as `singular/plural` where these differ


SYMBOLS = "$ € £ ¥ ₹ ¢ % °C °F ° § & + - = \u00d7 ÷ ± < > @ # / . ,".split()  # noqa: SIM905
CURRENCIES, UNITS = "$€£¥₹", "¢|%|°C|°F|°"
WORDINGS = {
    "en": Wording(
        ".",
        "one",
        "thousand|million|billion|trillion",
        "dollar/dollars,euro/euros,pound/pounds,yen,rupee/rupees,cent/cents,percent,"
        "degree celsius/degrees celsius,degree fahrenheit/degrees fahrenheit,degree/degrees,"
        "section,and,plus,minus,equals,times,divided by,plus or minus,less than,greater than,at,"
        "number,slash,dot,point",
    ),
    "de": Wording(
        ",",
        "ein",
        "Millionen|Million|Milliarden|Milliarde",
        "Dollar,Euro,Pfund,Yen,Rupie/Rupien,Cent,Prozent,Grad Celsius,Grad Fahrenheit,Grad,"
        "Paragraf,und,plus,minus,gleich,mal,geteilt durch,plus minus,kleiner als,größer als,at,"
        "Nummer,Schrägstrich,Punkt,Komma",
    ),
    "es": Wording(
        ",",
        "un",
        "millones|millón",
        "dólar/dólares,euro/euros,libra/libras,yen/yenes,rupia/rupias,centavo/centavos,por ciento,"
        "grado Celsius/grados Celsius,grado Fahrenheit/grados Fahrenheit,grado/grados,sección,y,"
        "más,menos,igual a,por,entre,más menos,menor que,mayor que,arroba,número,barra,punto,coma",
    ),
    "fr": Wording(
        ",",
        "un",
        "millions?|milliards?",
        "dollar/dollars,euro/euros,livre/livres,yen/yens,roupie/roupies,centime/centimes,pour cent,"
        "degré Celsius/degrés Celsius,degré Fahrenheit/degrés Fahrenheit,degré/degrés,paragraphe,"
        "et,plus,moins,égale,fois,divisé par,plus ou moins,inférieur à,supérieur à,arobase,numéro,"
        "barre,point,virgule",
    ),
}
# What marks an ordinal, and the form that CLDR is asked for.
ORDINALS = {
    "en": [(r"(?:st|nd|rd|th)\b", "spellout-ordinal")],
    "de": [(r"\.(?= \w)", "spellout-ordinal")],
    "es": [(r"\.?º", "spellout-ordinal-masculine"), (r"\.?ª", "spellout-ordinal-feminine")],
    "fr": [
        (r"(?:er|e|ème)\b", "spellout-ordinal-masculine"),
        (r"è?re\b", "spellout-ordinal-feminine"),
    ],
}
GERMAN_DATIVE = re.compile(r"\b(?:[ai]m|vom|zum|beim|de[mns]) $", re.I)  # am dritten
GERMAN_TIME = re.compile(r"\b([012]?\d)[:.]([0-5]\d) Uhr\b")
MINUS = re.compile(rf"(?<![^\s(])[-\u2212](?=[{CURRENCIES}]?\.?\d)")


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)


@lru_cache(maxsize=1 << 14)
def number_words(number: int, language: str = ENGLISH, form: str = "spellout-numbering") -> str:
    engine = _engine(language)
    return engine.format_number(number, FormatPurpose.CARDINAL, ruleset_names=[form]).text


def digit_words(digits: str, language: str = ENGLISH) -> str:
    return " ".join(number_words(int(digit), language) for digit in digits if digit.isdecimal())


def symbol_name(symbol: str, language: str, *, plural: bool = True) -> str:
    forms = WORDINGS[language].names.split(",")[SYMBOLS.index(symbol)].split("/")
    return forms[-1 if plural else 0]


def apply_rules(rules: Sequence[Rule], text: str) -> str:
    """In order, so a rule may leave digits for a later one to read."""
    for pattern, read in rules:
        text = pattern.sub(partial(_set_apart, read), text)
    return text


def _set_apart(read: Reading, match: re.Match[str]) -> str:
    return f" {read(match)} "


class NumberReader:
    """The rules that these languages share. Each is a pattern and the method that reads it."""

    def __init__(self, language: str) -> None:
        self.language, self.wording = language, WORDINGS[language]
        point = re.escape(self.wording.point)
        group = "," if language == ENGLISH else "[. \u00a0\u202f]"
        whole = rf"(?:\d{{1,3}}(?:{group}\d{{3}}){{1,6}}(?!\d)|\d+)"
        self.number = rf"(?<!\d)(?:{whole}(?:{point}\d+)*|(?<![^\s{CURRENCIES}])\.\d+)"
        amount = rf"(?P<amount>{self.number})(?: (?P<scale>(?i:{self.wording.scales}))\b)?"
        symbols = "|".join(re.escape(symbol) for symbol in SYMBOLS if symbol not in "-#/.,<>")
        self._rules: list[Rule] = [
            (MINUS, lambda match: symbol_name("-", language)),
            *(
                (re.compile(rf"(?<![\d.,])(\d{{1,3}}){mark}", re.I), partial(self._ordinal, form))
                for mark, form in ORDINALS[language]
            ),
            (re.compile(rf"{amount}\s?(?P<unit>[{CURRENCIES}](?!\d)|{UNITS})"), self._amount),
            (re.compile(rf"(?P<unit>[{CURRENCIES}])\s?{amount}"), self._amount),
            (re.compile(r"#(?=\d)"), lambda match: symbol_name("#", language)),
            (re.compile(r"(?<!\S)[<>](?=[\s\d])"), lambda match: symbol_name(match[0], language)),
            (re.compile(self.number), lambda match: self.cardinal(match[0])),
            (re.compile(symbols), lambda match: symbol_name(match[0], language)),
        ]

    def __call__(self, text: str) -> str:
        if self.language == "de":
            text = GERMAN_TIME.sub(lambda at: f"{int(at[1])} Uhr {int(at[2]) or ''}", text)
        return apply_rules(self._rules, text)

    def cardinal(self, number: str) -> str:
        whole, *fractions = number.split("." if number[0] == "." else self.wording.point)
        digits = "".join(filter(str.isdecimal, whole))
        if not digits or len(digits) > LONGEST_NUMBER or not unicodedata.digit(digits[0]):
            words = digit_words(digits, self.language)
        else:
            is_year = len(number) == 4 and 1100 <= int(digits) < 2100
            form = "spellout-numbering-year" if is_year else "spellout-numbering"
            words = number_words(int(digits), self.language, form)
        point = f" {symbol_name(',', self.language)} "
        return point.join([words, *(digit_words(part, self.language) for part in fractions)])

    def counted(self, number: str) -> str:
        """As before a noun, where it is no year."""
        if number.isdecimal() and len(number) <= 4:
            return self.wording.one if number == "1" else number_words(int(number), self.language)
        return self.cardinal(number)

    def _ordinal(self, form: str, match: re.Match[str]) -> str:
        before = match.string[max(match.start() - 6, 0) : match.start()]
        declined = self.language == "de" and GERMAN_DATIVE.search(before)
        return number_words(int(match[1]), self.language, form) + ("n" if declined else "")

    def _amount(self, match: re.Match[str]) -> str:
        amount, scale, unit = match.group("amount", "scale", "unit")
        whole, _, cents = amount.partition(self.wording.point)
        if unit not in "$€£" or scale or len(cents) != 2 or not cents.isdecimal():
            name = symbol_name(unit, self.language, plural=amount != "1" or bool(scale))
            return f"{self.counted(amount)} {scale or ''} {name}"
        name = symbol_name(unit, self.language, plural=whole != "1")
        words = f"{self.counted(whole or '0')} {name}"
        if not int(cents):
            return words
        small = self.counted(str(int(cents)))
        if self.language != ENGLISH or unit == "£":
            return f"{words} {small}"
        small += f" {symbol_name('¢', ENGLISH, plural=int(cents) != 1)}"
        return f"{words} {small}" if whole.strip("0") else small
