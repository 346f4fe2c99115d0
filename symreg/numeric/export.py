"""A solution as the source of a NumPy module, and as the function that this source defines."""

from collections.abc import Callable, Mapping
from typing import Any

from symreg.derive.steps import LinearFit, Solution
from symreg.notation.names import Name
from symreg.notation.tree import Node, Sym
from symreg.numeric.embedding import embedded
from symreg.numeric.plan import Plan, plan
from symreg.numeric.runtime.inputs import Input, Refusal
from symreg.wording import Message, SymregError, say
from symreg.wording.messages import catalogue


def python_source(solution: Solution, lang: str = "en") -> str:
    """A module that needs only NumPy. Its function `estimate` raises `ValueError` on bad input."""
    fit = solution.numeric
    if fit is None:
        raise SymregError(solution.obstacle or say("numeric.no_function"))
    code, results = plan(fit, solution.context), _parameter_numbers(solution, fit)
    imports, runtime = embedded(["least_squares", *(["line"] if code.line else [])])
    messages = {key: text for key, text in catalogue("numeric", lang).items() if not key.startswith("doc_")}
    model = [
        "inputs=(",
        *(f"    {entry!r}," for entry in code.inputs.values()),
        "),",
        "penalty=penalty,",
        f"results={results!r},",
        f"intercept={fit.intercept},",
        f"has_squares={bool(fit.squares)},",
        f"is_plain={code.is_plain},",
        "error=value_errors(MESSAGES),",
    ]
    sections = [
        f"{_docstring([say('numeric.doc_module').render(lang)])[0]}\n\n{imports}",
        _block("def estimate(**inputs):", _manual(solution, code, lang) + _body(code, fit, results)),
        code.penalty,
        runtime,
        _block("MESSAGES = {", [f"{key!r}: {text!r}," for key, text in messages.items()]) + "\n}",
        _block("MODEL = Model(", model) + "\n)\n",
    ]
    return "\n\n\n".join(sections)


def lambdify(solution: Solution) -> Callable[..., Mapping[str, Any]]:
    """The exported `estimate`, raising `SymregError`."""
    module: dict[str, Any] = {"__name__": "symreg.lambdified"}
    exec(compile(python_source(solution), "<lambdified>", "exec"), module)
    module["MODEL"] = module["MODEL"]._replace(error=_symreg_error)
    estimate: Callable[..., Mapping[str, Any]] = module["estimate"]
    return estimate


def _symreg_error(refusal: Refusal) -> SymregError:
    message = Message(f"numeric.{refusal.key}", refusal.details)
    if refusal.member:
        message = say("numeric.in_batch", member=str(refusal.member), text=message)
    return SymregError(message)


def _parameter_numbers(solution: Solution, fit: LinearFit) -> dict[str, int]:
    symbols: list[Node] = [Sym(name) for name in fit.parameters]
    return {key: symbols.index(result.symbol) for key, result in solution.results.items()}


def _body(code: Plan, fit: LinearFit, results: dict[str, int]) -> list[str]:
    general = ["return minimise(MODEL, inputs)"]
    if not code.line:
        return general
    columns = ", ".join(_lookup(code.inputs[name].keywords) for name in code.line)
    entries = ", ".join(f"{key!r}: line[{int(number != fit.intercept)}]" for key, number in results.items())
    return [
        f"if len(inputs) == 2 and (line := quick_line({columns})):",
        f"    return {{{entries}}}",
        *general,
    ]


def _lookup(keywords: tuple[str, ...]) -> str:
    return f"inputs.get({keywords[0]!r}{', ' + _lookup(keywords[1:]) if keywords[1:] else ''})"


def _manual(solution: Solution, code: Plan, lang: str) -> list[str]:
    def described(name: Name, entry: Input) -> str:
        kind = "function" if "function" in entry.traits else "column" if entry.size else "constant"
        return f"    {', '.join(entry.keywords)}: {say(f'numeric.doc_{kind}', name=name).render(lang)}"

    summary, inputs, results, notes = (
        say(f"numeric.doc_{part}").render(lang) for part in ("summary", "inputs", "results", "notes")
    )
    return _docstring(
        [
            *(summary, "", inputs),
            *(described(name, entry) for name, entry in code.inputs.items()),
            *("", results),
            *(f"    {key}: {result.symbol} = {result.formula}" for key, result in solution.results.items()),
            *("", *notes.splitlines(), ""),
        ]
    )


def _docstring(lines: list[str]) -> list[str]:
    """Each character is written as `repr` would, and quotes are escaped, so text stays text."""
    escaped = ["".join('\\"' if char == '"' else repr(char)[1:-1] for char in line) for line in lines]
    return ('"""' + "\n".join(escaped) + '"""').split("\n")


def _block(head: str, lines: list[str]) -> str:
    return "\n".join([head, *(f"    {line}".rstrip() for line in lines)])
