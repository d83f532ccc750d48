import pytest

from asrlm.core.names import short_names


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/home/ann/ref.txt", "data/train.txt"], ["ref.txt", "data/train.txt"]),
        (["/home/ann/dev/text", "/home/ann/test/text"], ["dev/text", "test/text"]),
        (["/home/ann/m.arpa", "/home/ann/m.arpa"], ["m.arpa", "m.arpa"]),
        (["../../home/ann/m.arpa"], ["m.arpa"]),
        (["/data/old/m.arpa", "m.arpa"], ["old/m.arpa", "m.arpa"]),
    ],
)
def test_a_name_shows_no_more_of_a_path_than_tells_it_from_the_others(paths, names):
    assert short_names(paths) == names
