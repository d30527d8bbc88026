import subprocess
import sys
import threading

import pytest

from ebbtide import compiled
from ebbtide.threads import map_threads


def test_only_the_first_run_compiles_and_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("EBBTIDE_CACHE", str(tmp_path))
    command = [sys.executable, "-c", "from ebbtide.models.contract import logistic; print(logistic(0.0))"]
    first, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout == "0.5\n"
    assert first.stderr.count("Compiling") == 1
    assert second.stderr == ""


@pytest.mark.parametrize(("edited", "stale"), [("ebbtide.models.rpl", True), ("ebbtide.cli.app", False)])
def test_the_cache_goes_stale_with_a_callee_in_another_file(edited, stale, monkeypatch):
    source, before = compiled._source, compiled.source_hash("ebbtide.models.replay")
    monkeypatch.setattr(compiled, "_source", lambda module: source(module) + "#" * (module == edited))
    assert (compiled.source_hash.__wrapped__("ebbtide.models.replay") != before) == stale


def test_threads_keep_order_nest_and_pass_on_errors(monkeypatch):
    monkeypatch.setenv("EBBTIDE_THREADS", "2")
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_threads(lambda _: both.wait(), [0, 1])) == [0, 1]
    assert map_threads(lambda n: sum(map_threads(abs, range(n))), range(20)) == [n * (n - 1) // 2 for n in range(20)]
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda n: 1 / (n - 7), range(20))
