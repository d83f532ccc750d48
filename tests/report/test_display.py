"""Tables fit a terminal, and results show themselves in a notebook."""

from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import asrlm
from asrlm.report.columns import comparison_table
from asrlm.report.table import Table
from tests.report import made_up

MARKUP = "<img/onerror=x>&amp;$a$"
WIDE = Table(["name", *(f"column\n{n}" for n in range(20))], [["row", *map(str, range(100, 120))]])


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@given(
    st.integers(1, 12).flatmap(
        lambda n: st.lists(
            st.lists(st.text("ab 語", max_size=150), min_size=n, max_size=n), min_size=1, max_size=3
        )
    )
)
def test_any_table_fits_and_loses_no_letter(rows):
    text = Table(["h"] * (len(rows[0]) + 1), [["r", *row] for row in rows]).as_text()
    assert max(map(cell_len, text.split("\n"))) <= 100
    shown, given = Counter(text), Counter("".join(map("".join, rows)))
    assert [shown[letter] for letter in "ab語"] == [given[letter] for letter in "ab語"]


def test_a_wide_table_goes_on_below_under_the_same_names():
    lines = [line.split() for line in WIDE.as_text().split("\n") if line.startswith("row")]
    assert len(lines) == 2
    assert lines[0] + lines[1][1:] == WIDE.rows[0]


def test_a_wide_terminal_is_used(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert WIDE.as_text().split("\n")[-1].split() == WIDE.rows[0]


def test_optional_columns_go_first_and_only_from_a_terminal():
    table = Table(WIDE.headers, WIDE.rows, optional_columns=range(20, 0, -1))
    assert table.as_text().split("\n")[-1].split() == WIDE.rows[0][:13]  # 4 + 12 * 8 columns
    assert "119" in table.as_markdown()
    assert "119" in table.as_html()


def test_the_lm_weight_outlasts_the_weights_of_other_terms():
    others = dict.fromkeys(["departures", "spelling", "cache"], 0.25)
    weights = asrlm.Weights(lm_weights=(0.777,), column_weights=others)
    rows = [made_up.row("modified-kneser-ney 4-gram", 200, 5, weights=weights)]
    text = comparison_table(made_up.comparison(rows)).as_text()
    assert "0.777" in text
    assert "departures" not in text


def test_long_text_is_wrapped_beside_its_numbers():
    lines = Table(["n", "text"], [["1", "word " * 30]], (1,)).as_text().split("\n")
    assert [line.count("word") for line in lines[2:]] == [19, 11]


def results():
    text = [f"{MARKUP} red"] * 2
    model = asrlm.train_ngram(text)
    lists = [{"utterance": "u", "text": text[0], "scores": {"acoustic": -1.0}}]
    return {
        "why": lambda: asrlm.why(text[0], text),
        "predict": lambda: asrlm.predict(MARKUP, model, samples=1),
        "trellis": lambda: asrlm.trellis(MARKUP, asrlm.train_hmm([f"{MARKUP}/A red/B"], "tagged")),
        "stats": lambda: asrlm.stats(text),
        "perplexity": lambda: asrlm.perplexity(text, model),
        "wer": lambda: asrlm.wer(text, text),
        "cer": lambda: asrlm.cer(text, text),
        "rescore": lambda: asrlm.rescore(lists, ref={"u": "red"}),
        "explain": lambda: asrlm.explain(asrlm.read_hypotheses(lists), lm=model),
    }


@pytest.mark.parametrize(
    "name", ["why", "predict", "trellis", "stats", "perplexity", "wer", "cer", "rescore", "explain"]
)
def test_a_result_has_a_short_repr_and_safe_html(name):
    result = results()[name]()
    assert repr(result).startswith(f"{type(result).__name__}(")
    assert len(repr(result)) <= 100
    page = ElementTree.fromstring(result._repr_html_())
    assert {part.tag for part in page.iter()} <= {
        *["div", "pre", "table", "thead", "tbody", "tr", "th", "td"]
    }
    in_html, printed = (text.replace("-", "") for text in (" ".join(page.itertext()), str(result)))
    assert Counter(in_html.split()) == Counter(printed.split())
