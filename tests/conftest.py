import json
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import asrlm
from asrlm.cli.main import main
from tests.samples import MODEL_M

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

EXTRAS = "the extras (pip install '.[all]', with a compiler and cmake)"


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--fail-on-skip"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    """One line for all that was skipped. Each reason reads `needs WHAT (HOW TO GET IT)`."""
    reasons = (report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    needs = Counter(
        EXTRAS if "could not import" in reason else reason.partition("needs ")[2] or reason
        for reason in reasons
    )
    if needs:
        counted = "; ".join(f"{count} that need {need}" for need, count in needs.most_common())
        terminalreporter.write_line(f"Skipped: {counted}.", yellow=True)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is not part of the project."""
    root = Path(os.environ.get("ASRLM_DATA", "data")).resolve()
    if not (root / "formats").is_dir():
        pytest.skip("needs the reference data (set ASRLM_DATA; see data/README.md)")
    return root


@pytest.fixture(scope="session")
def books_4gram(shared, tmp_path_factory):
    """The path of the modified Kneser-Ney 4-gram of books-1."""
    path = tmp_path_factory.mktemp("models") / "books-1.asrlm"
    asrlm.train_ngram(shared / "librispeech/text/books-1.txt.gz", order=4).save(path)
    return path


@pytest.fixture(scope="session")
def tiny_network(tmp_path_factory):
    """wav2vec2's layout and frame rate, with few and random weights."""
    torch, transformers, _ = map(pytest.importorskip, ("torch", "transformers", "torchaudio"))
    folder = tmp_path_factory.mktemp("network")
    config = transformers.Wav2Vec2Config(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
        conv_dim=(4, 4),
        conv_kernel=(40, 10),
        conv_stride=(40, 8),
        num_conv_pos_embeddings=4,
    )
    torch.manual_seed(0)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained("facebook/wav2vec2-base-960h").save_pretrained(
        folder
    )
    return folder


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly as given, to a file in the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def model_m(write):
    return write("m.arpa", MODEL_M)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run `asrlm ARGUMENTS` in this process, in the test's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASRLM_JOBS", "2")

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
