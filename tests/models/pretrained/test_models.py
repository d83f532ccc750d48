"""Expected scores come from transformers itself, one sentence at a time."""

import json
import math
import shutil
from functools import partial

import pytest

pytest.importorskip("transformers")

import torch
import transformers
from tokenizers.processors import TemplateProcessing

import asrlm
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists

END, CLS, MASK = 0, 2, 3
IDS = {"red": 5, "fox": 6, "ran": 7, "far": 8, "off": 9}
SENTENCES = ["red", "red fox red fox", "red fox ran off", "", "fox ran far", "red", "red fox ran"]
DISTILGPT2 = "distilbert/distilgpt2"


def load(folder, settings="precision=float32"):
    return asrlm.load_model(f"hf:{folder}:text=as-is:{settings}")


def ids(text):
    return [IDS[word] for word in text.split()]


@torch.no_grad()
def plain_score(network, tokens, first=1):
    scores = network(torch.tensor([tokens])).logits[0].double().log_softmax(-1)
    return sum(float(scores[at - 1, tokens[at]]) for at in range(first, len(tokens)))


@torch.no_grad()
def pseudo_score(network, tokens, first=1):
    total = 0.0
    for at in range(first, len(tokens) - 1):
        logits = network(torch.tensor([[*tokens[:at], MASK, *tokens[at + 1 :]]])).logits
        total += float(logits[0, at].log_softmax(-1)[tokens[at]])
    return total


def causal_network(folder):
    return transformers.AutoModelForCausalLM.from_pretrained(folder)


def never_called(*arguments):
    raise AssertionError("these scores should come from the cache")


def test_a_uniform_model_counts_the_first_token_and_the_end(causal):
    model = load(causal)
    torch.nn.init.zeros_(model.network.get_output_embeddings().weight)
    assert model.score(["red fox"]) == pytest.approx([-6.9078], abs=1e-4)


@pytest.mark.parametrize(
    ("model_type", "settings", "reads_trees"),
    [
        ("gpt2", {}, True),
        ("llama", {"intermediate_size": 8}, True),
        ("bloom", {}, False),  # takes no positions
        ("granite", {"intermediate_size": 8, "logits_scaling": 4.0}, False),  # scales its logits
        ("xlm", {"causal": True, "pad_index": 1}, False),  # also has a masked form
    ],
)
def test_tree_batched_and_lone_scores_agree(model_type, settings, reads_trees, make_folder):
    folder = make_folder("AutoModelForCausalLM", model_type, **settings)
    model, network = load(folder), causal_network(folder)
    lone = [plain_score(network, [END, *ids(sentence), END]) for sentence in SENTENCES]
    assert model.reads_trees == reads_trees
    assert model.score(SENTENCES) == pytest.approx(lone, abs=1e-4)


def test_a_context_is_seen_but_not_scored(causal):
    network, contexts = causal_network(causal), ["off off\nred fox\nran", ""]
    alone = plain_score(network, [END, *ids("far"), END])
    after = plain_score(network, [END, *ids("red fox ran far"), END], first=4)
    found = load(causal, "precision=float32:context=3").score(["far", "far"], contexts)
    assert found == pytest.approx([after, alone], abs=1e-4)
    assert load(causal).score(["far", "far"], contexts) == pytest.approx([alone] * 2, abs=1e-4)


def test_no_reference_changes_a_score_in_rescoring(causal):
    texts = {"r-1": ["red fox", "red"], "r-2": ["ran far", "ran off"]}
    lists = NBestLists.of(Hypothesis(u, t, {"acoustic": 0.0}) for u in texts for t in texts[u])
    model, weights = load(causal, "precision=float32:context=8"), asrlm.Weights(lm_weights=(1.0,))
    expected = plain_score(causal_network(causal), [END, *ids("red fox ran off"), END], first=3)
    for reference in ("red", "off far off"):
        result = asrlm.rescore(
            lists, lm=model, weights=weights, ref=dict.fromkeys(texts, reference)
        )
        [found] = [entry.score for entry in result.ranking("r-2") if entry.text == "ran off"]
        assert found == pytest.approx(expected, abs=1e-4)


