"""From a linear fit to the code that is particular to it: its inputs and its penalty."""

from collections.abc import Iterator
from dataclasses import dataclass

from symreg.algebra.context import Context
from symreg.derive.steps import LinearFit, Squares
from symreg.notation.build import ONE, integer, mul, unsigned
from symreg.notation.names import Name
from symreg.notation.tree import Call, Index, Node, Relation, Sum, Sym, meaning, names, walk
from symreg.numeric.expressions import Writer, quoted
from symreg.numeric.naming import Namespace, keywords
from symreg.numeric.runtime.inputs import Input

_RESERVED = ("ops", "len", "Squares")  # all that the body of `penalty` calls


@dataclass(frozen=True)
class Plan:
    """`penalty` is the source of that function; `columns` has regressors and response, if all are inputs."""

    inputs: dict[Name, Input]
    penalty: str
    is_plain: bool
    columns: tuple[Name, ...]


def plan(fit: LinearFit, context: Context) -> Plan:
    formulas = list(_formulas(fit))
    sizes = column_sizes(formulas, context)
    functions = user_functions(formulas)
    lengths = list(dict.fromkeys(sizes.values()))
    others = [name for formula in formulas for name in names(formula) if name not in lengths]
    symbols = list(dict.fromkeys([*sizes, *others, *functions]))
    space = Namespace(_RESERVED)
    variables = {name: space.fresh(name.identifier) for name in (*lengths, *symbols)}
    inputs = {
        name: Input(
            spellings,
            variables[sizes[name]] if name in sizes else "",
            ("function",) if name in functions else tuple(sorted(context[name].traits)),
        )
        for name, spellings in keywords(symbols).items()
    }
    writer = Writer(space, variables, sizes)
    conditions = [c for c in context.conditions if set(names(c)) <= set(variables)]
    for condition in conditions:
        _require(condition, writer)
    if fit.squares:
        parts = [_squares(squares, writer) for squares in fit.squares]
    else:
        rows = zip(fit.matrix, fit.vector, strict=True)
        parts = [f"[{', '.join(map(writer.value, (*row, value)))}]" for row, value in rows]
    body = [*writer.statements, f"return [{', '.join(parts)}]"]
    penalty = "\n    ".join([f"def penalty({', '.join(['ops', *variables.values()])}):", *body])
    is_plain = all(map(_is_plain, fit.squares))
    is_free = not conditions and not any(entry.traits for entry in inputs.values())
    return Plan(inputs, penalty, is_plain, _columns(fit, sizes) if is_free else ())


def user_functions(formulas: list[Node]) -> list[Name]:
    calls = (part for formula in formulas for part in walk(formula) if isinstance(part, Call))
    return [call.function for call in calls if isinstance(call.function, Name)]


def _formulas(fit: LinearFit) -> Iterator[Node]:
    for squares in fit.squares:
        for body in (squares.response, *squares.regressors, squares.weight, squares.scale):
            yield Sum(body, squares.index, squares.lower, squares.upper) if squares.lower else body
    if not fit.squares:
        yield from fit.vector
        yield from (entry for row in fit.matrix for entry in row)


def column_sizes(formulas: list[Node], context: Context) -> dict[Name, Name]:
    """A column has n observations, unless every sum over it stops at one other symbol: a second sample."""
    size = context.named("size")[0]
    limits: dict[Name, set[Node | None]] = {}
    for formula in formulas:
        for part in walk(formula):
            if isinstance(part, Sym) and part.index:
                limits.setdefault(part.name, set())
    for total in (part for formula in formulas for part in walk(formula) if isinstance(part, Sum)):
        for part in walk(total.body):
            if isinstance(part, Sym) and total.index in part.free:
                limits[part.name].add(total.upper)
    return {
        column: upper.name if len(uppers) == 1 and isinstance(upper := next(iter(uppers)), Sym) else size
        for column, uppers in limits.items()
    }


def _require(condition: Relation, writer: Writer) -> None:
    """The boundary is allowed, as λ = 0 is: a formula that has no value there says so itself."""
    columns = [name for name in names(condition) if name in writer.sizes]
    if len(condition.free) > 1 or (condition.free and not columns):
        return
    for index in condition.free:
        writer.open(index, ONE, Sym(writer.sizes[columns[0]]))
    left, right = map(writer.value, condition.sides)
    writer.statements.append(f"ops.require({left} >= {right}, {quoted(condition)}, 'broken')")


def _squares(squares: Squares, writer: Writer) -> str:
    count = "1"
    if squares.lower and squares.upper:
        count = f"len({writer.open(squares.index, squares.lower, squares.upper)})"
    factor = mul(squares.scale, squares.weight)
    weight = writer.value(factor)
    if not weight.isdigit():
        weight, written = writer.space.fresh("weight"), weight
        check = f"ops.require({weight} >= 0, {quoted(factor)}, 'negative_weight')"
        writer.statements += [f"{weight} = {written}", check]
    response, regressors = writer.value(squares.response), ", ".join(map(writer.value, squares.regressors))
    name = writer.space.fresh("squares")
    writer.statements.append(
        f"{name} = Squares(weight={weight}, response={response}, regressors=[{regressors}], rows={count})"
    )
    return name


def _is_plain(squares: Squares) -> bool:
    parts = (squares.scale, squares.weight, squares.response, *squares.regressors)
    bare = [meaning(unsigned(part)[1]) for part in parts]
    numbers = (integer(part) for part in bare if not isinstance(part, Sym | Index))
    return all(number is not None and number < 2**24 for number in numbers)


def _columns(fit: LinearFit, sizes: dict[Name, Name]) -> tuple[Name, ...]:
    if len(fit.squares) != 1 or len(fit.parameters) < 2:
        return ()
    (squares,) = fit.squares
    parts = [*squares.regressors, squares.response]
    level = ONE if fit.intercept is None else parts.pop(fit.intercept)
    found = [part.name for part in parts if isinstance(part, Sym) and part.index == Index(squares.index)]
    if (
        len(set(found)) == len(parts)
        and {squares.scale, squares.weight, squares.lower, level} == {ONE}
        and {Sym(sizes[name]) for name in found} == {squares.upper}
    ):
        return tuple(found)
    return ()
