import pytest

from asrlm.core.errors import AsrlmError, import_extra


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", r"pip install 'asrlm\[audio\]'"),
        ("raise OSError('no libcuda')", r"installed, but does not load \(no libcuda\)"),
    ],
)
def test_an_extra_that_does_not_import_gets_a_remedy(source, message, write, monkeypatch):
    monkeypatch.syspath_prepend(write("broken_extra.py", source).parent)
    with pytest.raises(AsrlmError, match=message):
        import_extra("broken_extra", extra="audio")
