"""Random networks with a few tokens, and sound for them to hear."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
import pytest

import asrlm

soundfile, torch, transformers = map(pytest.importorskip, ("soundfile", "torch", "transformers"))
tokenizers = pytest.importorskip("tokenizers")

RATE = 16000
UNBOUNDED = 100_000
PIECES = ["▁a", "▁ab", "b", "<blank>"]  # `ab` has two spellings
BLANK = len(PIECES) - 1
WHISPER_TOKENS = ["Ġa", "Ġb", "b", ",", "<|endoftext|>", "<|startoftranscript|>"]
WHISPER_TOKENS += ["<|nospeech|>", "<|notimestamps|>"]


def noise(path, seconds, seed=0):
    soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, round(seconds * RATE)), RATE)
    return path


def features(folder, path):
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    return extractor(soundfile.read(path)[0], sampling_rate=RATE, return_tensors="pt")


def all_texts(sound, network, **options):
    """Text -> acoustic score, best first, from a search that prunes nothing."""
    lists = asrlm.decode(sound, acoustic_model=network, nbest=UNBOUNDED, **options).lists
    return dict(zip(lists.texts, lists.columns["acoustic"], strict=True))


def spelled(names):
    return " ".join("".join(names).replace("▁", " ").replace("Ġ", " ").split())


def _save(folder, network, names, extractor, seed, spread, **special):
    torch.manual_seed(seed)
    for weights in network.parameters():
        if weights.dim() > 1:
            weights.data.normal_(0, spread / weights[0].numel() ** 0.5)
    model = tokenizers.models.WordLevel({name: token for token, name in enumerate(names)}, names[0])
    tokenizer = transformers.TokenizersBackend(
        tokenizer_object=tokenizers.Tokenizer(model), **special
    )
    for part in (network, tokenizer, extractor):
        part.save_pretrained(folder)
    return network.eval()


def parakeet(folder, kind, seed=0, pieces=PIECES, **settings):
    """`kind` is CTC, RNNT or TDT."""
    encoder = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    encoder |= {"intermediate_size": 8, "subsampling_conv_channels": 4}
    blank = len(pieces) - 1
    if kind != "CTC":
        settings |= {"decoder_hidden_size": 8, "blank_token_id": blank}
    config = getattr(transformers, f"Parakeet{kind}Config")(
        vocab_size=len(pieces), encoder_config=encoder, pad_token_id=blank, **settings
    )
    network = getattr(transformers, f"ParakeetFor{kind}")(config)
    durations = range(len(pieces), len(pieces) + len(getattr(config, "durations", ())))
    network.generation_config.decoder_start_token_id = blank
    network.generation_config.suppress_tokens = list(durations) or None
    extractor = transformers.ParakeetFeatureExtractor()
    return _save(folder, network, pieces, extractor, seed, 2.0, pad_token=pieces[blank])


def whisper(folder, seed=0, tokens=3):
    """It writes at most so many tokens."""
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 8}
    sizes = {f"{half}_{k}": size for half in ("encoder", "decoder") for k, size in sizes.items()}
    end, start = WHISPER_TOKENS.index("<|endoftext|>"), len(WHISPER_TOKENS) - 3
    config = transformers.WhisperConfig(
        vocab_size=len(WHISPER_TOKENS),
        d_model=8,
        max_source_positions=50,
        max_target_positions=2 + tokens,
        decoder_start_token_id=start,
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), end),
        **sizes,
    )
    network = transformers.WhisperForConditionalGeneration(config)
    network.generation_config = transformers.GenerationConfig(
        decoder_start_token_id=start,
        eos_token_id=end,
        pad_token_id=end,
        is_multilingual=False,
        no_timestamps_token_id=start + 2,
        suppress_tokens=[start, start + 1, start + 2],
        max_length=2 + tokens,
    )
    extractor = transformers.WhisperFeatureExtractor(chunk_length=1)
    return _save(folder, network, WHISPER_TOKENS, extractor, seed, 1.5, eos_token="<|endoftext|>")


def summed_paths(network, inputs):
    """Text -> ln P, by following every path through transformers' own forward pass."""
    config, found = network.config, defaultdict(list)
    heard = network.get_audio_features(**inputs)
    frames, durations = int(heard.attention_mask.sum()), getattr(config, "durations", None)

    @cache
    def logits(tokens):
        ids = torch.tensor([[BLANK, *tokens]])
        both = network(encoder_outputs=heard, decoder_input_ids=ids).logits
        return both.reshape(heard.pooler_output.shape[1], len(tokens) + 1, -1)[:, -1]

    def follow(tokens, frame, taken, score):
        if frame >= frames:
            found[spelled(PIECES[token] for token in tokens)].append(score)
            return
        row = logits(tokens)[frame]
        lengths = row[len(PIECES) :].log_softmax(0).tolist() if durations else [0.0]
        for token, chance in enumerate(row[: len(PIECES)].log_softmax(0).tolist()):
            for duration, extra in zip(durations or [0], lengths, strict=True):
                step = duration or int(token == BLANK or taken + 1 == config.max_symbols_per_step)
                longer = tokens if token == BLANK else (*tokens, token)
                follow(longer, frame + step, 0 if step else taken + 1, score + chance + extra)

    follow((), 0, 0, 0.0)
    return {text: np.logaddexp.reduce(scores) for text, scores in found.items()}


def forced_score(network, inputs, tokens):
    """ln P of these tokens and their end, by transformers' own Whisper."""
    end = WHISPER_TOKENS.index("<|endoftext|>")
    ids = torch.tensor([[end + 1, end + 3, *tokens]])
    with torch.inference_mode():
        scores = network(inputs.input_features, decoder_input_ids=ids).logits[0, 1:]
    return float(scores.log_softmax(-1)[range(len(scores)), [*tokens, end]].sum())


def best_sequences(network, inputs):
    """Text -> the ln P of its best tokens, by trying all."""
    end, found = WHISPER_TOKENS.index("<|endoftext|>"), {}
    lengths = range(network.config.max_target_positions - 1)
    for tokens in (t for length in lengths for t in product(range(end), repeat=length)):
        text = spelled(WHISPER_TOKENS[token] for token in tokens)
        found[text] = max(forced_score(network, inputs, tokens), found.get(text, -np.inf))
    return found
