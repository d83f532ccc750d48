"""JSGF grammars: a file and those that it imports, joined into one grammar.

A sentence may match any public rule of the first file. A weight anywhere makes the grammar
probabilistic, and then every choice without weights has equal chances.
"""

import codecs
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from asrlm.core.errors import AsrlmError, suggest
from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.formats.files import UTF8, read_head, read_text
from asrlm.formats.grammars.jsgf_syntax import VOID, Definition, JsgfFile, Token

SUFFIXES = (".gram", ".jsgf")

_DECLARED_ENCODING = re.compile(rb"#JSGF[ \t]+[^\s;]+[ \t]+([\w-]+)", re.IGNORECASE)
_ANY_PUBLIC = Symbol("public<0>")
_VOID = Symbol("VOID<0>")

Located = tuple[JsgfFile, Definition]


def read_jsgf(path: Path, *, encoding: str = UTF8) -> Grammar:
    linker = _Linker(path, encoding)
    main = linker.main
    public = [d for d in main.definitions.values() if d.is_public]
    if not public:
        remedy = "Put the word public before each rule that a whole sentence may match."
        raise AsrlmError("the grammar has no public rule", path=path, remedy=remedy)
    start = _ANY_PUBLIC if len(public) > 1 else Symbol(public[0].name)
    rules = [
        Rule((start,), (Symbol(d.name),), 1 / len(public), path, d.rules[0].line)
        for d in public
        if start == _ANY_PUBLIC
    ]
    helpers, has_weights = {_ANY_PUBLIC, _VOID}, False

    pending = [(main, definition) for definition in main.definitions.values()]
    seen = {(main, name) for name in main.definitions}
    for file, definition in pending:  # which grows by the imported rules that are used
        names = {
            s: linker.symbol(file, s.name) for s in (Symbol(definition.name), *definition.helpers)
        }
        helpers.update(names[helper] for helper in definition.helpers)
        has_weights |= definition.has_weights
        for token in definition.references:
            if token.name == VOID:
                names[Symbol(VOID)] = _VOID
                continue
            owner, target = linker.resolve(file, token)
            names[Symbol(token.name)] = linker.symbol(owner, target.name)
            if (owner, target.name) not in seen:
                seen.add((owner, target.name))
                pending.append((owner, target))
        for rule in definition.rules:
            right = tuple(names.get(symbol, symbol) for symbol in rule.right)
            rules.append(replace(rule, left=(names[rule.head],), right=right))
    if any(_VOID in rule.right for rule in rules):
        rules.append(Rule((_VOID,), (_VOID,)))  # it never ends, so it matches nothing
    if not has_weights:
        rules = [replace(rule, probability=1.0) for rule in rules]
    return Grammar(start, tuple(rules), has_weights, frozenset(helpers), path)


class _Linker:
    """Reads each file once, and finds the rule that a name in it means."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._encoding = encoding
        self._files: dict[Path, JsgfFile] = {}
        self._imported: dict[JsgfFile, list[Located]] = {}
        self._prefixes: dict[JsgfFile, str] = {}
        self.main = self._read(path)
        self._imports(self.main)

    def symbol(self, file: JsgfFile, name: str) -> Symbol:
        return Symbol(self._prefixes[file] + name)

    def resolve(self, file: JsgfFile, token: Token) -> Located:
        if token.name in file.definitions:
            return file, file.definitions[token.name]
        grammar, _, name = token.name.rpartition(".")
        if grammar and _is_called(file, grammar) and name in file.definitions:
            return file, file.definitions[name]
        found = {
            owner: definition
            for owner, definition in self._imports(file)
            if definition.name == name and (not grammar or _is_called(owner, grammar))
        }
        if len(found) > 1:
            choices = " or ".join(f"<{owner.name}.{name}>" for owner in found)
            raise file.error(f"{token.text} is imported twice", token, f"Write {choices}.")
        if found:
            return found.popitem()
        if grammar:  # a full name needs no import
            return self._public_rules(file, token)[0]
        known = [*file.definitions, *(definition.name for _, definition in self._imports(file))]
        remedy = f"{suggest(name, known, choices=False)} Define it, or import it.".lstrip()
        raise file.error(f"{token.text} is used, but has no rule", token, remedy)

    def _imports(self, file: JsgfFile) -> list[Located]:
        if file not in self._imported:
            found = [rule for token in file.imports for rule in self._public_rules(file, token)]
            self._imported[file] = found
        return self._imported[file]

    def _public_rules(self, file: JsgfFile, token: Token) -> list[Located]:
        """The rules that `<grammar.rule>` or `<grammar.*>` names."""
        grammar, _, name = token.name.rpartition(".")
        if not re.fullmatch(r"[\w$-]+(\.[\w$-]+)*", grammar):
            remedy = "Write <grammar.rule>, <package.grammar.rule> or <grammar.*>."
            raise file.error(f"{token.text} names no grammar", token, remedy)
        owner = self._read(_find(file, grammar, token))
        found = [d for d in owner.definitions.values() if d.is_public and name in ("*", d.name)]
        if not found:
            cause = f"{token.text} is not a public rule of {owner.path}"
            raise file.error(cause, token, "Check its name, and that it is marked public there.")
        return [(owner, definition) for definition in found]

    def _read(self, path: Path) -> JsgfFile:
        if (key := path.resolve()) not in self._files:
            encoding = _declared_encoding(path) if self._encoding == UTF8 else self._encoding
            text = unicodedata.normalize("NFC", read_text(path, encoding=encoding))
            file = JsgfFile(text, path)
            prefix = f"{file.name}." if self._files else ""
            if prefix in self._prefixes.values():
                cause = f"another imported file also calls itself {file.name}"
                raise AsrlmError(cause, path=path, remedy="Give each grammar a name of its own.")
            self._files[key], self._prefixes[file] = file, prefix
        return self._files[key]


def _is_called(file: JsgfFile, name: str) -> bool:
    return f".{file.name}".endswith(f".{name}")


def _find(importer: JsgfFile, grammar: str, token: Token) -> Path:
    """Grammar a.b is in a/b.gram, from the importer's folder or the root of its package."""
    folder, parts = importer.path.parent, grammar.split(".")
    root = folder.joinpath(*[".."] * importer.name.count("."))
    stems = [folder.joinpath(*parts), root.joinpath(*parts), folder / grammar, folder / parts[-1]]
    for stem in stems:
        for suffix in SUFFIXES:
            if (path := Path(f"{stem}{suffix}")).is_file():
                return path
    cause = f"no file holds the grammar of {token.text}"
    raise importer.error(cause, token, f"Put it in {stems[0]}{SUFFIXES[0]}.")


def _declared_encoding(path: Path) -> str:
    if not (header := _DECLARED_ENCODING.match(read_head(path))):
        return UTF8
    try:
        return codecs.lookup(header[1].decode()).name
    except LookupError:
        cause = f"the header names an unknown encoding, {header[1].decode()}"
        raise AsrlmError(cause, path=path, line=1, remedy="Write #JSGF V1.0 UTF-8;") from None
