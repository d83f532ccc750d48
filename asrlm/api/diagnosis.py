"""Why did the language model make the WER worse?"""

from asrlm.api.rescoring import Models, as_models, open_models
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.weights import Weights
from asrlm.diagnosis import Diagnosis, diagnose
from asrlm.diagnosis.evidence import Evidence, NamedModel
from asrlm.formats.files import UTF8
from asrlm.formats.options import ReadOptions
from asrlm.formats.sources import TextSource, TranscriptSource, text_blocks
from asrlm.formats.weights import read_weights
from asrlm.models.names import in_order_of, model_names
from asrlm.search.first_pass import baseline, completed
from asrlm.search.sources import HypothesisSource, Source
from asrlm.search.space import FIRST_PASS


def explain(
    hypotheses: HypothesisSource,
    *,
    lm: Models = (),
    ref: TranscriptSource | None = None,
    weights: Weights | StrPath | None = None,
    train: TextSource | None = None,
    keyed: bool | None = None,
    missing: str = "error",
    encoding: str = UTF8,
) -> Diagnosis:
    """Look for the usual causes of a bad result. Each further argument allows further checks."""
    if train is not None and ref is None:
        raise AsrlmError("the training text is searched for references", remedy="Give --ref too.")
    if weights is not None:
        weights = weights if isinstance(weights, Weights) else read_weights(weights)
        weights.check_models(len(as_models(lm)))
    space, references = Source(hypotheses, ref, ReadOptions(encoding=encoding), missing).open()
    name, first_pass = FIRST_PASS, space.first_pass()
    if references is not None:
        name, first_pass = baseline(space, references)
    models = in_order_of(weights, open_models(lm, encoding))
    named = zip(model_names(models), models, strict=True)
    evidence = Evidence(
        space=space,
        first_pass=first_pass,
        first_pass_name=name,
        models=[NamedModel(*pair, first_pass.texts) for pair in named],
        references=references,
        weights=weights and completed(space, weights),
        training_text=None if train is None else text_blocks(train, keyed=keyed, encoding=encoding),
    )
    return diagnose(evidence)
