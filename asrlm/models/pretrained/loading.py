"""Tells causal models from masked ones, and loads either."""

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.models.interfaces import Scorer
from asrlm.formats.models.pretrained import load_network, load_part
from asrlm.models.pretrained.settings import split_settings

EXTRA = "neural"


def load_pretrained(description: StrPath) -> Scorer:
    source, settings = split_settings(description)
    config = load_part("AutoConfig", source, extra=EXTRA)

    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

    from asrlm.models.pretrained.causal import CausalModel
    from asrlm.models.pretrained.masked import MaskedModel

    # BERT and its kin have a class of each kind, and are causal only if they say so.
    says_causal = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    masked = type(config) in MODEL_FOR_MASKED_LM_MAPPING and not says_causal
    if config.is_encoder_decoder or not (masked or type(config) in MODEL_FOR_CAUSAL_LM_MAPPING):
        raise AsrlmError(
            f"a {quote(config.model_type)} model is neither a causal nor a masked language model",
            path=source,
            remedy="Choose one such as hf:openai-community/gpt2.",
        )
    if getattr(config, "activation_function", None) == "gelu_new":
        config.activation_function = "gelu_pytorch_tanh"  # the same formula, in one operation
    kind = "AutoModelForMaskedLM" if masked else "AutoModelForCausalLM"
    network = load_network(kind, source, extra=EXTRA, config=config)
    tokenizer = load_part("AutoTokenizer", source, extra=EXTRA)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers makes of no files
        remedy = "Save the tokeniser into the model's folder."
        raise AsrlmError("the model has no tokeniser", path=source, remedy=remedy)
    return (MaskedModel if masked else CausalModel)(network, tokenizer, settings)
