"""Why did the language model make the WER worse?"""

from asrlm.api.arguments import (
    Models,
    as_models,
    as_weights,
    models_for,
)
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TextOptions
from asrlm.core.weights import Weights
from asrlm.diagnosis import Diagnosis, diagnose
from asrlm.diagnosis.evidence import Evidence, NamedModel
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TextSource, TranscriptSource, text_blocks
from asrlm.models.names import model_names
from asrlm.search.features.reading import Reading
from asrlm.search.first_pass import baseline, completed
from asrlm.search.sources import HypothesisSource, Source
from asrlm.search.sources.kinds import Request
from asrlm.search.space import FIRST_PASS


@with_plugins
@with_keywords
def explain(
    hypotheses: HypothesisSource,
    *,
    lm: Models = (),
    ref: TranscriptSource | None = None,
    weights: Weights | StrPath | None = None,
    train: TextSource | None = None,
    text: TextOptions,
    deciding: Deciding,
    options: SourceOptions,
) -> Diagnosis:
    """Look for the usual causes of a bad result. Each further argument allows further checks."""
    if train is not None and ref is None:
        raise AsrlmError("the training text is searched for references", remedy="Give --ref too.")
    if (given := as_weights(weights)) is not None:
        given.check_models(len(as_models(lm)))
    source = Source(hypotheses, ref, options, Request(deciding=deciding))
    models = models_for(source, lm, given)
    space, references = source.open()
    space.check_deciding(deciding)
    name, first_pass = FIRST_PASS, space.first_pass()
    if references is not None:
        name, first_pass = baseline(space, references)
    named = zip(model_names(models), models, strict=True)
    evidence = Evidence(
        space=space,
        first_pass=first_pass,
        first_pass_name=name,
        models=[
            NamedModel(label, model, Reading.of(model, space.options).texts(first_pass.texts))
            for label, model in named
        ],
        references=references,
        deciding=deciding,
        weights=given and completed(space, given),
        training_text=None if train is None else text_blocks(train, **vars(text)),
    )
    return diagnose(evidence)
