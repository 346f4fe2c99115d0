"""A real `symreg serve` on a free loopback port."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def serving():
    command = [sys.executable, "-m", "symreg", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@pytest.fixture
def own_server():
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def address():
    with serving() as (_, found):
        yield found
