"""The moments that a problem's own style of names implies: beside x̄ and Pˣ stand ȳ, Pʸ and Pˣʸ."""

from contextlib import suppress
from itertools import product

from symreg.notation.build import call
from symreg.notation.names import Name
from symreg.notation.tree import Node, Sym
from symreg.problems.resolve import resolve
from symreg.problems.scope import Definition, Scope
from symreg.wording import SymregError

_MAX_VECTORS = 6  # their pairs are worked out in advance


def with_moment_names(scope: Scope) -> Scope:
    vectors = [name for name in scope.context.named("random") if name == Name(name.base)][:_MAX_VECTORS]
    moments: dict[Name, Node] = {}
    if any(scope.knows(name.accented("bar")) for name in vectors):
        moments |= {name.accented("bar"): call("E", Sym(name)) for name in vectors}
    if any(scope.knows(Name("P", sup=name.base)) for name in vectors) and not scope.knows(Name("P")):
        moments |= {Name("P", sup=name.base): call("Var", Sym(name)) for name in vectors}
        moments |= {
            Name("P", sup=a.base + b.base): call("Cov", Sym(a), Sym(b)) for a, b in product(vectors, vectors)
        }
    definitions = {}
    for name, moment in moments.items():
        if not scope.knows(name) and name not in scope.synonyms:
            with suppress(SymregError):  # the laws do not give this moment
                definitions[name] = Definition(resolve(moment, scope))
    return scope.defining(definitions)
