r"""`results.tex`: the table for a paper. It compiles alone, and a document can `\input` it."""

import unicodedata
from collections.abc import Iterator, Sequence

from asrlm.core.display import printable
from asrlm.report.columns import MEAN_PPL, MEAN_WER, comparison_table
from asrlm.report.comparison import Results, legend

COLUMNS = (
    *("model", "PPL\nno OOV", MEAN_PPL, "bits/\nchar", "dev\nWER", "test\nWER", MEAN_WER),
    *("listed\nWER", "unlisted\nWER", "change,\n95% interval", "p"),
)
ROWS_ON_A_PAGE = 44
OPENING = r"""% Compile this file, or \input it in a document that uses the package booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\asrlmbegin{}\def\asrlmend{}
\else
  \def\asrlmbegin{\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}
    \usepackage[margin=15mm]{geometry}\begin{document}}
  \def\asrlmend{\end{document}}
\fi
\asrlmbegin
% A character that pdfLaTeX does not know is shown by its number.
\providecommand\asrlmchar[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}
"""
ESCAPES = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"},
    **{'"': r"\texttt{\char34}", "\u2020": r"\dag{}", "\u00b1": r"$\pm$"},
    **{"[": "{[}", "*": "{*}"},  # at the start of a row, `\\` would take them for its own
}
GREEK = "alpha beta gamma delta epsilon theta kappa lambda mu pi rho sigma tau phi omega"
ESCAPES |= {
    unicodedata.lookup(f"greek small letter {name.replace('lambda', 'lamda')}"): f"$\\{name}$"
    for name in GREEK.split()
}


def escape_tex(text: str) -> str:
    def escaped(char: str) -> str:
        return ESCAPES.get(
            char, char if char.isascii() else rf"\asrlmchar{{{char}}}{{{ord(char):04X}}}"
        )

    text = "".join(map(escaped, printable(unicodedata.normalize("NFC", text))))
    for twice in ("--", "--", "''", ",,"):  # ligatures
        text = text.replace(twice, f"{twice[0]}{{}}{twice[1]}")
    return text


def results_tex(results: Results) -> str:
    tables = []
    for name, comparison in results.conditions.items():
        table = comparison_table(comparison, COLUMNS)
        title = ", ".join(filter(None, [results.title, name * (len(results.conditions) > 1)]))
        parts = [title and f"{title.rstrip('.')}.", results.note, legend(comparison)]
        caption = escape_tex(" ".join(" ".join(parts).split()))
        lines = [_line(cells) for cells in table.rows]
        lines[1] += "\n\\midrule"
        lines[-1] = f"\\midrule\n{lines[-1]}"
        for start in range(0, len(lines), ROWS_ON_A_PAGE):
            body = lines[start : start + ROWS_ON_A_PAGE]
            tables.append(
                "\n".join(_float(table.headers, body, "Continued." if start else caption))
            )
    return "\n".join([OPENING, "\n\n".join(tables), r"\asrlmend", ""])


def _line(cells: Sequence[str]) -> str:
    name, *figures = map(escape_tex, cells)
    figures = ["--" if f == "-" else f.replace("-", "$-$") for f in figures]
    return " & ".join([name, *figures]).replace("& inf ", r"& $\infty$ ") + r" \\"


def _float(headers: Sequence[str], lines: Sequence[str], caption: str) -> Iterator[str]:
    yield from (
        r"\begin{table}[htbp]",
        r"\centering\small\setlength\tabcolsep{3.5pt}",
        rf"\caption{{{caption}}}\smallskip",
    )
    yield from (rf"\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}", r"\toprule")
    for part in (0, 2):
        yield " & ".join(escape_tex(h.rpartition("\n")[part]) for h in headers) + r" \\"
    yield from (r"\midrule", *lines, r"\bottomrule", r"\end{tabular}", r"\end{table}")
