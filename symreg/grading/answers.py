"""Marking each distinct answer once, under a deadline, and gathering the equal ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from symreg.grading import marker
from symreg.grading.assignment import Assignment, Question
from symreg.grading.marker import Mark
from symreg.grading.responses import Attempt
from symreg.wording import say
from symreg.workers import Overdue, Workers, cpu_count

Progress = Callable[[int, int], None]
Answer = tuple[Question, str]
Each = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterator[Any]]

_ANSWERS_A_WORKER = 300  # fewer are marked sooner than another worker starts
_MAX_WORKERS = 8
_ROUNDS = 3  # groups sought among answers with the same values; the bound keeps the work linear


@dataclass(frozen=True)
class Marked:
    marks: dict[Answer, Mark]
    groups: list[list[Answer]]  # of equal answers; the largest come first, and in each the commonest
    solutions: dict[Question, str]
    unhinted: int


def mark_answers(
    assignment: Assignment, attempts: Sequence[Attempt], lang: str, progress: Progress
) -> Marked:
    questions = assignment.questions
    counts = Counter(
        (question, text)
        for attempt in attempts
        for question, text in zip(questions, attempt.answers, strict=True)
        if text and not attempt.is_summary
    )
    answers = sorted(counts, key=lambda answer: (-counts[answer], answer[1], answer[0].where))
    unchecked = Mark("undecided", say("grading.overdue", seconds=f"{assignment.seconds:g}").render(lang))
    # A hint costs about five verdicts, so a smaller class has time for more.
    limit = max(300, 900 - len(answers) // 5) if assignment.hints is None else assignment.hints
    with _pool(assignment, len(answers)) as each:
        solutions = dict(zip(questions, each(marker.solution, [(q,) for q in questions]), strict=True))
        marks: dict[Answer, Mark] = {}
        for answer, mark in zip(answers, each(partial(marker.mark, lang=lang), answers), strict=True):
            marks[answer] = mark or unchecked
            progress(len(marks), len(answers))
        groups = sorted(_groups(marks, each), key=lambda group: -sum(counts[answer] for answer in group))
        # Every group gets a hint before any gets a second.
        wrong = [(at, answer) for group in groups for at, answer in enumerate(group)]
        wrong = [(at, answer) for at, answer in wrong if marks[answer].status == "incorrect"]
        hinted = [answer for _, answer in sorted(wrong, key=lambda pair: pair[0])[:limit]]
        for answer, hint in zip(hinted, each(partial(marker.hint, lang=lang), hinted), strict=True):
            marks[answer] = replace(marks[answer], hint=hint or "")
    return Marked(marks, groups, solutions, len(wrong) - len(hinted))


@contextmanager
def _pool(assignment: Assignment, size: int) -> Iterator[Each]:
    """A `map` over workers that gives None for a call that ran out of time or failed."""
    count = min(cpu_count(), _MAX_WORKERS, 1 + size // _ANSWERS_A_WORKER)
    threads = ThreadPoolExecutor(count)

    def attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        try:
            return workers.run(function, *args, seconds=assignment.seconds)
        except (Overdue, RuntimeError):  # one answer must not cost the class its grades
            return None

    try:
        with Workers(count, partial(marker.prepare, assignment.questions)) as workers:
            workers.run(int, seconds=60)  # a fault in a problem ends the run before any marking
            yield lambda function, calls: threads.map(partial(attempt, function), calls)
    finally:
        threads.shutdown(cancel_futures=True)


def _groups(marks: dict[Answer, Mark], each: Each) -> list[list[Answer]]:
    """Answers that were read alike are equal. Those with the same values are put to the equality test."""
    alike: dict[object, list[Answer]] = defaultdict(list)
    for answer, mark in marks.items():
        reading = (mark.read_as, mark.values, mark.reason) if mark.read_as else answer[1]
        alike[answer[0], mark.status, mark.status == "correct" or reading].append(answer)
    buckets: dict[object, list[list[Answer]]] = defaultdict(list)
    for key, group in alike.items():
        mark = marks[group[0]]
        buckets[(group[0][0], mark.status, mark.values) if mark.values else key].append(group)
    groups, waiting = [], list(buckets.values())
    for _ in range(_ROUNDS):
        pairs = [(*leader[0], other[0][1]) for leader, *others in waiting for other in others]
        confirmed, rests = each(marker.are_equal, pairs), []
        for leader, *others in waiting:
            rest: list[list[Answer]] = []
            for other in others:
                if next(confirmed):
                    leader += other
                else:
                    rest.append(other)
            groups.append(leader)
            rests.append(rest)
        waiting = list(filter(None, rests))
    return groups + [group for bucket in waiting for group in bucket]
