"""What a recipe finds, as text and as Markdown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from asrlm.report.comparison import Comparison, comparison_table, legend, verdict, wrap
from asrlm.report.table import escape_markdown, printable


@dataclass(frozen=True, kw_only=True)
class Results:
    """A recipe's comparisons, and what is needed to repeat them."""

    title: str
    note: str  # shown wherever the numbers are
    conditions: Mapping[str, Comparison]
    provenance: Mapping[str, Any]  # version, settings, seed and input checksums

    def __str__(self) -> str:
        parts = [wrap(text) for text in (self.title, self.note) if text]
        for name, comparison in self.conditions.items():
            if len(self.conditions) > 1:
                parts.append(f"Condition: {printable(name)}")
            parts.append(str(comparison))
        return "\n\n".join(parts)


def results_markdown(results: Results) -> str:
    parts = [f"# {escape_markdown(results.title or 'Comparison')}", escape_markdown(results.note)]
    for name, comparison in results.conditions.items():
        if len(results.conditions) > 1:
            parts.append(f"## {escape_markdown(name)}")
        parts.append(comparison_table(comparison).as_markdown())
        parts += [escape_markdown(verdict(comparison)), escape_markdown(legend(comparison))]
    return "\n\n".join(filter(None, parts)) + "\n"
