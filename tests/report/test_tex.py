"""results.tex, through pdfLaTeX."""

import math
import shutil
import subprocess

import pytest

from asrlm.report.tex import escape_tex, results_tex
from tests.report.made_up import comparison, results, row

NAMES = ["a_b & 100%", r"\input{x} $#^~ <|> }", "[1]", "*", "\u03b1=\u00e9 \u8bed", "a\n\nb"]
PAPER = (
    r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{results}!\end{document}"
)


def test_signs_are_escaped():
    assert escape_tex("a_b & 100% --- \\x") == r"a\_b \& 100\% -{}-{}- \textbackslash{}x"


@pytest.mark.parametrize("file", ["results.tex", "paper.tex"])
def test_the_table_compiles_alone_and_in_a_paper(file, write, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdfLaTeX (apt install texlive-latex-recommended)")
    rows = [row(name, math.inf, 3, p_value=1e-4, shares_vocabulary=False) for name in NAMES]
    many = [row(f"model {n}", 10, 2) for n in range(90)]
    tables = {NAMES[1]: comparison(rows), "long": comparison(many)}
    write("results.tex", results_tex(results(tables, title=NAMES[0], note=NAMES[1])))
    write("paper.tex", PAPER)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", file]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Float too large" not in done.stdout or file == "paper.tex"
