"""Tokenisers: Hugging Face's `tokenizer.json`, and SentencePiece's models, which NeMo uses."""

import re
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.formats.files import open_bytes
from asrlm.formats.models.pretrained import HUB_PREFIX, is_hub_name
from asrlm.text.pieces import WORD_START, Tokenizer

EXTRA = "subwords"
FILE_NAMES = ("tokenizer.json", "tokenizer.model")
SPECIAL = re.compile(r" ?(?:<.+>|\[.+\])|.*\ufffd.*", re.DOTALL)  # or a part of a character
REMEDY = "Give hf:NAME, a tokenizer.json, a SentencePiece model, or a folder that holds one."


def read_tokenizer(source: StrPath) -> Tokenizer:
    with open_bytes(_from_hub(str(source)) if is_hub_name(source) else file_of(source)) as stream:
        return parse_tokenizer(stream.read(), source)


def file_of(source: StrPath) -> Path:
    """In a folder, the first that is there."""
    if not Path(source).is_dir():
        return Path(source)
    for file in filter(Path.is_file, (Path(source, name) for name in FILE_NAMES)):
        return file
    raise AsrlmError("the folder has no tokeniser", path=source, remedy=REMEDY)


def parse_tokenizer(data: bytes, path: StrPath | None = None) -> Tokenizer:
    parse = _of_json if data.lstrip()[:1] == b"{" else _of_sentencepiece
    try:
        tokenizer = parse(data)
        tokenizer.encode(["a"])
    except AsrlmError:
        raise
    except Exception as error:  # which is all that these libraries raise
        raise AsrlmError("this is no tokeniser", path=path, remedy=REMEDY) from error
    return tokenizer._replace(
        pieces=[re.sub(r"\s", WORD_START, piece) for piece in tokenizer.pieces],
        texts=["" if SPECIAL.fullmatch(text) else text for text in tokenizer.texts],
    )


def _from_hub(name: str) -> str:
    hub = import_extra("huggingface_hub", extra=EXTRA)
    try:
        return str(hub.hf_hub_download(name.removeprefix(HUB_PREFIX), FILE_NAMES[0]))
    except Exception as error:  # the hub's own, and those of the connection
        remedy = f"Check the name and the connection. {REMEDY}"
        raise AsrlmError(f"cannot get its {FILE_NAMES[0]}", path=name, remedy=remedy) from error


def _of_json(data: bytes) -> Tokenizer:
    library = import_extra("tokenizers", extra=EXTRA)
    tokenizer = library.Tokenizer.from_buffer(data)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    by_id = {number: piece for piece, number in tokenizer.get_vocab().items()}
    pieces = [by_id.get(number, f"<{number}>") for number in range(max(by_id) + 1)]
    if prefix := getattr(tokenizer.model, "continuing_subword_prefix", None):
        texts = [
            piece[len(prefix) :] if piece.startswith(prefix) else f" {piece}" for piece in pieces
        ]
    elif b'"ByteLevel"' in data:
        texts = [library.decoders.ByteLevel().decode([piece]) for piece in pieces]
    else:
        texts = [piece.replace(WORD_START, " ") for piece in pieces]

    def encode(words: list[str]) -> list[list[int]]:
        return [tokenizer.encode(word, add_special_tokens=False).ids for word in words]

    return Tokenizer(data, pieces, texts, encode)


def _of_sentencepiece(data: bytes) -> Tokenizer:
    model = import_extra("sentencepiece", extra=EXTRA).SentencePieceProcessor(model_proto=data)
    pieces = list(map(model.id_to_piece, range(len(model))))
    return Tokenizer(data, pieces, [p.replace(WORD_START, " ") for p in pieces], model.encode)
