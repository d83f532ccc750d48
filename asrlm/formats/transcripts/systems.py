"""Several systems' output for one set, read so that each has a text for every recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import CommonOptions, SystemOptions
from asrlm.core.sentences.transcripts import PLAIN_HINT, Transcripts, check_pairing
from asrlm.formats.listing import is_path
from asrlm.formats.sources import TranscriptSource, open_transcripts
from asrlm.formats.transcripts import read_output, recognised_format
from asrlm.formats.transcripts.sides import NO_REFERENCES, for_each_side, read_sides


def read_systems(
    sources: Sequence[TranscriptSource], reading: SystemOptions, options: CommonOptions
) -> list[Transcripts]:
    """They pair as the sides of `wer` do. Which takes the references' part is not left to order."""
    format, encoding = for_each_side(reading.format or "")[0], options.encoding

    def opened(source: TranscriptSource) -> TranscriptSource:
        """Unless only the others can tell whether its lines have ids."""
        if not is_path(source):
            return open_transcripts(source)
        if (name := recognised_format(source, format, encoding)) in (None, "plain"):
            return source
        output = read_output(source, NO_REFERENCES, format=name, encoding=encoding)
        return replace(output, column=None)

    if len({len(source) for source in sources if isinstance(source, list | tuple)}) > 1:
        remedy = 'Give "" for no words, or give mappings from id to sentence.'
        raise AsrlmError("lists pair in order, but differ in length", remedy=remedy)
    given = list(map(opened, sources))
    order = sorted(range(len(given)), key=lambda n: (is_path(given[n]), str(_path(given[n]))))
    lead, *rest = (given[number] for number in order)
    first, others = read_sides(lead, rest or [lead], "error", format, encoding, reading.join)
    systems = [[first, *others][order.index(number)] for number in range(len(given))]
    _check_shared(systems)

    fullest_first = sorted(systems, key=lambda system: (-len(system), list(system)))
    ids = list(dict.fromkeys(utterance for system in fullest_first for utterance in system))
    return [
        Transcripts(ids, s.select(ids), s.path, timed=s.timed, whole_recordings=s.whole_recordings)
        for s in systems
    ]


def read_references(
    source: TranscriptSource, system: Transcripts, reading: SystemOptions, options: CommonOptions
) -> Transcripts:
    format = for_each_side(reading.format or "")[1]
    references, [paired] = read_sides(
        source, [system], options.missing, format, options.encoding, reading.join
    )
    check_pairing(references, paired, options.missing)
    if len(references) > 1:
        return references
    alternations = dict(zip(system, references.alternations.values(), strict=False))
    return replace(references, utterances=system.utterances, alternations=alternations)


def _path(source: TranscriptSource) -> object:
    return source.path if isinstance(source, Transcripts) else source


def _check_shared(systems: Sequence[Transcripts]) -> None:
    counts = Counter(utterance for system in systems for utterance in system)
    for number, system in enumerate(systems, 1):
        if len(systems) > 1 and all(counts[utterance] == 1 for utterance in system):
            others = list_some([utterance for utterance in counts if utterance not in system])
            raise AsrlmError(
                f"system {number} shares no recording with the others: it has "
                f"{list_some(system) or 'none'}, and they have {others or 'none'}",
                path=system.path,
                remedy="Check that all come from the same set and spell ids alike. If they are cut "
                f"differently, add --join recording. {PLAIN_HINT}",
            )
    for number, system in enumerate(systems, 1):
        if absent := [utterance for utterance in counts if utterance not in system]:
            name = system.path or f"system {number}"
            note(f"{name} lacks {list_some(absent)}, and votes for no words there")
