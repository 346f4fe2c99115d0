"""A solution as the source of a NumPy module, and as the function that this source defines."""

from collections.abc import Callable, Mapping
from typing import Any

from symreg.derive.steps import LinearFit, Solution
from symreg.notation.names import Name
from symreg.notation.tree import Node, Sym
from symreg.numeric.embedding import embedded
from symreg.numeric.formula_plan import FormulaPlan, formula_plan
from symreg.numeric.plan import Plan, plan
from symreg.numeric.runtime.inputs import Input, Refusal
from symreg.wording import Message, SymregError, say
from symreg.wording.messages import catalogue


def python_source(solution: Solution, lang: str = "en") -> str:
    """A module that needs only NumPy. Its function `estimate` raises `ValueError` on bad input."""
    fit, modules, parts, body = solution.numeric, [], [], []
    numbers = _parameter_numbers(solution, fit) if fit else {}
    others = {key: result for key, result in solution.results.items() if key not in numbers}
    inputs: dict[Name, Input] = {}
    if fit:
        code = plan(fit, solution.context)
        inputs, modules = code.inputs, ["least_squares"]
        modules += ["line" if len(code.columns) == 2 else "plane"] if code.columns else []
        parts, body = [code.penalty, _fit_model(code, fit, numbers)], _body(code, fit, numbers)
    if others or not fit:
        rest = formula_plan(solution, others, inputs)
        if not fit and not any(rest.outputs[key].inverted for key in others):
            raise SymregError(solution.obstacle or say("numeric.no_function"))
        modules += ["formulas", *(["update"] if rest.update else [])]
        parts += [rest.forms, _formulas_model(rest, inputs)]
        parts += [_block("def fitted(inputs):", body)] if fit else []
        body, inputs = _formulas_body(rest, list(solution.results) if fit else []), rest.inputs
    imports, runtime = embedded(modules)
    messages = {key: text for key, text in catalogue("numeric", lang).items() if not key.startswith("doc_")}
    sections = [
        f"{_docstring([say('numeric.doc_module').render(lang)])[0]}\n\n{imports}",
        _block("def estimate(**inputs):", _manual(solution, inputs, lang) + body),
        *(part for part in parts if part.startswith("def ")),
        runtime,
        _block("MESSAGES = {", [f"{key!r}: {text!r}," for key, text in messages.items()]) + "\n}",
        *(part for part in parts if not part.startswith("def ")),
    ]
    return "\n\n\n".join(sections) + "\n"


def lambdify(solution: Solution) -> Callable[..., Mapping[str, Any]]:
    """The exported `estimate`, raising `SymregError`."""
    module: dict[str, Any] = {"__name__": "symreg.lambdified"}
    exec(compile(python_source(solution), "<lambdified>", "exec"), module)
    for name in module.keys() & {"MODEL", "FORMULAS"}:
        module[name] = module[name]._replace(error=_symreg_error)
    estimate: Callable[..., Mapping[str, Any]] = module["estimate"]
    return estimate


def _model(head: str, inputs: Mapping[Name, Input], fields: list[str]) -> str:
    listed = ["inputs=(", *(f"    {entry!r}," for entry in inputs.values()), "),"]
    return _block(head, [*listed, *fields, "error=value_errors(MESSAGES),"]) + "\n)"


def _fit_model(code: Plan, fit: LinearFit, numbers: dict[str, int]) -> str:
    fields = [
        "penalty=penalty,",
        f"results={numbers!r},",
        f"intercept={fit.intercept},",
        f"has_squares={bool(fit.squares)},",
        f"is_plain={code.is_plain},",
    ]
    return _model("MODEL = Model(", code.inputs, fields)


def _formulas_model(code: FormulaPlan, fitted: Mapping[Name, Input]) -> str:
    fields = [
        f"sizes={code.sizes!r},",
        *("outputs={", *(f"    {key!r}: {output!r}," for key, output in code.outputs.items()), "},"),
        "forms=forms,",
        f"fitted={tuple(entry.keywords[0] for entry in fitted.values())!r},",
    ]
    return _model("FORMULAS = Formulas(", code.inputs, fields)


def _formulas_body(code: FormulaPlan, beside_fit: list[str]) -> list[str]:
    """`beside_fit` has all the results in order, if a fit gives some of them."""
    if beside_fit:
        return [
            "found = evaluate(FORMULAS, inputs)",
            "found |= fitted({k: inputs[k] for e in MODEL.inputs for k in e.keywords if k in inputs})",
            f"found |= {{key: found.pop(key) for key in {beside_fit!r} if key in found}}",
            "return found",
        ]
    if code.update:
        spelled = tuple(code.inputs[name].keywords[0] for name in code.update)
        return [f"return quick_update(inputs, {spelled!r}, lambda given: evaluate(FORMULAS, given))"]
    return ["return evaluate(FORMULAS, inputs)"]


def _symreg_error(refusal: Refusal) -> SymregError:
    message = Message(f"numeric.{refusal.key}", refusal.details)
    if refusal.member:
        message = say("numeric.in_batch", member=str(refusal.member), text=message)
    return SymregError(message)


def _parameter_numbers(solution: Solution, fit: LinearFit) -> dict[str, int]:
    symbols: list[Node] = [Sym(name) for name in fit.parameters]
    found = {key: result.symbol for key, result in solution.results.items()}
    return {key: symbols.index(symbol) for key, symbol in found.items() if symbol in symbols}


def _body(code: Plan, fit: LinearFit, results: dict[str, int]) -> list[str]:
    general = ["return minimise(MODEL, inputs)"]
    if not code.columns:
        return general
    columns = ", ".join(_lookup(code.inputs[name].keywords) for name in code.columns)
    short_cut = f"quick_plane([{columns}], {fit.intercept})"
    if len(code.columns) == 2:
        short_cut = f"quick_line({columns})"
        results = {key: int(number != fit.intercept) for key, number in results.items()}
    entries = ", ".join(f"{key!r}: found[{number}]" for key, number in results.items())
    return [
        f"if len(inputs) == {len(code.columns)} and (found := {short_cut}):",
        f"    return {{{entries}}}",
        *general,
    ]


def _lookup(keywords: tuple[str, ...]) -> str:
    return f"inputs.get({keywords[0]!r}{', ' + _lookup(keywords[1:]) if keywords[1:] else ''})"


def _manual(solution: Solution, entries: Mapping[Name, Input], lang: str) -> list[str]:
    def described(name: Name, entry: Input) -> str:
        kind = "column" if entry.size else ("constant", "vector", "matrix")[len(entry.axes)]
        kind = "function" if "function" in entry.traits else kind
        text = say(f"numeric.doc_{kind}", name=name, **({"axes": "×".join(entry.axes)} if entry.axes else {}))
        return f"    {', '.join(entry.keywords)}: {text.render(lang)}"

    summary, inputs, results, notes = (
        say(f"numeric.doc_{part}").render(lang) for part in ("summary", "inputs", "results", "notes")
    )
    return _docstring(
        [
            *(summary, "", inputs),
            *(described(name, entry) for name, entry in entries.items()),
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
