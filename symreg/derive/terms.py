"""The names that a solved problem knows: its results, what its steps define, fitted values and residuals."""

from collections.abc import Mapping
from dataclasses import replace

from symreg.derive.steps import Solution
from symreg.notation.names import Name
from symreg.notation.tree import Alias, Node, Sym, look, names, substitute
from symreg.problems.gaussian import RandomVectors
from symreg.problems.reader import Problem
from symreg.problems.regression import Regression
from symreg.problems.scope import Definition, Scope


def solved_scope(problem: Problem, solution: Solution) -> Scope:
    """Every estimate stands for its formula."""
    found = [result for result in solution.results.values() if isinstance(look(result.symbol), Sym)]
    values = {names(result.symbol, shown=True)[0]: result.formula for result in found}
    aliases = {name: Alias(Sym(name), value) for name, value in values.items()}
    scope = _with_steps(problem, solution, aliases).defining(
        {name: Definition(value) for name, value in values.items() if name not in problem.scope.definitions}
    )
    words = {
        Name(key): names(r.symbol, shown=True)[0] for key, r in solution.results.items() if key == "gain"
    }
    return replace(scope, synonyms={**scope.synonyms, **words})


def free_scope(problem: Problem, solution: Solution) -> Scope:
    """The parameters are free variables, hatted or not."""
    scope = _with_steps(problem, solution, {})
    if not isinstance(problem, Regression):
        return scope
    true = {e.name.without("hat"): e.name for e in problem.estimates if e.name.without("hat") != e.name}
    hats = {name: Sym(estimate) for name, estimate in true.items()}
    definitions = {name: replace(d, value=substitute(d.value, hats)) for name, d in scope.definitions.items()}
    context = replace(
        scope.context, quantities={n: q for n, q in scope.context.quantities.items() if n not in true}
    )
    return replace(scope, context=context, definitions=definitions, synonyms={**scope.synonyms, **true})


def unknowns_of(problem: Problem) -> list[Name]:
    if isinstance(problem, Regression):
        return [estimate.name for estimate in problem.estimates]
    return list(problem.loss.unknowns) if isinstance(problem, RandomVectors) and problem.loss else []


def _with_steps(problem: Problem, solution: Solution, values: Mapping[Name, Node]) -> Scope:
    scope = replace(problem.scope, context=solution.context)
    unknowns = tuple(unknowns_of(problem))
    definitions = {
        name: Definition(value, arguments=unknowns if set(unknowns) & set(names(value)) else ())
        for name, value in solution.named.items()
    }
    if isinstance(problem, Regression):
        definitions = _model_terms(problem) | definitions
        scope = replace(scope, synonyms=_synonyms(problem, {*definitions}))
    scope = replace(scope, definitions=definitions | dict(scope.definitions))
    # Q(a, b) keeps its arguments free; a bare Q is its value at the estimates.
    solved = {name: replace(d, value=substitute(d.value, values)) for name, d in scope.definitions.items()}
    return replace(scope, definitions=solved)


def _model_terms(problem: Regression) -> dict[Name, Definition]:
    model, scope = problem.model, problem.scope
    if model is None:
        return {}
    index = "" if scope.context.has_matrices else scope.index
    response = look(model.response)
    fitted = response.name.accented("hat") if isinstance(response, Sym) else Name("y", ("hat",))
    noise = model.noise.name if model.noise else Name("ε")
    true = {estimate.name: Sym(estimate.name.without("hat")) for estimate in problem.estimates}
    found = {
        fitted: Definition(model.fit, index),
        noise.accented("hat"): Definition(model.residual, index),
    }
    found = {name: definition for name, definition in found.items() if not scope.knows(name)}
    return found | {noise: Definition(substitute(model.residual, true), index)}


def _synonyms(problem: Regression, defined: set[Name]) -> dict[Name, Name]:
    """b₂ for β̂₂, and e for the residual."""
    found = {
        e.name._replace(base="b", accents=accents): e.name
        for e in problem.estimates
        if e.name.base == "β"
        for accents in ((), ("hat",))
    }
    if problem.model:
        noise = problem.model.noise.name if problem.model.noise else Name("ε")
        residuals = [Name("e"), *(Name(letter, ("hat",)) for letter in "εue")]
        found |= dict.fromkeys(residuals, noise.accented("hat"))
    return {
        name: meant for name, meant in found.items() if not problem.scope.knows(name) and name not in defined
    }
