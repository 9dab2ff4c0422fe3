"""Failures that are owed one sentence, and the limits of Windows and Ray, against stand-ins."""

import concurrent.futures
import socket
import sys
import warnings
from types import SimpleNamespace
from unittest import mock

import pytest

from bidzoo.cli import list as list_command
from bidzoo.envs import InputError
from bidzoo.support import cluster, workers


def failing(monkeypatch, error):
    monkeypatch.setattr(list_command, "run", mock.Mock(side_effect=error))


@pytest.mark.parametrize(
    "words", ["equilibrium", "random --against equilibrium", "random --table random equilibrium"]
)
def test_a_run_folder_is_not_passed_over_for_a_built_in_namesake(bidzoo, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "equilibrium").mkdir()
    (tmp_path / "equilibrium" / "agent.onnx").touch()
    assert "write ./equilibrium for the folder" in bidzoo.refusal("eval", "private_values", *words.split())


def test_ctrl_c_while_the_libraries_load(bidzoo, monkeypatch):
    def interrupt(name, *_):
        if name == "bidzoo.cli.list":
            try:
                raise KeyboardInterrupt
            except KeyboardInterrupt as error:  # as a compiled library reports it
                raise ImportError("initialization failed") from error

    monkeypatch.delitem(sys.modules, "bidzoo.cli.list")
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=interrupt), *sys.meta_path])
    assert bidzoo("list", code=130).err == "Interrupted.\n"


def test_ctrl_c_that_lands_in_a_finaliser_is_not_lost(bidzoo, monkeypatch):
    class Doomed:
        def __del__(self):
            raise KeyboardInterrupt

    def run(_):
        Doomed()
        for _ in range(3000):
            concurrent.futures.wait([concurrent.futures.Future()], 0.01)

    monkeypatch.setattr(list_command, "run", run)
    assert bidzoo("list", code=130).err == "Interrupted.\n"


def test_a_warning_is_one_line(bidzoo, monkeypatch):
    monkeypatch.setattr(list_command, "run", lambda _: warnings.warn("Mind \x1b this.", stacklevel=1))
    assert bidzoo("list").err == "Warning: Mind \\x1b this.\n"


def test_running_out_of_memory(bidzoo, monkeypatch):
    failing(monkeypatch, MemoryError())
    assert "not enough memory" in bidzoo.refusal("list")


@pytest.mark.parametrize(
    ("module", "advice"),
    [("sb3_contrib.common", "`pip install sb3-contrib`"), ("PIL", "pillow"), ("ray", '".[ray]"')],
)
def test_a_missing_library_is_named(bidzoo, monkeypatch, module, advice):
    failing(monkeypatch, ModuleNotFoundError(name=module))
    assert advice in bidzoo.refusal("list")


def test_a_module_that_is_not_ours_to_install_is_not_explained_away(bidzoo, monkeypatch):
    failing(monkeypatch, ModuleNotFoundError(name="their_own"))
    with pytest.raises(ModuleNotFoundError):
        bidzoo("list")


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    pool = mock.MagicMock()
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    assert list(workers.map_on_cores(128, str, [])) == []
    assert pool.call_args.args[0] == 61


@pytest.fixture
def ray(monkeypatch):
    """A stand-in for a cluster of two nodes of 2 CPUs, whose tasks finish at once."""
    fake = mock.Mock(exceptions=SimpleNamespace(RayError=OSError))
    fake.is_initialized.return_value = False
    fake.nodes.return_value = [{"Alive": True, "Resources": {"CPU": 2}}] * 2
    fake.cluster_resources.return_value = {"CPU": 4}
    fake.remote = lambda **_: lambda function: SimpleNamespace(remote=function)
    fake.wait, fake.get = lambda tasks, timeout: (tasks, []), list
    monkeypatch.setitem(sys.modules, "ray", fake)
    monkeypatch.setattr(cluster, "check_ray", lambda address: None)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [])
    return fake


def test_a_task_that_fits_no_node_is_refused(ray):
    with pytest.raises(InputError, match=r"needs 3 CPUs, but the largest node .* has 2"):
        list(cluster.map_on_ray("127.0.0.1:6379", str, [1], cpus=3))
    ray.shutdown.assert_called_once()


def test_a_callers_own_ray_is_used_and_left_running(ray):
    ray.is_initialized.return_value = True
    ray.get_runtime_context.return_value.gcs_address = "127.0.0.1:6379"
    assert list(cluster.map_on_ray("localhost:6379", str, [1, 2])) == ["1", "2"]
    with pytest.raises(InputError, match="has joined the Ray cluster at"):
        list(cluster.map_on_ray("127.0.0.1:7000", str, [1]))
    assert not ray.init.called
    assert not ray.shutdown.called
