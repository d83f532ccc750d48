"""Tiny inputs that several tests share."""

import json
import math
import random

LN_10 = math.log(10)

# Not normalised. In log10, "red fox" is -0.9, "fox red" -2.4 and "red owl" -2.0.
MODEL_M = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-1.0\t<unk>
-99\t<s>\t-0.3
-0.6\t</s>
-0.5\tred\t-0.2
-0.7\tfox\t-0.1

\\2-grams:
-0.2\t<s> red
-0.3\tred fox
-0.4\tfox </s>

\\end\\
"""
MODEL_WITHOUT_UNKNOWN = MODEL_M.replace("-1.0\t<unk>\n", "").replace("1=5", "1=4")
MODEL_WITH_ZERO = MODEL_M.replace("-0.3\tred fox", "-inf\tred fox")


def log10_scores(model, *sentences):
    return [score / LN_10 for score in model.score(sentences)]


def jsonl(*hypotheses):
    """From (utterance, text, acoustic score or dict of scores)."""
    lines = [
        {"utterance": u, "text": text, "scores": s if isinstance(s, dict) else {"acoustic": s}}
        for u, text, s in hypotheses
    ]
    return "".join(json.dumps(line) + "\n" for line in lines)


def random_sentences(seed, sentences, words):
    """Sentences of 1 to 7 words, with Zipf's frequencies."""
    rng = random.Random(seed)
    names, weights = [f"w{rank}" for rank in range(words)], [1 / (r + 1) for r in range(words)]
    return [" ".join(rng.choices(names, weights, k=rng.randint(1, 7))) for _ in range(sentences)]


def state_after(model, words):
    state = model.start()
    for word in words:
        state = model.advance(state, word)[1]
    return state


def slf(*slots):
    """A lattice `u1` in which any word of a slot may follow any of the slot before. Each slot maps
    words to their acoustic scores."""
    links = [(at, *pair) for at, slot in enumerate(slots) for pair in slot.items()]
    lines = ["VERSION=1.0", "UTTERANCE=u1", f"N={len(slots) + 1} L={len(links)}"]
    lines += [f"I={node} t={node}" for node in range(len(slots) + 1)]
    lines += [f"J={n} S={at} E={at + 1} W={w} a={score}" for n, (at, w, score) in enumerate(links)]
    return "\n".join(lines) + "\n"


def tiny_tokenizer(path, kind):
    """Trains one of 90 pieces on `PROSE`. Gives its file, and a function from text to piece ids."""
    if kind == "sentencepiece":
        import sentencepiece

        with path.open("wb") as file:
            options = {"vocab_size": 90, "model_type": "bpe", "minloglevel": 2}
            train = sentencepiece.SentencePieceTrainer.train
            train(sentence_iterator=iter(PROSE), model_writer=file, **options)
        return path, sentencepiece.SentencePieceProcessor(str(path)).encode
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    if kind == "wordpiece":
        tokenizer, trainer = Tokenizer(models.WordPiece()), trainers.WordPieceTrainer
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    else:  # as in GPT-2, where only a sentence's first word has no space before it
        tokenizer, trainer = Tokenizer(models.BPE()), trainers.BpeTrainer
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    options = {"vocab_size": 90, "special_tokens": ["[UNK]"], "show_progress": False}
    tokenizer.train_from_iterator(PROSE, trainer(**options))
    tokenizer.save(str(path))
    return path, lambda text: tokenizer.encode(text).ids


PROSE = [
    "the red fox jumped over the lazy dog",
    "a red owl watched the foxes",
    "the dog and the owl were older than the fox",
    "foxes followed the lowest flower",
    "red flowers drew the wolf",
] * 3
