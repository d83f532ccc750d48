"""The one opener of hypotheses, for every command, function and recipe.

It first finds what kind a source is and which files it has, and only then reads. Cache keys and the
guard on outputs take that list of files.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats import emissions, lattices, nbest
from asrlm.formats.listing import Listing, list_text
from asrlm.formats.nbest.batches import in_batches
from asrlm.formats.nbest.nemo import manifest_among
from asrlm.formats.options import ReadOptions
from asrlm.formats.sources import TranscriptSource, open_references, split_formats
from asrlm.search.lists.space import ListSpace
from asrlm.search.space import SearchSpace

Records = Sequence[Mapping[str, Any]]  # as the lines of our n-best format
HypothesisSource = StrPath | Sequence[StrPath] | Records | NBestLists | SearchSpace


class Kind(NamedTuple):
    name: str
    options: tuple[str, ...]  # those that it takes, of the options that not every kind does
    files: Callable[[Path, ReadOptions], list[Path]]
    read: Callable[[list[Path], ReadOptions], SearchSpace]


@dataclass(frozen=True)
class Source:
    """Hypotheses, and perhaps their references, as a user names them."""

    hypotheses: HypothesisSource
    references: TranscriptSource | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    missing: str = "error"

    def files(self) -> list[Path]:
        return [file for files in self.listing().values() for file in files]

    def listing(self) -> Listing:
        """Every file that `open` reads, or that the hypotheses given were read from."""
        named = [value for value in vars(self.options).values() if isinstance(value, Path)]
        listing = {path: [path] for path in named} | list_text(self.references)
        if paths := self._paths():
            kind, options = self._kind(paths), self._reading()
            return listing | {path: kind.files(path, options) for path in paths}
        origin = _origins.get(self.hypotheses) if isinstance(self.hypotheses, SearchSpace) else None
        return listing | (origin.listing() if origin else {})

    def open(self) -> tuple[SearchSpace, Transcripts | None]:
        """The references are known to pair with the hypotheses."""
        space = self.space()
        if self.references is None:
            return space, None
        format, encoding = split_formats(self.options.format)[1], self.options.encoding
        return space, open_references(
            self.references, space.first_pass(), self.missing, format=format, encoding=encoding
        )

    def space(self) -> SearchSpace:
        if paths := self._paths():
            space = self._kind(paths).read(paths, self._reading())
            _origins[space] = self
            return space
        if isinstance(given := self.hypotheses, SearchSpace):
            return given
        return ListSpace(given if isinstance(given, NBestLists) else _lists_of(given))

    def batches(self) -> Iterable[SearchSpace]:
        """Lists come a bounded number at a time, and may raise `ScatteredError`."""
        paths, options = self._paths(), self._reading()
        if not paths or self._kind(paths) is not LISTS:
            return [self.space()]
        return _list_spaces(in_batches(nbest.stream_nbest(paths[0], options), paths[0]), options)

    def _paths(self) -> list[Path]:
        given: Any = self.hypotheses
        items = given if isinstance(given, list | tuple) else [given]
        return (
            list(map(Path, items)) if all(isinstance(i, str | os.PathLike) for i in items) else []
        )

    def _reading(self) -> ReadOptions:
        """The options for the hypotheses alone. References that are a manifest give NeMo's ids."""
        options = self.options
        manifest = options.manifest or manifest_among(self.references, options.encoding)
        return replace(options, format=split_formats(options.format)[0], manifest=manifest)

    def _kind(self, paths: list[Path]) -> Kind:
        kind = _recognise(paths, options := self._reading())
        for other in KINDS:
            for name in other.options:
                if name not in kind.options and getattr(options, name) is not None:
                    kind.files(paths[0], options)  # which refuses a source that is of no kind
                    cause = f"--{name.replace('_', '-')} is for {other.name}, and these are"
                    raise AsrlmError(f"{cause} {kind.name}", path=paths[0], remedy="Leave it out.")
        return kind


_origins: WeakKeyDictionary[SearchSpace, Source] = WeakKeyDictionary()


def holds_hypotheses(path: Path, options: ReadOptions) -> bool:
    """Whether these are lists or lattices in a known format."""
    return bool(lattices.find_lattice_files(path, options) or nbest.formats_of(path, options))


def _recognise(paths: list[Path], options: ReadOptions) -> Kind:
    if options.format:
        choose(options.format, [*nbest.FORMATS, *lattices.READERS], "format of hypotheses")
    elif any(_are_emissions(path, options) for path in paths):
        return EMISSIONS
    others = [path for path in paths if not lattices.find_lattice_files(path, options)]
    if others and len(paths) > 1:
        cause = "only lattices can be given as several files"
        raise AsrlmError(cause, path=others[0], remedy="Give lists as one file or folder.")
    is_open = not others and not options.format and paths[0].is_dir()
    if is_open and (names := nbest.formats_of(paths[0], options)):
        remedy = f"Name the lattice files, or ask for the lists with --format {names[0]}."
        raise AsrlmError("the folder holds both lattices and lists", path=paths[0], remedy=remedy)
    return LISTS if others else LATTICES


def _are_emissions(path: Path, options: ReadOptions) -> bool:
    """A folder of lists or lattices may have some array lying in it."""
    is_array = emissions.holds_emissions(path)
    return is_array and not (path.is_dir() and holds_hypotheses(path, options))


def _lists_of(records: Any) -> NBestLists:
    try:
        return NBestLists.of(
            Hypothesis(str(r["utterance"]), r["text"], r["scores"]) for r in records
        )
    except (AttributeError, KeyError, TypeError):
        record = {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0}}
        remedy = f"Give a list of dicts like {record}."
        raise AsrlmError("these are not hypotheses", remedy=remedy) from None


def _read_lists(paths: list[Path], options: ReadOptions) -> SearchSpace:
    return next(_list_spaces([nbest.read_nbest(paths[0], options)], options))


def _list_spaces(batches: Iterable[NBestLists], options: ReadOptions) -> Iterator[ListSpace]:
    if options.old_lm:
        from asrlm.search.lattices.old_lm import OldLm

        batches = map(OldLm(options.old_lm, options.encoding).subtracted_from_lists, batches)
    return map(ListSpace, batches)


def _read_lattices(paths: list[Path], options: ReadOptions) -> SearchSpace:
    from asrlm.search.lattices.collection import LatticeSet
    from asrlm.search.lattices.space import LatticeSpace

    name = paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1:,} more"
    files = [file for path in paths for file in lattices.find_lattice_files(path, options)]
    return LatticeSpace(LatticeSet.read(name, files, options), options)


def _read_emissions(paths: list[Path], options: ReadOptions) -> SearchSpace:
    from asrlm.search.ctc.space import EmissionSpace

    labels, blank, encoding = options.labels, options.blank, options.encoding
    return EmissionSpace(emissions.open_emissions(paths, labels, blank=blank, encoding=encoding))


LATTICES = Kind(
    "lattices",
    ("words", "old_lm", "first_pass", "beam", "nbest"),
    lattices.find_lattice_files,
    _read_lattices,
)
LISTS = Kind("n-best lists", ("words", "old_lm"), nbest.files_of, _read_lists)
EMISSIONS = Kind(
    "emissions",
    ("labels", "blank"),
    lambda path, options: emissions.files_of(path, options.labels),
    _read_emissions,
)
KINDS = (LATTICES, LISTS, EMISSIONS)
