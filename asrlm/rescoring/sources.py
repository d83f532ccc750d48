"""Opens any source of hypotheses as a search space."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.core.nbest import NBestLists
from asrlm.formats import lattices, nbest
from asrlm.formats.nbest.batches import in_batches
from asrlm.formats.options import ReadOptions
from asrlm.rescoring.lists import ListSpace
from asrlm.rescoring.search_space import SearchSpace

HypothesisSource = StrPath | Sequence[StrPath] | NBestLists | SearchSpace

LATTICE_OPTIONS = ("words", "first_pass", "beam", "nbest")


def open_search_space(source: HypothesisSource, options: ReadOptions) -> SearchSpace:
    if isinstance(source, SearchSpace):
        return source
    if isinstance(source, NBestLists):
        return ListSpace(source)
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if space := _open_lattices(paths, options):
        return space
    return next(_list_spaces([nbest.read_nbest(paths[0], options)], options))


def open_in_batches(paths: Sequence[StrPath], options: ReadOptions) -> Iterable[SearchSpace]:
    """Lists come a bounded number at a time, and may raise `ScatteredError`."""
    if space := _open_lattices(paths, options):
        return [space]
    return _list_spaces(in_batches(nbest.stream_nbest(paths[0], options), paths[0]), options)


def _list_spaces(batches: Iterable[NBestLists], options: ReadOptions) -> Iterator[ListSpace]:
    if options.old_lm:
        from asrlm.rescoring.lattices.old_lm import OldLm

        batches = map(OldLm(options.old_lm, options.encoding).subtracted_from_lists, batches)
    return map(ListSpace, batches)


def _open_lattices(paths: Sequence[StrPath], options: ReadOptions) -> SearchSpace | None:
    """None if this is one source of n-best lists, with no option that only lattices take."""
    if options.format:
        choose(options.format, [*nbest.FORMATS, *lattices.READERS], "format of hypotheses")
    found = [lattices.find_lattice_files(Path(path), options) for path in paths]
    if len(paths) == 1 and found[0] and Path(paths[0]).is_dir() and not options.format:
        _refuse_both_kinds(Path(paths[0]), options)
    if found and all(found):
        from asrlm.rescoring.lattices.collection import LatticeSet
        from asrlm.rescoring.lattices.space import LatticeSpace

        name = paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1:,} more"
        files = [file for some in found for file in some]
        return LatticeSpace(LatticeSet.read(name, files, options), options)
    if len(paths) != 1:
        raise AsrlmError(
            "only lattices can be given as several files",
            path=paths[found.index([])] if paths else None,
            remedy="Give lists as one file or folder.",
        )
    given = any(getattr(options, name) is not None for name in LATTICE_OPTIONS)
    if given and holds_hypotheses(Path(paths[0]), options):
        refuse_lattice_options(options, paths[0], "n-best lists")
    return None


def refuse_lattice_options(options: ReadOptions, path: StrPath, kind: str) -> None:
    for name in LATTICE_OPTIONS:
        if getattr(options, name) is not None:
            cause = f"--{name.replace('_', '-')} is for lattices, and these are {kind}"
            raise AsrlmError(cause, path=path, remedy="Leave it out.")


def holds_hypotheses(path: Path, options: ReadOptions) -> bool:
    """Whether `open_search_space` would know the format."""
    return bool(lattices.find_lattice_files(path, options) or nbest.formats_of(path, options))


def _refuse_both_kinds(folder: Path, options: ReadOptions) -> None:
    if names := nbest.formats_of(folder, options):
        remedy = f"Name the lattice files, or ask for the lists with --format {names[0]}."
        raise AsrlmError("the folder holds both lattices and lists", path=folder, remedy=remedy)
