"""On a real scheduler with two worker processes, on loopback."""

import io
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import asrlm
from asrlm.core.compute.workspace import Workspace
from asrlm.experiment import dask_cluster, remote
from asrlm.experiment.cache import StageCache
from asrlm.formats.files import read_text
from asrlm.models.ngram.training import Trainer, TrainingData
from tests.samples import random_sentences

distributed = pytest.importorskip("distributed")
ROOT = Path(__file__).parents[2]


def local_cluster(workers):
    return distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def temp(tmp_path):
    (tmp_path / "temp").mkdir()
    yield tmp_path / "temp"
    assert not list((tmp_path / "temp").iterdir())


def test_many_shards_count_as_one_process_does(client, temp):
    sentences = random_sentences(1, 300, 30)
    with (
        dask_cluster.connect(client, temp) as cluster,
        distributed.get_task_stream(client) as tasks,
    ):
        assert cluster.workers_per_machine == 2
        workspace = Workspace(0, cluster.folder, block=11, cluster=cluster)
        model = Trainer(TrainingData(train=sentences), 4, workspace=workspace).train("katz", 4)
    np.testing.assert_equal(
        model.tables, asrlm.train_ngram(sentences, smoothing="katz", order=4).tables
    )
    assert len(tasks.data) > 15


def test_a_recipe_gives_the_same_results_though_a_worker_is_killed(
    client, study, temp, monkeypatch
):
    study.write_text(
        study.read_text()
        .replace('["katz", "kneser-ney"]', '"all"')
        .replace("order = 2", "order = [1, 2]")
    )
    expected = asrlm.run_recipe(study, out="here")
    workers, save, saved = list(client.run(os.getpid).values()), StageCache.save, []

    def save_and_kill(*arguments):
        saved.append(save(*arguments))
        if len(saved) == 4:
            os.kill(workers[0], signal.SIGKILL)

    monkeypatch.setattr(StageCache, "save", save_and_kill)
    assert asrlm.run_recipe(study, out="there", scheduler=client, temp=temp) == expected
    client.wait_for_workers(2)
    assert workers[0] not in client.run(os.getpid).values()


def test_a_lone_row_is_scored_in_batches(client, study, temp, monkeypatch):
    study.write_text(study.read_text().replace('"katz", ', ""))
    monkeypatch.setattr(remote, "HYPOTHESES_PER_BATCH", 50)
    with distributed.get_task_stream(client) as tasks:
        results = asrlm.run_recipe(study, out="there", scheduler=client, temp=temp)
    assert results == asrlm.run_recipe(study, out="here")
    assert len(tasks.data) > 15


def test_workers_read_what_was_piped_to_the_command(client, temp, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"red fox\n")))
    assert read_text("-") == "red fox\n"
    with dask_cluster.connect(client, temp) as cluster:
        assert list(cluster.map(read_text, ["-"])) == ["red fox\n"]


def test_bad_input_on_a_worker_is_told_as_it_is_here(client, study, temp, write):
    write("bad.arpa", "no model")
    study.write_text(study.read_text().replace("[cond", '[[models]]\nlm = "bad.arpa"\n[cond'))
    with pytest.raises(asrlm.AsrlmError, match=r"bad\.arpa: not an ARPA model"):
        asrlm.run_recipe(study, scheduler=client, temp=temp)


def test_a_local_cluster_lets_in_nobody_without_its_key(temp, monkeypatch):
    monkeypatch.setenv("ASRLM_JOBS", "1")

    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [c for p in processes if p.status() != "zombie" for c in p.net_connections()]
        return {tuple(c.laddr) for c in sockets if c.status == psutil.CONN_LISTEN}

    def is_greeted(address, context):
        with suppress(OSError), context.wrap_socket(socket.create_connection(address, 20)) as tls:
            return bool(tls.recv(1))
        return False

    before = listening()
    anonymous = ssl.create_default_context()
    anonymous.check_hostname, anonymous.verify_mode = False, ssl.CERT_NONE
    with dask_cluster.connect("local", temp) as cluster:
        ports = listening() - before
        assert len(ports) == 3  # of the scheduler, the worker and its nanny
        for address in ports:
            assert address[0] == "127.0.0.1"
            assert is_greeted(address, cluster.client.connection_args["ssl_context"])
            assert not is_greeted(address, anonymous)


def test_an_unreachable_scheduler(cli, write, temp, monkeypatch):
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed_port.getsockname()[1]}"
        status, _, err = cli(
            "train", write("t.txt", "a b"), "-o", "m.arpa", "--scheduler", address, "--temp", temp
        )
    assert (status, err.count("\n"), Path("m.arpa").exists()) == (2, 1, False)
    assert "no scheduler answers" in err


def test_a_scheduler_that_goes_away(cli, write, temp, monkeypatch, caplog):
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 2)
    with local_cluster(0) as cluster:
        monkeypatch.setattr(dask_cluster, "note", lambda waiting_for_workers: cluster.close())
        options = ["--scheduler", cluster.scheduler_address, "--temp", temp]
        status, _, err = cli("train", write("t.txt", "a b"), "-o", "m.arpa", *options)
    assert (status, err.count("\n"), Path("m.arpa").exists()) == (2, 1, False)
    assert "the connection to the scheduler was lost" in err
    assert "distributed.client" not in {record.name for record in caplog.records}


def test_ctrl_c_with_a_local_cluster_leaves_one_line_and_the_finished_stages(study, temp):
    study.write_text(study.read_text().replace("order = 2", f"order = {list(range(1, 60))}"))
    options = ["--scheduler", "local", "--temp", temp, "--jobs", "2"]
    process = subprocess.Popen(
        [sys.executable, "-m", "asrlm", "run", study, *options],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not list(Path("out/recipe/.cache").glob("[!.]*")):
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
    lines = process.communicate()[1].splitlines()
    lines = [line for line in lines if not re.fullmatch(r"note: .*|[-\w .]+: [\d, of]+", line)]
    assert (process.returncode, [line.split(";")[0] for line in lines]) == (130, ["interrupted"])
    assert {path.name for path in Path("out/recipe").iterdir()} - {".asrlm-lock"} == {".cache"}


def test_without_a_scheduler_dask_is_not_imported(study):
    code = "import sys, asrlm; asrlm.run_recipe('recipe.toml'); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(ROOT)}, text=True
    )
    assert not {"dask", "distributed"} & set(modules.split())
