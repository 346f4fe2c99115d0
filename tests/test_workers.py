import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import symreg
from symreg.workers import Overdue, Workers

LONG = 600


def test_results_and_errors_come_back():
    with Workers(1) as workers:
        first = workers.run(os.getpid, seconds=LONG)
        with pytest.raises(symreg.SymregError, match="ols-line"):
            workers.run(symreg.derive, "ols-lime", seconds=LONG)
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            workers.run(divmod, 1, 0, seconds=LONG)
        assert workers.run(os.getpid, seconds=LONG) == first != os.getpid()


@pytest.mark.parametrize(("call", "seconds"), [((time.sleep, LONG), 0.05), ((os._exit, 1), LONG)])
def test_only_the_late_or_crashed_worker_is_replaced(call, seconds):
    with Workers(2) as workers:
        before = {worker.process for worker in workers._all}
        with pytest.raises(Overdue):
            workers.run(*call, seconds=seconds)
        assert sum(process.is_alive() for process in before) == 1
        with ThreadPoolExecutor(6) as threads:
            squares = threads.map(lambda k: workers.run(pow, k, 2, seconds=LONG), range(30))
            assert list(squares) == [k * k for k in range(30)]
    assert not any(worker.is_alive() for worker in workers._all)


def test_a_warm_worker_is_preferred_to_a_replacement():
    with Workers(2) as workers:
        first = workers.run(os.getpid, seconds=LONG)
        (other,) = {worker.process.pid for worker in workers._all} - {first}
        with pytest.raises(Overdue):
            workers.run(os._exit, 1, seconds=LONG)
        assert workers.run(os.getpid, seconds=LONG) == other


def test_preparing_does_not_count_against_the_deadline():
    with Workers(1, partial(time.sleep, 1.5)) as workers:
        assert workers.run(abs, -1, seconds=1) == 1


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from symreg.workers import Workers\nprint(Workers(1).run(abs, -3, seconds=600))\n")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("3\n", "")
