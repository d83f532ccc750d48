"""From sound or emissions to words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from asrlm.api.arguments import (
    Models,
    as_models,
    given_weights,
    models_for,
)
from asrlm.api.rescoring import Recognition, best_of, tuned_on_dev
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import BeamSearch, Deciding, NetworkOptions, SourceOptions
from asrlm.core.weights import Weights
from asrlm.formats.emissions import EmissionSource, labels_beside
from asrlm.formats.files import check_output
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TranscriptSource
from asrlm.search.sources import Source
from asrlm.search.sources.kinds import Request
from asrlm.search.space import SHORT_LIST


@dataclass(frozen=True, kw_only=True)
class Decoding(Recognition):
    lists: NBestLists  # best first, with the acoustic score and each model's apart
    failures: Mapping[str, str]  # what could not be read, and why; its words count as deleted

    def record(self) -> dict[str, Any]:
        return {**super().record(), "failures": self.failures}


@with_plugins
@with_keywords
def decode(
    source: EmissionSource,
    *,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    dev: EmissionSource | None = None,
    dev_ref: TranscriptSource | None = None,
    ref: TranscriptSource | None = None,
    times: bool = False,
    save_emissions: StrPath | None = None,
    search: BeamSearch,
    deciding: Deciding,
    options: NetworkOptions,
) -> Decoding:
    """Decode sound files, or emissions in files or arrays. With no model, `beam=1` is greedy.

    The weights are given, or tuned on `dev`.
    """
    chosen = given_weights(weights, len(as_models(lm)), dev is not None, dev_ref is not None)
    keep = None if save_emissions is None else Path(save_emissions)
    failures: dict[str, AsrlmError] = {}
    request = Request(deciding=deciding, search=search)
    test, tuning = sources_to_decode(source, ref, dev, dev_ref, options, request)
    asked = replace(test.request, times=times, save_emissions=keep, failures=failures)
    test = replace(test, request=asked)
    _check_archive(keep, tuning)
    if tuning is not None and not tuning.has_references():
        raise AsrlmError("the dev set has no references", remedy="Give them with --dev-ref.")

    models = models_for(test, lm, None if tuning else chosen)
    if tuning is not None:
        chosen = tuned_on_dev(tuning, models, calibrate=times)
    space, heard = test.open()
    rescorer, nbest = space.deciding_with(models, deciding), search.nbest or 1
    count = max(nbest, SHORT_LIST if deciding.mbr else 1)
    candidates = rescorer.candidates(chosen, count)
    choices = candidates.choose(chosen, mbr=deciding.mbr)
    return Decoding(
        best=best_of(choices),
        transcripts=choices.transcripts,
        lists=candidates.best_first(chosen, nbest),
        words=rescorer.words(choices.transcripts, chosen, count) if times else None,
        weights=chosen,
        evaluation=None
        if heard is None
        else space.scoring.signed_errors(heard, choices.transcripts, options.missing),
        failures={utterance: str(error) for utterance, error in failures.items()},
    )


def sources_to_decode(
    source: EmissionSource,
    ref: TranscriptSource | None,
    dev: EmissionSource | None,
    dev_ref: TranscriptSource | None,
    options: NetworkOptions,
    request: Request,
) -> tuple[Source, Source | None]:
    """The test set, and the dev set if there is one."""
    test = Source(source, ref, SourceOptions(**vars(options)), replace(request, decodes=True))
    if dev is None:
        return test, None
    tuning = replace(test, hypotheses=dev, references=dev_ref)
    return test.beside(tuning), tuning.beside(test)


def _check_archive(keep: Path | None, dev: Source | None) -> None:
    if keep and keep.suffix.lower() == ".npy":
        raise AsrlmError("one array has no ids", path=keep, remedy="Name a folder or an .npz.")
    if keep and keep.suffix.lower() == ".npz":
        for path in (keep, labels_beside(keep)):
            check_output(path, inputs=dev.files() if dev else [], suffixes=[".npz", ".json"])
