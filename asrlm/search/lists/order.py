"""Do a list's scores point up, and does its best hypothesis come first?"""

import numpy as np

from asrlm.core.compute.arrays import Floats, owners
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.lists.scored import hypothesis_errors

STANDARD_ERRORS = 3
STRONG_TREND = 0.4  # as when 70% of the pairs rise and 30% fall
REMEDY = (
    "If the scores are costs, negate them; in a CSV file, naming the column `cost` does that. "
    "Put each list's best hypothesis first."
)


def order_fault(
    lists: NBestLists, references: Transcripts | None, scoring: ScoringSettings
) -> str | None:
    """What shows that the lists are upside down, if anything does beyond chance."""
    if _scores_rise_with_rank(lists):
        return (
            "the scores rise with the rank, so either the lists are sorted worst first or the "
            "scores are costs"
        )
    return None if references is None else _lowest_are_best(lists, references, scoring)


def _scores_rise_with_rank(lists: NBestLists) -> bool:
    """Sets the first of each list against the last, the second against the last but one, and so on.

    A recogniser also ranks by other columns and by length, at weights that are unknown. So only
    the part of the acoustic difference that those do not explain is counted.
    """
    upper = np.arange(len(lists.texts))
    lower = (lists.offsets[:-1] + lists.offsets[1:] - 1)[owners(lists.offsets)] - upper
    others = [scores for name, scores in lists.columns.items() if name != ACOUSTIC]
    terms = np.array([lists.columns[ACOUSTIC], *others, lists.texts.lengths])
    is_finite = np.abs(terms).max(axis=0) < 1e100
    paired = (upper < lower) & is_finite[upper] & is_finite[lower]
    rises = terms[:, lower[paired]] - terms[:, upper[paired]]
    rises = rises[:, rises[0] != 0]
    if not rises.size:
        return False
    # Each term, and then each pair, is brought to one size, so that no outlier decides.
    rises /= np.array([np.median(np.abs(row[row != 0])) if row.any() else 1 for row in rises])[
        :, None
    ]
    rises /= np.linalg.norm(rises, axis=0)
    own = rises[0] - np.linalg.lstsq(rises[1:].T, rises[0])[0] @ rises[1:]
    return _sureness(own.round(9)) > max(STANDARD_ERRORS, STRONG_TREND * np.sqrt(len(own)))


def _lowest_are_best(
    lists: NBestLists, references: Transcripts, scoring: ScoringSettings
) -> str | None:
    """Catches costs that were sorted as if they were scores. The runners-up must agree, since a
    reference may have been added to each list at a low score."""
    if len(lists.columns) > 1:  # then the acoustic score alone need not rank well
        return None
    ascending = np.lexsort((lists.columns[ACOUSTIC], owners(lists.offsets)))
    errors = hypothesis_errors(lists, references, scoring)[ascending]
    long = np.diff(lists.offsets) >= 4
    lowest, highest = lists.offsets[:-1][long], lists.offsets[1:][long] - 1
    excesses = (errors[highest - place] - errors[lowest + place] for place in (0, 1))
    if all(_sureness(excess.astype(float)) > STANDARD_ERRORS for excess in excesses):
        return (
            f"the highest-scored hypotheses have {errors[highest].sum():,} errors and the "
            f"lowest-scored only {errors[lowest].sum():,}, so the scores look like costs"
        )
    return None


def _sureness(differences: Floats) -> float:
    """Their sum, in standard errors."""
    return float(differences.sum() / (np.linalg.norm(differences) or 1))
