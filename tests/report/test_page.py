"""report.html, in a headless Chromium."""

import math
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from asrlm.report.folder import write_results
from tests.report.made_up import comparison, results, row, split

MARKUP = "</title><img/src=x/onerror=console.error(1)>&lt;\"'{{7*7}}"
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs Chromium (apt install chromium-driver)")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # root cannot have the sandbox
    for flag in FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The page of two conditions, moved away from the rest of its folder."""
    rows = [
        row("model 10", 100, 2, p_value=0.001, **split(1)),
        row("model 9", math.inf, 12, p_value=0.0001, **split(0, "2-grams")),
        row("model 2", 9, 1, p_value=0.3, shares_vocabulary=False, **split()),
        row("model 1", 2e7, 3, p_value=1, **split(2)),
    ]
    marked_up = comparison([row(MARKUP, 10, 9, word=MARKUP, **split())], word=MARKUP)
    folder = tmp_path_factory.mktemp("results")
    conditions = {"plain": comparison(rows), MARKUP: marked_up}
    write_results(folder, results(conditions, title=MARKUP, note=MARKUP))
    assert (folder / "plain/plots/perplexity.svg").is_file()
    return (folder / "report.html").rename(tmp_path_factory.mktemp("alone") / "report.html")


@pytest.fixture
def page(browser, report):
    resize(browser, 1200)
    browser.get(report.as_uri())
    yield browser
    assert browser.get_log("browser") == []


def resize(browser, width, media="screen"):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    return [" ".join(element.text.split()) for element in find(page, selector)]


def overflows(page, selector):
    return any(
        element.get_property("scrollWidth") > element.get_property("clientWidth")
        for element in find(page, selector)
    )


@pytest.mark.parametrize(
    ("heading", "ascending"),
    [
        ("model", [1, 2, 9, 10]),
        ("PPL", [2, 10, 1, 9]),
        ("test WER", [2, 10, 1, 9]),
        ("change, 95% interval", [2, 10, 1, 9]),
        ("p", [9, 10, 2, 1]),
    ],
)
def test_a_heading_sorts_the_models_up_and_then_down(heading, ascending, page):
    buttons = "#condition-1 .results thead button"
    button = find(page, buttons)[texts(page, buttons).index(heading)]
    for order in (ascending, ascending[::-1]):
        button.click()
        names = [f"model {number}" for number in order]
        assert texts(page, "#condition-1 .results tbody th") == [
            "first pass",
            "bonus only",
            *names,
            "oracle",
        ]


def test_the_page_gives_the_choice_of_dev(page):
    assert texts(page, "#condition-1 .headline dd") == ["50.00%", "50.00%", "5.00%", "0.00%"]
    assert texts(page, "#condition-1 .choice th") == ["model 2"]
    assert "by -45.00 points (95% interval -47.00 to -42.00" in texts(page, ".verdict")[0]
    assert texts(page, "#condition-1 .tally") == [
        "Fixed: 9 utterances, with 9 fewer errors",
        "Broke: 0 utterances",
    ]


def test_rows_that_share_their_counts_share_a_table(page):
    shown = texts(page, "#condition-1 .by-count [open] tbody tr")
    assert shown[0] == "model 10 10.00 0 1 9.00 1 1 8.00 2 1 7.00 3 1" and len(shown) == 3
    assert texts(page, "#condition-1 [open] .lowest") == ["10.00", "9.00", "8.00", "7.00"]
    find(page, "#condition-1 .by-count summary")[1].click()
    assert texts(page, "#condition-1 .by-count tbody th")[-1] == "model 9"
    assert texts(page, "#condition-2 .by-count tbody th") == [MARKUP]


def test_the_plots_are_in_the_page(page):
    widths = [image.get_property("naturalWidth") for image in find(page, "img")]
    assert len(widths) == 11 and all(widths)


def test_users_words_stay_text(page):
    assert page.title == MARKUP
    for selector in ("h1", ".note", "#condition-2 .models th", "#condition-2 .alignment b"):
        assert texts(page, selector) == [MARKUP]
    assert texts(page, "#condition-2 .alignment .substitution") == [f"{MARKUP}s"]


def test_a_phone_shows_the_main_columns_and_the_rest_on_request(page):
    resize(page, 360)
    headings = "#condition-1 .results thead th"
    assert list(filter(None, texts(page, headings))) == ["model", "PPL no OOV", "test WER", "p"]
    assert not overflows(page, "html, .all-columns + .scroll")
    find(page, ".all-columns")[0].click()
    assert all(heading.rect["width"] for heading in find(page, headings))
    assert not overflows(page, "html")


def test_all_columns_fit_a_printed_page(page):
    resize(page, 688, "print")  # A4 less the margins
    assert all(texts(page, ".results thead th, [open] thead th"))
    assert not overflows(page, "html, .scroll")
