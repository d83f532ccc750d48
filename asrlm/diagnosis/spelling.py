"""Do the hypotheses, the model and the references spell their words alike?"""

from collections.abc import Iterator

from asrlm.core.errors import list_some
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.sentences.conventions import WordShares, differences
from asrlm.core.sentences.vocabulary import UNKNOWN_ID, Vocabulary
from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.search.features.reading import Reading
from asrlm.text.case import fold

HIGH_OOV_RATE = 0.05
CASE_SHARE = 0.01


def check_vocabulary(evidence: Evidence) -> Iterator[Finding | Fact]:
    for named in evidence.models:
        reading = Reading.of(named.model, evidence.space.options)
        if reading.vocabulary:
            hypotheses = WordShares.of("the hypotheses", named.first_pass)
            said = reading.texts((evidence.references or evidence.first_pass).texts)
            references = WordShares.of("the references", said)
            yield from _unknown_words(hypotheses, references, reading.vocabulary, named.name)


def _unknown_words(
    side: WordShares, said: WordShares, vocabulary: Vocabulary, model: str
) -> Iterator[Finding | Fact]:
    def is_unknown(word: str) -> bool:
        return vocabulary.word_id(word) == UNKNOWN_ID

    rate, commonest = side.having(is_unknown)
    text = f"{rate:.2%} of the first pass's words are unknown to {model}"
    text += f", most often {list_some(commonest, 10)}" if commonest else ""
    yield Fact("oov", {"model": model, "rate": rate, "commonest": commonest}, text)

    folded = set(map(fold, vocabulary))
    by_case, examples = side.having(lambda word: is_unknown(word) and fold(word) in folded)
    if by_case > CASE_SHARE:
        yield Finding(
            "case",
            f"Letter case differs: {model} tells upper from lower case, and knows {by_case:.1%} of "
            f"the first pass's words only in another case, such as {list_some(examples[:3])}.",
            "Train the model on text in one case (`asrlm prepare`); such a model reads any case.",
            min(0.55 + 4 * by_case, 0.95),
        )
    # Unknown words that nobody said are the recogniser's errors, which the model rightly punishes.
    if min(rate, said.having(is_unknown)[0]) > HIGH_OOV_RATE:
        yield Finding(
            "oov",
            f"Many words are out of vocabulary: {text}. The model cannot tell them apart.",
            "Mend any difference in spelling first. Then train on more text of this kind, keep a "
            "larger vocabulary, and let `asrlm tune` set the OOV penalty.",
            min(0.3 + rate, 0.55),  # below the mismatches, of which it is often a symptom
        )


def check_conventions(evidence: Evidence) -> Iterator[Finding]:
    """Errors are counted after normalising, and a model reads in its own spelling."""
    pairs, units = [], evidence.space.scoring.units
    if evidence.references:
        said = WordShares.of("the references", units(evidence.references.texts))
        pairs.append((units(evidence.first_pass.texts), said))
    for named in evidence.models:
        if named.predictions and isinstance(named.model, LanguageModel):
            name, words = f"what {named.name} expects", named.model.vocabulary
            pairs.append((named.first_pass, WordShares(name, words, named.predictions.mean)))
    for texts, other in pairs:
        for trait, share, text in differences(WordShares.of("the hypotheses", texts), other):
            severity = min(0.55 + 4 * share, 0.95)
            yield Finding(trait.check, f"Spelling differs: {text}.", trait.remedy, severity)