def test_text_past_the_window_is_scored_in_overlapping_windows(causal, caplog):
    sentence = " ".join(["red fox ran far off"] * 5)
    tokens, network = [END, *ids(sentence), END], causal_network(causal)
    expected = plain_score(network, tokens[:16])
    expected += plain_score(network, tokens[8:24], 8) + plain_score(network, tokens[16:], 8)
    assert load(causal).score([sentence]) == pytest.approx([expected], abs=1e-4)
    assert "window of 16 tokens" in caplog.text


def test_a_masked_model_gives_the_pseudo_log_likelihood(masked):
    network = transformers.AutoModelForMaskedLM.from_pretrained(masked)

    pseudo = partial(pseudo_score, network)
    expected = [pseudo([CLS, *ids(sentence), END]) for sentence in SENTENCES]
    assert load(masked).score(SENTENCES) == pytest.approx(expected, abs=1e-4)
    after = load(masked, "precision=float32:context=4").score(["ran"], ["red fox"])
    assert after == pytest.approx([pseudo([CLS, *ids("red fox ran"), END], 3)], abs=1e-4)
    assert -math.inf < load(masked).score(["red fox " * 20])[0] < min(expected)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("fnet", {}),  # mixes padding into every token
        ("convbert", {"embedding_size": 8}),  # and so do its convolutions
        ("modernbert", {"local_attention": 4}),  # whose window is wider than that
    ],
)
def test_a_masked_model_scores_each_sentence_as_it_does_alone(make_folder, model_type, settings):
    folder = make_folder("AutoModelForMaskedLM", model_type, intermediate_size=8, **settings)
    network = transformers.AutoModelForMaskedLM.from_pretrained(folder)
    expected = [pseudo_score(network, [CLS, *ids(sentence), END]) for sentence in SENTENCES]
    assert load(folder).score(SENTENCES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("gpt_oss", {"num_local_experts": 2, "num_experts_per_tok": 1, "head_dim": 4}),
        ("mistral", {}),
    ],
)
def test_local_attention_does_not_shorten_the_window(make_folder, model_type, settings):
    sizes = {"sliding_window": 6, "intermediate_size": 8, "num_key_value_heads": 2}
    folder = make_folder("AutoModelForCausalLM", model_type, **sizes, **settings)
    sentences, network = [*SENTENCES, "red fox ran far off " * 4], causal_network(folder)
    expected = [plain_score(network, [END, *ids(sentence), END]) for sentence in sentences]
    assert load(folder).score(sentences) == pytest.approx(expected, abs=1e-3)


def test_robertas_window_is_two_short_of_its_positions(make_folder):
    sizes = {"intermediate_size": 8, "max_position_embeddings": 18}
    model = load(make_folder("AutoModelForMaskedLM", "roberta", **sizes))
    assert model.window == 16
    assert math.isfinite(model.score(["red fox " * 20])[0])


def test_a_text_starts_as_the_tokeniser_starts_it(causal, tmp_path):
    """XGLM's has a `bos_token`, and puts another token first."""
    folder = shutil.copytree(causal, tmp_path / "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, bos_token="<pad>")
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        "<cls> $A", special_tokens=[("<cls>", CLS)]
    )
    tokenizer.save_pretrained(folder)
    expected = plain_score(causal_network(folder), [CLS, *ids("red fox"), END])
    assert load(folder).score(["red fox"]) == pytest.approx([expected], abs=1e-4)


