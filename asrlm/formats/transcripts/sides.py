"""References and output, read so that each utterance meets its partner."""

import os
from collections.abc import Sequence
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.ids import both_keyed, keyed_like
from asrlm.formats.listing import is_path
from asrlm.formats.sources import (
    TranscriptSource,
    format_beside,
    is_series,
    open_transcripts,
    paired_in_order,
)
from asrlm.formats.transcripts import read_output, recognised_format
from asrlm.formats.transcripts.joining import as_one_recording, is_lone_recording, joined_sides
from asrlm.formats.transcripts.lines import read_plain, without_padding
from asrlm.formats.transcripts.mismatches import check_encodings

TWO_ENCODINGS = "If the two sides differ, name both: --encoding REF,HYP, such as latin-1,utf-8."
NO_REFERENCES = Transcripts.of({})


def read_sides(
    reference: TranscriptSource,
    outputs: Sequence[TranscriptSource],
    missing: str,
    format: str | None,
    encoding: str,
    join: str | None = None,
) -> tuple[Transcripts, list[Transcripts]]:
    """`format` and `encoding` are those of both sides, or `REF,HYP`. The format `stm` alone leaves
    the output's open."""
    formats, encodings = for_each_side(format or ""), for_each_side(encoding)
    if format == "stm":
        formats = "stm", ""
    sources: list[Any] = [reference, *outputs]
    if any(isinstance(source, list | tuple) for source in sources):  # which has only an order
        sources = [list(source) if is_series(source) else source for source in sources]
    try:
        references, systems = _read_sides(
            sources[0], sources[1:], missing, formats, encodings, join
        )
    except AsrlmError as error:
        if "--encoding" in error.remedy:
            error.remedy += f" {TWO_ENCODINGS}"
        raise
    for system in systems:
        _check_columns(references, system)
        if "," not in encoding:
            check_encodings(references, system, encoding, TWO_ENCODINGS)
    return joined_sides(references, systems, join)


def for_each_side(names: str) -> tuple[str, str]:
    first, comma, second = map(str.strip, names.partition(","))
    return first, second if comma else first


def _read_sides(
    reference: TranscriptSource,
    outputs: Sequence[TranscriptSource],
    missing: str,
    formats: tuple[str, str],
    encodings: tuple[str, str],
    join: str | None,
) -> tuple[Transcripts, list[Transcripts]]:
    opened = [output if is_path(output) else open_transcripts(output) for output in outputs]
    format = formats[0]
    if is_path(reference):
        format = recognised_format(reference, format, encodings[0]) or _format_of_lines(
            read_plain(reference, encodings[0]), opened[0], formats[1], encodings[1]
        )
    references = open_transcripts(reference, format=format, encoding=encodings[0])
    if not references and references.path:
        raise AsrlmError("no transcripts", path=references.path, remedy="Check that it is whole.")

    systems, in_order = [], []
    for output in opened:
        name = None
        if not isinstance(output, Transcripts):
            name = format_beside(output, formats[1], encodings[1], references)
            if name == "plain" and join:  # its lines may start with the names of recordings
                recordings, _ = joined_sides(references, [], "recording")
                name = format_beside(output, formats[1], encodings[1], recordings)
            # Joined, the segments of two stm files need not agree.
            partners = NO_REFERENCES if join and name == "stm" else references
            output = read_output(output, partners, format=name, encoding=encodings[1])
        systems.append(output)
        in_order.append(name == "plain")
    if join or any(map(is_lone_recording, [references, *systems])):
        return _with_lines_joined([references, *systems], [format == "plain", *in_order])
    if format == "plain":
        if not in_order[0]:
            references = paired_in_order(references, systems[0])
        references = without_padding(references, min(map(len, systems)))
    # Only the user can know that the lines which a plain file lacks are its last.
    may_end_early = missing != "error" and formats == ("plain", "plain")
    for at, system in enumerate(systems):
        if in_order[at] and may_end_early:
            systems[at] = without_padding(system, len(references))
        elif in_order[at]:
            systems[at] = paired_in_order(system, references)
    return references, systems


def _with_lines_joined(
    sides: Sequence[Transcripts], are_plain: Sequence[bool]
) -> tuple[Transcripts, list[Transcripts]]:
    """Plain lines are one text, unless there is a line for each of another side's ids."""
    keyed = [side for side, is_plain in zip(sides, are_plain, strict=True) if not is_plain]

    def whole(lines: Transcripts) -> Transcripts:
        if keyed and len(without_padding(lines, len(keyed[0]))) == len(keyed[0]) > 1:
            return paired_in_order(lines, keyed[0])
        return as_one_recording(lines)

    references, *systems = (whole(s) if p else s for s, p in zip(sides, are_plain, strict=True))
    return references, systems


def _format_of_lines(
    references: Transcripts, output: Transcripts | StrPath, format: str, encoding: str
) -> str:
    """Of references that do not show by themselves whether they have ids."""
    if isinstance(output, Transcripts):
        keyed = keyed_like(references, output)
    elif name := recognised_format(output, format, encoding):
        partners = read_output(output, NO_REFERENCES, format=name, encoding=encoding)
        keyed = keyed_like(references, partners)
    else:
        keyed = both_keyed(references, read_plain(output, encoding))
    return "text" if keyed else "plain"


def _check_columns(references: Transcripts, output: Transcripts) -> None:
    """A table's references, in place or copied, must not pass for the output beside them."""
    if not (output.column and output.path and references.path):
        return
    same = references.column == output.column and os.path.realpath(output.path) == os.path.realpath(
        references.path
    )
    if same or (output.unread_columns and dict(output) == dict(references)):
        others = f", and not {list_some(output.unread_columns)}" if output.unread_columns else ""
        raise AsrlmError(
            f"the column {quote(output.column)} would be scored against itself{others}",
            path=output.path,
            remedy="Name the references' column `reference`, and the output's `prediction`.",
        )
