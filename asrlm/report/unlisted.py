"""Which files are asrlm's in a result folder with no manifest, such as one of version 0.1.0."""

import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from asrlm.report.folder import file_names, places

NOT_OURS = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def unlisted_files(folder: Path) -> list[str]:
    """Those that agree with the folder's results.json, if that is asrlm's."""
    with suppress(*NOT_OURS):
        results = json.loads((folder / "results.json").read_bytes())
        if results["provenance"]["code_sha256"]:
            return [name for name, agrees in _agreement(folder, results) if agrees]
    return []


def _agreement(folder: Path, results: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    def read(name: str) -> bytes:
        return (folder / name).read_bytes() if (folder / name).is_file() else b""

    page, conditions = read("report.html"), results.get("conditions", {"": results})
    yield "results.json", True
    yield "results.csv", read("results.csv").startswith(b"condition,name,smoothing,order,")
    yield "results.md", b"| first pass" in read("results.md")
    yield "report.html", f"Made by asrlm {results['provenance']['version']},".encode() in page
    for place, table in zip(places(conditions), conditions.values(), strict=True):
        for plot in (folder / place).glob("plots/*.svg"):
            name = f"{place}plots/{plot.name}"
            yield name, b"base64," + b64encode(read(name)) + b'"' in page
        systems = [table["first_pass"], table["oracle"], *table["rows"]]
        for stem, system in zip(file_names(s["name"] for s in systems), systems, strict=True):
            lines = read(name := f"{place}transcripts/{stem}.txt").count(b"\n")
            yield name, lines == system["utterances"]
            with suppress(*NOT_OURS):
                weights = json.loads(read(name := f"{place}weights/{stem}.json"))
                yield name, system["weights"].items() <= weights.items()
