"""The one opener of hypotheses, for every command, function and recipe.

It first finds what kind a source is and which files it has, and only then reads. Cache keys and the
guard on outputs take that list of files.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from asrlm.core.errors import AsrlmError, choose
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options import Option
from asrlm.core.options.hypotheses import CommonOptions, ReadOptions, SourceOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats import audio, emissions, lattices, nbest
from asrlm.formats.emissions import EmissionSource
from asrlm.formats.hot_words import open_hot_words
from asrlm.formats.listing import Listing, files_in, files_under, list_text
from asrlm.formats.nbest.nemo import manifest_among
from asrlm.formats.sources import TranscriptSource, open_references, split_formats
from asrlm.formats.transcripts.mismatches import note_mismatches
from asrlm.search.sources.kinds import Kind, Lattices, Lists, Request
from asrlm.search.sources.texts import Texts, are_transcripts
from asrlm.search.space import SearchSpace

Records = Sequence[Mapping[str, Any]]  # as the lines of our n-best format
HypothesisSource = EmissionSource | TranscriptSource | Records | NBestLists | SearchSpace

_FOR_READING = set(vars(ReadOptions())) - set(vars(CommonOptions()))


@dataclass(frozen=True)
class Source:
    """Hypotheses, and perhaps their references, as a user names them."""

    hypotheses: HypothesisSource
    references: TranscriptSource | None = None
    options: SourceOptions = field(default_factory=SourceOptions)
    request: Request = field(default_factory=Request)

    def files(self) -> list[Path]:
        return list(dict.fromkeys(file for files in self.listing().values() for file in files))

    def listing(self) -> Listing:
        """Every file that `open` reads, or that the hypotheses given were read from."""
        listing = {
            path: files_under(path) if path.is_dir() else [path] for path in self.options.files()
        }
        listing |= list_text(self.references)
        if isinstance(self.hypotheses, SearchSpace):
            origin = _origins.get(self.hypotheses)
            return listing | (origin.listing() if origin else {})
        self._refuse_unfit()
        return listing | {path: self._kind.files(path) for path in self._kind.paths}

    def beside(self, other: "Source") -> "Source":
        """Without the options that only the other set takes, as when one is sound and one not."""
        theirs = {o.name: o.default for o in self._unfit() if other._kind.name in o.kinds}
        return replace(self, options=replace(self.options, **theirs)) if theirs else self

    def check(self) -> None:
        """Refuses all that can be known before the long work."""
        _ = self._early_references

    def check_weights(self, weights: Weights, models: Sequence[Scorer]) -> None:
        if not isinstance(self.hypotheses, SearchSpace):
            self._kind.check_weights(weights, models)

    def has_references(self) -> bool:
        """They are given, or lie among the recordings."""
        return self._early_references is not None or self.references is not None

    def open(self) -> tuple[SearchSpace, Transcripts | None]:
        """The references are known to pair with the hypotheses."""
        space, references = self.space(), self._early_references
        if references is None and self.references is not None:
            references = self._paired(self.references, space.first_pass(), space.options.missing)
        return space, references

    def space(self) -> SearchSpace:
        self.check()
        if not isinstance(space := self.hypotheses, SearchSpace):
            space = self._kind.space()
        elif changes := self._changes(space.options):
            space = space.with_options(replace(space.options, **changes))
        if space is not self.hypotheses:
            _origins[space] = replace(self, request=Request())  # which lets go of the network
        return space

    def batches(self) -> Iterable[SearchSpace]:
        """Lists come a bounded number at a time, and may raise `ScatteredError`."""
        self.check()
        return [self.space()] if isinstance(self.hypotheses, SearchSpace) else self._kind.batches()

    @cached_property
    def _options(self) -> SourceOptions:
        """With the hot words read, once for all batches and models."""
        if (given := self.options.hot_words) is None:
            return self.options
        return replace(self.options, hot_words=open_hot_words(given, self.options.encoding))

    @cached_property
    def _kind(self) -> Kind:
        given: Any = self.hypotheses
        if isinstance(given, SearchSpace) and given in _origins:
            return _origins[given]._kind
        # References that are a manifest give NeMo's ids.
        manifest = self.options.manifest or manifest_among(self.references, self.options.encoding)
        format = split_formats(self.options.format)[0]
        options = replace(self._options, format=format, manifest=manifest)
        items = given if isinstance(given, list | tuple) else [given]
        paths = [*map(Path, items)] if all(isinstance(i, str | os.PathLike) for i in items) else []
        hears = self.request.decodes or options.acoustic_model or options.labels is not None
        if options.hot_words and not hears and are_transcripts(given, paths, options):
            own, theirs = split_formats(self.options.format)
            formats = (own if "," in (self.options.format or "") else theirs), theirs
            return Texts(given, paths, options, self.request, self.references, formats)
        return _recognise(given, paths, options, self.request)(given, paths, options, self.request)

    @cached_property
    def _early_references(self) -> Transcripts | None:
        self._refuse_unfit()
        if isinstance(self.hypotheses, SearchSpace):
            return None
        kind = self._kind
        references, utterances = None, kind.utterances()
        if self.references is None:
            references = kind.own_references() if self.request.decodes else None
        elif utterances is not None:
            blanks = Corpus.of([""] * len(utterances))
            unspoken = Transcripts(utterances, blanks, next(iter(kind.paths), None))
            references = self._paired(self.references, unspoken, self.options.missing)
        kind.check()
        return references

    def _paired(self, source: TranscriptSource, heard: Transcripts, missing: str) -> Transcripts:
        format, encoding = split_formats(self.options.format)[1], self.options.encoding
        references = open_references(source, heard, missing, format=format, encoding=encoding)
        if not self.options.normalise:  # who normalises has seen to these
            note_mismatches(references, heard)
        return references

    def _unfit(self) -> list[Option]:
        return [o for o in self.options.given() if o.kinds and self._kind.name not in o.kinds]

    def _refuse_unfit(self) -> None:
        for option in self._unfit():
            if path := next(iter(self._kind.paths), None):
                self._kind.files(path)  # which refuses a source that is of no kind
            cause = f"{option.flag} is for {option.kinds[0]}, and these are {self._kind.name}"
            raise AsrlmError(cause, path=path, remedy="Leave it out.")

    def _changes(self, own: SourceOptions) -> dict[str, Any]:
        """For a space that is open already. The encoding and a format are for the other files."""
        format = split_formats(self.options.format)[0]
        options = replace(self._options, encoding=own.encoding, format=format)
        given = {each.name: getattr(options, each.name) for each in options.given()}
        changes = {name: value for name, value in given.items() if value != getattr(own, name)}
        for name in sorted(changes.keys() & _FOR_READING):
            cause = f"`{name}` says how to read hypotheses, and these are read already"
            raise AsrlmError(cause, remedy="Give it to `read_hypotheses`, or give the path here.")
        return changes


_origins: WeakKeyDictionary[SearchSpace, Source] = WeakKeyDictionary()


def holds_hypotheses(path: Path, options: ReadOptions) -> bool:
    """Whether these are lists or lattices in a known format."""
    return bool(lattices.find_lattice_files(path, options) or nbest.formats_of(path, options))


def _recognise(given: Any, paths: list[Path], options: ReadOptions, request: Request) -> type[Kind]:
    hears = request.decodes or options.acoustic_model is not None
    if options.format:
        choose(options.format, [*nbest.FORMATS, *lattices.READERS], "format of hypotheses")
    elif any(_are_emissions(path, options, hears) for path in paths) or (
        not paths and (hears or options.labels is not None) and emissions.holds_emissions(given)
    ):
        from asrlm.search.sources.networks import EmissionFiles

        return EmissionFiles
    elif request.decodes or (hears and paths and not _are_hypotheses(paths[0], options)):
        from asrlm.search.sources.sound import EncoderOutput, Sound

        return EncoderOutput if any(map(EncoderOutput.is_in, paths)) else Sound
    others = [path for path in paths if not lattices.find_lattice_files(path, options)]
    if others and len(paths) > 1:
        cause = "only lattices can be given as several files"
        raise AsrlmError(cause, path=others[0], remedy="Give lists as one file or folder.")
    is_open = paths and not others and not options.format and paths[0].is_dir()
    if is_open and (names := nbest.formats_of(paths[0], options)):
        remedy = f"Name the lattice files, or ask for the lists with --format {names[0]}."
        raise AsrlmError("the folder holds both lattices and lists", path=paths[0], remedy=remedy)
    return Lattices if paths and not others else Lists


def _are_emissions(path: Path, options: ReadOptions, hears: bool) -> bool:
    """A folder of lists, lattices or sound may have arrays lying in it. With sound, labels ask
    for the arrays."""
    if not (is_array := emissions.holds_emissions(path)) or not path.is_dir():
        return is_array
    if hears:
        return options.labels is not None or not _has_sound(path)
    return not holds_hypotheses(path, options)


def _are_hypotheses(path: Path, options: ReadOptions) -> bool:
    return not _has_sound(path) and holds_hypotheses(path, options)


def _has_sound(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in (*audio.SUFFIXES, ".scp")
    return (path / "wav.scp").is_file() or bool(files_in(path, audio.SUFFIXES, nested=True))
