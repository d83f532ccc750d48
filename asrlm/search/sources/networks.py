"""A CTC network's emissions as a source."""

from functools import cached_property, partial
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.options.hypotheses import EMISSIONS, check_size
from asrlm.formats.emissions import files_of, open_emissions
from asrlm.recognisers.recognition import set_aside
from asrlm.search.ctc.decoder import DEFAULT_BEAM
from asrlm.search.ctc.space import EmissionSpace
from asrlm.search.sources.kinds import Kind
from asrlm.search.space import SearchSpace


class EmissionFiles(Kind):
    name = EMISSIONS

    def files(self, path: Path) -> list[Path]:
        return files_of(self.paths, self.options.labels) if path == self.paths[0] else []

    def utterances(self) -> list[str] | None:
        return list(self._emissions) if self.request.decodes else None

    def check(self) -> None:
        if self.request.save_emissions:
            raise AsrlmError("the input is emissions already", remedy="Drop --save-emissions.")

    def space(self) -> SearchSpace:
        emissions, failures = self._emissions, self.request.failures
        if failures is not None:
            for utterance in emissions:
                try:
                    emissions[utterance]
                except AsrlmError as error:
                    set_aside(utterance, error, failures)
            readers = {u: partial(emissions.__getitem__, u) for u in emissions if u not in failures}
            emissions = Emissions(readers, emissions.labels, emissions.path)
        return emission_space(emissions, self)

    @cached_property
    def _emissions(self) -> Emissions:
        options = self.options
        return open_emissions(
            self.paths or self.given,
            options.labels,
            blank=options.blank,
            frame_shift=options.frame_shift,
            encoding=options.encoding,
        )


def emission_space(emissions: Emissions, kind: Kind) -> SearchSpace:
    if kind.request.times:
        emissions.labels.seconds_per_frame()  # to refuse before the search
    return EmissionSpace(emissions, kind.options, beam_of(kind, DEFAULT_BEAM))


def beam_of(kind: Kind, default: int) -> int:
    """It is at least as wide as the lists that are asked for."""
    search, beam = kind.request.search, kind.options.beam or default
    if not float(beam).is_integer():
        raise AsrlmError(f"beam is {beam}", remedy="For a network it is a count, such as 8.")
    check_size("beam", int(beam))
    return max(search.beam or int(beam), search.nbest or 1)
