"""One transcript from those of several recognisers."""

from collections.abc import Sequence

from asrlm.api.arguments import (
    Models,
    as_models,
    given_weights,
    open_models,
)
from asrlm.api.rescoring import Rescoring, rescored, tuned_on_dev
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import CommonOptions, Deciding, SourceOptions, SystemOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.transcripts.systems import read_references, read_systems
from asrlm.models.names import in_order_of
from asrlm.search.combination.space import CombinationSpace
from asrlm.search.sources import Source


@with_plugins
@with_keywords
def combine(
    systems: Sequence[TranscriptSource],
    *,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    dev: Sequence[TranscriptSource] = (),
    dev_ref: TranscriptSource | None = None,
    ref: TranscriptSource | None = None,
    times: bool = False,
    reading: SystemOptions,
    options: CommonOptions,
) -> Rescoring:
    """Align the systems' transcripts, and choose each word by their votes and the models.

    The votes are equal, or given, or tuned on `dev`, which has the same systems in the same order.
    """
    _check_systems(systems, dev, dev_ref)
    chosen = given_weights(weights, len(as_models(lm)), bool(dev), dev_ref is not None)
    test = _read(systems, ref, reading, options)
    tuning = _read(dev, dev_ref, reading, options) if dev else None
    models = in_order_of(None if dev else chosen, open_models(lm, options.encoding))
    if tuning is not None:
        chosen = tuned_on_dev(_aligned(*tuning, options), models)
    space, references = _aligned(*test, options).open()
    rescorer = space.deciding_with(models, Deciding())
    return rescored(space, references, rescorer, chosen, Deciding(), times=times)


def _check_systems(systems: object, dev: object, dev_ref: object) -> None:
    if not (isinstance(systems, list | tuple) and systems and isinstance(dev, list | tuple)):
        remedy = "Give a list with a file, a folder or a mapping for each system."
        raise AsrlmError("these are not several systems' transcripts", remedy=remedy)
    if dev and len(dev) != len(systems):
        cause = f"{len(systems)} system(s), but {len(dev)} dev set(s)"
        raise AsrlmError(cause, remedy="Give one --dev for each system, in the same order.")
    if dev and dev_ref is None:
        raise AsrlmError("the dev set has no references", remedy="Give them with --dev-ref.")


def _read(
    sources: Sequence[TranscriptSource],
    ref: TranscriptSource | None,
    reading: SystemOptions,
    options: CommonOptions,
) -> tuple[list[Transcripts], Transcripts | None]:
    systems = read_systems(sources, reading, options)
    return systems, None if ref is None else read_references(ref, systems[0], reading, options)


def _aligned(
    systems: Sequence[Transcripts], references: Transcripts | None, common: CommonOptions
) -> Source:
    options = SourceOptions(**vars(common))
    return Source(CombinationSpace(systems, options), references, options)
