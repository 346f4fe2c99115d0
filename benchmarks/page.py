"""The page over loopback: a preview within 50 ms, a verdict within 100 ms, and 30 users with no errors."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from statistics import median, quantiles
from time import perf_counter

from timing import duration

LIMITS = {"preview": 0.05, "check": 0.1}
USERS = 30
QUESTIONS = [  # right for k = 1 only, so most verdicts include the search for a hint
    ("ols-line", "beta_2", "{k} * cov(x, y) / var(x)"),
    ("ols-line", "beta_1", r"\bar y - {k} \hat\beta_2 \bar x"),
    ("ols-origin", r"Var(\hat\beta)", "{k} * sigma^2 / sum(x^2)"),
    ("ols-matrix", "beta", "{k} (X'X)^-1 X'y"),
    ("kalman-update", "gain", "{k} P^x H' (H P^x H' + P^v)^-1"),
]


def user(port: int, job: str, factors: range) -> list[float]:
    """The seconds that each request took. A wrong reply is an error."""
    connection, times = HTTPConnection("127.0.0.1", port), []
    for k in factors:
        for problem, target, answer in QUESTIONS:
            body = json.dumps({"problem": problem, "target": target, "answer": answer.format(k=k)}).encode()
            start = perf_counter()
            connection.request("POST", f"/api/{job}", body, {"Content-Type": "application/json"})
            reply = json.load(connection.getresponse())
            times.append(perf_counter() - start)
            assert reply.get("read_as"), reply
            assert job == "preview" or reply["status"] == ("correct" if k == 1 else "incorrect"), reply
    return times


def told(title: str, times: list[float]) -> float:
    slow = quantiles(times, n=20)[-1]
    print(f"{title}: median {duration(median(times))}, 95% {duration(slow)}, worst {duration(max(times))}")
    return slow


def main() -> int:
    command = [sys.executable, "-m", "symreg", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            with ThreadPoolExecutor(USERS) as users:
                start = perf_counter()
                runs = users.map(lambda k: user(port, "check", range(k, k + 2)), range(1, 2 * USERS, 2))
                times = [seconds for run in runs for seconds in run]
            print(f"{USERS} users, cold: {len(times)} verdicts in {perf_counter() - start:.1f} s, no errors")
            late = [told(job, user(port, job, range(100, 140))) > limit for job, limit in LIMITS.items()]
        finally:
            server.terminate()
    return int(any(late))


if __name__ == "__main__":
    sys.exit(main())
