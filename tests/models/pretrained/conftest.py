"""Tiny transformers with random weights, saved as users' folders are."""

import pytest

TOKENS = ["<end>", "<pad>", "<cls>", "<mask>", "<unk>", "red", "fox", "ran", "far", "off"]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASRLM_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    def make(kind, model_type, **settings):
        folder = tmp_path_factory.mktemp(model_type)
        words = Tokenizer(models.WordLevel({t: i for i, t in enumerate(TOKENS)}, "<unk>"))
        words.pre_tokenizer = pre_tokenizers.Whitespace()
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=words,
            **dict.fromkeys(("eos_token", "pad_token", "sep_token"), "<end>"),
            **{f"{name}_token": f"<{name}>" for name in ("cls", "mask", "unk")},
        ).save_pretrained(folder)
        sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"vocab_size": len(TOKENS), "initializer_range": 0.5, "pad_token_id": 1}
        config = transformers.AutoConfig.for_model(model_type, **sizes | settings)
        torch.manual_seed(0)
        getattr(transformers, kind).from_config(config).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def causal(make_folder):
    return make_folder("AutoModelForCausalLM", "gpt2", n_positions=16)


@pytest.fixture(scope="session")
def masked(make_folder):
    return make_folder(
        "AutoModelForMaskedLM", "bert", max_position_embeddings=16, intermediate_size=8
    )
