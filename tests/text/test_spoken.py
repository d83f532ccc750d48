import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from text_to_num import text2num

from asrlm.text.case import caseless, lower, upper
from asrlm.text.spoken import is_plain, spoken

SERVED = ["en", "de", "es", "fr"]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Dr. Lee paid $20.", "doctor lee paid twenty dollars"),
        ("Mr Fox of St. Paul, Main St.", "mister fox of saint paul main st"),
        ("$1, $0.05, £1.50", "one dollar five cents one pound fifty"),
        ("$1.5 million or €5bn", "one point five million dollars or five billion euros"),
        ("1 000 000 or 1,00,000", "one million or one hundred thousand"),
        ("$10/month, 3/4ths of x²", "ten dollars per month three quarters of x squared"),
        ("(555) 123-4567", "five five five one two three four five six seven"),
        ("$5-10 million", "five to ten million dollars"),
        ("$1200", "one thousand two hundred dollars"),
        ("5-10% at -5°C", "five to ten percent at minus five degrees celsius"),
        ("C++, C# & AT&T", "c plus plus c sharp and at and t"),
        ("1984 or 1,984", "nineteen eighty four or one thousand nine hundred eighty four"),
        ("the 1990s, the 21st", "the nineteen nineties the twenty first"),
        ("May 5, 2019; 2 may go", "may fifth twenty nineteen two may go"),
        ("5 June, 2005-03-01", "fifth of june march first two thousand five"),
        ("3:05 p.m. or 10:00", "three oh five p m or ten o'clock"),
        ("1½, 3/4, 24/7", "one and one half three quarters twenty four seven"),
        ("Q3, COVID-19, 007, .5", "q three covid nineteen zero zero seven point five"),
        ("3 * 4 / 2 = 6", "three times four divided by two equals six"),
        ("Call 555-1234", "call five five five one two three four"),
        ("1 kg at 5 km/h, No. 2", "one kilogram at five kilometers per hour number two"),
        ("ann@example.org", "ann at example dot org"),
        ("The <unk>, [noise] left.", "the <unk> [noise] left"),
    ],
)
def test_english(written, said):
    assert spoken(written) == said


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("de", "Am 3. Mai: 1 € und 3,5 %", "am dritten mai ein euro und drei komma fünf prozent"),
        ("fr", "Le 1er, 2 000,50 €", "le premier deux mille euros cinquante"),
        ("es", "La 2ª, 30 % de 2.000", "la segunda treinta por ciento de dos mil"),
    ],
)
def test_other_languages(language, written, said):
    assert spoken(written, language) == said


@given(st.integers(2100, 10**12))
def test_another_library_reads_a_number_back(number):
    assert text2num(spoken(f"{number:,}"), "en") == number


@given(st.text("0129 .,:/-$€%°#<aMsth½²\u0663", max_size=30), st.sampled_from(SERVED))
@example("9" * 5000, "en")
def test_no_digit_is_left(text, language):
    assert not any(map(str.isdigit, spoken(text.replace("<", "< "), language)))


@given(st.lists(st.sampled_from(["Red", "don't", "dr", "fox,", "'tis", "$2", "a-b"]), min_size=1))
def test_plain_text_changes_only_its_case(words):
    text = " ".join(words)
    assert is_plain(text) == all(map(is_plain, words)) == (spoken(text) == text.lower())
    assert spoken(text) == " ".join(map(spoken, words))


def test_special_casing():
    assert upper("izmir \u0131ş\u0131k", "tr") == "İZMİR IŞIK"
    assert lower("I\u0307I", "tr") == "i\u0131"
    assert lower("Ì", "lt") == "i\u0307\u0300"
    assert upper("i\u0307\u0300", "lt") == "Ì"
    assert caseless("ΟΔΟΣ") == caseless("οδος")


def test_a_german_time_has_its_hour_before_uhr():
    assert spoken("um 14:30 Uhr, um 9.00 Uhr", "de") == "um vierzehn uhr dreißig um neun uhr"
