"""How English reads its dates, times, fractions and measures."""

import re
from collections.abc import Callable

from asrlm.text.numbers import (
    CURRENCIES,
    NumberReader,
    Rule,
    apply_rules,
    digit_words,
    number_words,
)

MONTHS: list[str] = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
IN_ANY_CASE = "|".join(month for month in MONTHS if month not in ("March", "May"))  # no verbs
SHORT_MONTHS = "|".join(month[:3] for month in MONTHS)
MONTH = rf"\b((?i:{IN_ANY_CASE})|March|MARCH|MAY|(?:{SHORT_MONTHS}|Sept)\b\.?)(?!\w)"
DAY = r"\b(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d|%)"
SCALES = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion"}
MEASURES = {
    "km": "kilometer",
    "cm": "centimeter",
    "mm": "millimeter",
    "kg": "kilogram",
    "mg": "milligram",
    "ml": "milliliter",
    "lb": "pound",
    "lbs": "pound",
    "oz": "ounce",
    "mph": "mile per hour",
    "km/h": "kilometer per hour",
}
RATES = "(?:second|minute|hour|day|night|week|month|quarter|year|share|unit|person)"
DENOMINATORS = {2: ("half", "halves"), 4: ("quarter", "quarters")}

READER = NumberReader("en")


def _ordinal(number: str) -> str:
    return number_words(int(number.replace(",", "")), form="spellout-ordinal")


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.startswith(name[:3].title()))


def _date(year: str, month: str, day: str) -> str:
    """The month comes first, unless it cannot."""
    month, day = (day, month) if int(month) > 12 else (month, day)
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return f"{day} {month} {year}"
    return f"{MONTHS[int(month) - 1]} {_ordinal(day)} {year}"


def _time(hour: str, minute: str, half: str | None) -> str:
    minutes = {"00": "" if half else "o'clock"}.get(minute, re.sub("^0", "oh ", minute))
    return f"{int(hour)} {minutes} {half or ''}"


def _fraction(above: str, below: str) -> str:
    if not int(above) < int(below) <= 10:
        return f"{above} {below}"  # 24/7, 50/50
    one, many = DENOMINATORS.get(int(below), (_ordinal(below), f"{_ordinal(below)}s"))
    return f"{above} {one if above == '1' else many}"


def _decade(number: str) -> str:
    return re.sub("y$", "ie", READER.cardinal(number)) + "s"


def _measure(number: str, symbol: str) -> str:
    noun, space, rest = MEASURES[symbol].partition(" ")
    return f"{READER.counted(number)} {noun}{'s' * (number != '1')}{space}{rest}"


def _rule(pattern: str, read: Callable[..., str]) -> Rule:
    return re.compile(pattern), lambda match: read(*match.groups())


RULES = [
    _rule(r"\b(\d{4})-(\d\d)-(\d\d)\b", _date),
    _rule(r"\b(\d\d?)/(\d\d?)/(\d{4}|\d\d)\b", lambda month, day, year: _date(year, month, day)),
    _rule(rf"{MONTH} {DAY}", lambda month, day: f"{_month(month)} {_ordinal(day)}"),
    _rule(rf"(?<![.,:]){DAY} (?:of )?{MONTH}", lambda day, m: f"{_ordinal(day)} of {_month(m)}"),
    _rule(r"\b([01]?\d|2[0-4]):([0-5]\d)(?![:\d])(?: ?((?i:[ap]\.?m))\b)?", _time),
    _rule(r"((?:\(\d{3}\) ?|\b(?:\d{1,3}-){0,2})\d{3}-\d{4})\b", digit_words),  # a telephone number
    _rule(r"(?<=[\d%])[-\u2013](?=[$€£]?\d)", lambda: "to"),
    _rule(r"(?<=\d) (?=[1-9]/[2-9]\b)", lambda: "and"),
    _rule(r"(?<![\d.,])(\d{1,4})/(\d{1,4})(?:rds?|ths?)?\b", _fraction),
    _rule(rf"(?<=\d)/(?={RATES}\b)", lambda: "per"),
    _rule(r"\b((?:\d\d)?\d0)'?s\b", _decade),
    _rule(r"\b(\d{1,3}(?:,\d{3}){1,4}|\d{4,9})(?:st|nd|rd|th)\b", _ordinal),
    _rule(r"\b[Nn]o\. ?(?=\d)", lambda: "number"),
    _rule(rf"({READER.number}) ?({'|'.join(sorted(MEASURES, reverse=True))})\b", _measure),
    _rule(r"(?<=\b[A-G])#", lambda: "sharp"),
]
SHORT_SCALE = re.compile(rf"([{CURRENCIES}]\d[\d.,]*)({'|'.join(SCALES)})\b", re.I)
PRICE_RANGE = re.compile(rf"([{CURRENCIES}])(\d{{1,3}}(?:,\d{{3}})*[-\u2013])(?=\d)")  # $5-10

# As in SI, and in India. `5 100` may be two numbers, but no number is `000`.
OTHER_GROUPS = re.compile(
    r"(?<![\d.,])[1-9]\d{0,2}(?:(?: \d{3}){0,4} 000|(?:,\d\d){1,6},\d{3})(?!\d)"
)


def read_english_numbers(text: str) -> str:
    text = OTHER_GROUPS.sub(lambda match: f"{int(re.sub('[ ,]', '', match[0])):,}", text)
    text = PRICE_RANGE.sub(r"\2\1", text)
    text = SHORT_SCALE.sub(lambda match: f"{match[1]} {SCALES[match[2].lower()]}", text)
    return READER(apply_rules(RULES, text))
