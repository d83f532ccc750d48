import pytest

from asrlm import AsrlmError
from asrlm.formats.weights import read_weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 3}', "Upgrade asrlm"),
        ('{"format_version": "1"}', "the bare number 2"),
        ('{"lm_weight": [1]}', "Did you mean 'lm_weights'"),
        ('{"lm_weights": [1], "lm_names": ["a", "b"]}', "but 2 LM name"),
        ('{"posterior_scale": 0}', "the posterior scale is 0"),
        ('{"word_bonus": NaN}', "NaN"),
    ],
)
def test_a_slip_in_a_file_written_by_hand_is_named(text, message, write):
    with pytest.raises(AsrlmError, match=rf"w\.json: .*{message}"):
        read_weights(write("w.json", text))