def test_a_masked_model_is_never_shown_with_a_perplexity(masked, causal, cli, write):
    run = cli("perplexity", write("t.txt", "red fox\n"), "--lm", masked)
    assert (run.status, run.out) == (2, "")
    assert "no perplexity" in run.err
    rows = [{"utterance": "u1", "text": text, "scores": {"acoustic": -1}} for text in SENTENCES]
    lists, ref = write("l.jsonl", "\n".join(map(json.dumps, rows))), write("r.txt", "u1 red fox")
    sets = ["--dev", lists, "--dev-ref", ref, "--test", lists, "--test-ref", ref, "--out", "out"]
    command = ["compare", "--lm", masked, "--lm", f"hf:{causal}:context=2", *sets]
    first, second = cli(*command, "--json").json["rows"]
    assert first["perplexity"] is first["bits_per_character"] is first["log_probability"] is None
    assert second["perplexity"] > 1
    assert "nan" not in cli(*command).out.split()
    assert cli("compare", "--lm", masked, *sets).status == 0


def test_scores_are_cached_under_the_weights_that_gave_them(causal):
    expected, again = load(causal).score(SENTENCES), load(causal)
    again.score_chunks = never_called
    assert again.score(SENTENCES).tolist() == expected.tolist()
    retrained = load(causal)
    retrained.network.get_output_embeddings().weight.data[IDS["red"]] *= 2
    assert (retrained.score(SENTENCES) != expected).all()


def test_a_damaged_cache_gives_a_note_and_the_right_scores(causal, tmp_path, caplog):
    expected = load(causal).score(SENTENCES)
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(b"no database" * 100)
    assert load(causal).score(SENTENCES) == pytest.approx(expected)
    assert "scores are not cached" in caplog.text


def test_neither_a_models_own_code_nor_a_pickle_is_loaded(causal, tmp_path):
    folder = shutil.copytree(causal, tmp_path / "model")
    (folder / "model.safetensors").unlink()
    torch.save(causal_network(causal).state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(asrlm.AsrlmError, match="needs safetensors"):
        asrlm.load_model(folder)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(asrlm.AsrlmError, match="code of its own"):
        asrlm.load_model(folder)
    assert not (tmp_path / "ran").exists()


def test_what_is_no_whole_language_model_is_refused(make_folder, causal, tmp_path):
    folder = shutil.copytree(causal, tmp_path / "model", ignore=shutil.ignore_patterns("token*"))
    for source, message in {
        folder: "tokeniser",
        make_folder("AutoModel", "bert", intermediate_size=8): "no weights for",
        make_folder("AutoModel", "t5", d_ff=8): "neither a causal nor a masked",
        make_folder("AutoModelForCausalLM", "xlnet", d_head=4, d_inner=8): "sees later tokens",
        f"hf:{causal}:context=9": "context=8 or less",
        f"hf:{causal}:contxt=3": "Did you mean 'context'",
        f"hf:{causal}:context=all": "not a number of tokens",
    }.items():
        with pytest.raises(asrlm.AsrlmError, match=message):
            asrlm.load_model(source)


@pytest.fixture(scope="module")
def distilgpt2():
    return asrlm.load_model(f"hf:{DISTILGPT2}:precision=float32:context=16")


def test_distilgpt2_scores_the_written_form(distilgpt2):
    network, encode = causal_network(DISTILGPT2), distilgpt2.tokenizer.encode
    end, context = [50256], encode("It was late.")
    expected = [
        plain_score(network, end + encode("I went to their house.") + end),
        plain_score(network, end + encode("I went to there house.") + end),
        plain_score(network, end + context + encode(" I went home.") + end, 1 + len(context)),
    ]
    spoken = ["I WENT TO THEIR HOUSE", "I WENT TO THERE HOUSE", "I WENT HOME"]
    found = distilgpt2.score(spoken, ["", "", "IT WAS LATE"])
    assert found == pytest.approx(expected, abs=1e-4)
    assert found[0] > found[1]
    assert end[0] not in distilgpt2.encode(["<|endoftext|>"])[0]


def test_bfloat16_stays_near_float32(distilgpt2):
    exact = distilgpt2.score(["I WENT HOME"])[0]
    rough = asrlm.load_model(f"hf:{DISTILGPT2}:precision=bfloat16").score(["I WENT HOME"])[0]
    assert 0 < abs(rough - exact) < 0.2
