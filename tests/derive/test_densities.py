import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import symreg


@given(st.data())
def test_a_derived_density_matches_a_table_of_probabilities(data):
    """f(a | b) from the factors of a random chain rule, against sums over a random joint table."""
    order = data.draw(st.permutations("xyzw"))
    roles = data.draw(st.lists(st.sampled_from("tg-"), min_size=4, max_size=4).filter(lambda r: "t" in r))
    targets, given_ = (
        [v for v, role in zip("xyzw", roles, strict=True) if role == wanted] for wanted in "tg"
    )
    known = ", ".join(f"f({v}{' | ' * bool(k)}{', '.join(order[:k])})" for k, v in enumerate(order))
    asked = f"f({', '.join(targets)}{' | ' * bool(given_)}{', '.join(given_)})"
    (result,) = symreg.derive(f"known {known}; find {asked}").solution.results.values()
    table = np.random.default_rng(1).uniform(1, 2, (2, 3, 2, 3))

    def marginal(variables):
        return table.sum(axis=tuple(k for k, v in enumerate("xyzw") if v not in variables), keepdims=True)

    def value(node):
        node = getattr(node, "shown", node)
        parts = [value(child) for child in node.children] if not hasattr(node, "function") else []
        if getattr(node, "function", "") == "∫":
            return value(node.args[0]).sum(
                axis=tuple("xyzw".index(str(v)) for v in node.args[1:]), keepdims=True
            )
        if hasattr(node, "function"):
            return marginal([*map(str, node.children)]) / marginal([*map(str, node.given)])
        return (
            parts[0] / parts[1]
            if hasattr(node, "top")
            else list(itertools.accumulate(parts, np.multiply))[-1]
        )

    np.testing.assert_allclose(value(result.formula), marginal(targets + given_) / marginal(given_))
