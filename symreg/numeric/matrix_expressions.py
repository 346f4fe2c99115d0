"""Matrix formulas as Python expressions, with `ops` a `runtime.matrices.MatrixArithmetic`."""

from collections.abc import Mapping, Sequence

from symreg.algebra.context import SCALAR, Context, Dim, Shape
from symreg.algebra.shapes import formula_dim, is_identity, shape_of
from symreg.notation.build import MINUS_ONE, integer, unsigned
from symreg.notation.names import Name
from symreg.notation.tree import (
    Add,
    Alias,
    Call,
    Matrix,
    Mul,
    Neg,
    Node,
    Pow,
    Sum,
    Sym,
    Transpose,
    look,
    meaning,
)
from symreg.numeric.expressions import Writer, added, quoted
from symreg.numeric.naming import Namespace
from symreg.wording import SymregError, say


def axes_count(shape: Shape) -> int:
    return 0 if shape == SCALAR else 1 if shape[1] == 1 else 2


class MatrixWriter(Writer):
    """An inverse becomes a solve. What has a name is worked out once, and only if it is needed."""

    def __init__(
        self, space: Namespace, variables: Mapping[Name, str], sizes: Mapping[Name, Name], context: Context
    ) -> None:
        super().__init__(space, variables, sizes)
        self.context = context

    def shape(self, node: Node) -> Shape:
        return shape_of(node, self.context)

    def size(self, dim: Dim) -> str:
        if isinstance(dim, int | Name):
            return str(dim) if isinstance(dim, int) else self.variables[dim]
        return " + ".join(map(self.size, dim))

    def value(self, node: Node) -> str:
        match node:
            case (
                Alias(shown=Call(function="∫"))
                | Alias(shown=Call(function="E" | "Var", given=(_, *_)), meaning=Sym())
            ):
                raise SymregError(say("numeric.unsupported", formula=node))
            case Alias(meaning=Alias() | Sym() | Call(function="identity" | "zeros")):
                return self.value(node.meaning)
            case Sym() if self.context[node.name].role == "size":
                return f"ops.number({self.variables[node.name]})"
            case Transpose():
                return self.value(node.operand) if self.is_scalar(node) else f"{self.factor(node.operand)}.mT"
            case Matrix():
                rows = (f"[{', '.join(map(self.value, row))}]" for row in node.rows)
                return f"ops.blocks([{', '.join(rows)}])"
            case Mul() if not all(map(self.is_scalar, node.factors)):
                return self.product(self.grouped(node.factors), self.shape(node))
            case Pow() if not self.is_scalar(node):
                return self.product([node], self.shape(node))
        return super().value(node)

    def is_scalar(self, node: Node) -> bool:
        return self.shape(node) == SCALAR

    def factor(self, node: Node) -> str:
        return self.operand(node, Add, Neg, Mul, Pow)

    def operand(self, node: Node, *looser: type[Node]) -> str:
        return super().operand(node, *looser, *([Mul] if not self.is_scalar(node) else []))

    def grouped(self, factors: Sequence[Node]) -> list[Node]:
        """The factors, with each run whose product is 1×1 as one: in A·hᵀx, hᵀx scales A."""
        found: list[Node] = []
        for factor in factors:
            found.append(factor)
            rows = [
                k for k, part in enumerate(found) if self.shape(part)[0] == 1 and not self.is_scalar(part)
            ]
            if (
                rows
                and self.shape(factor)[1] == 1
                and not self.is_scalar(factor)
                and len(found) - rows[-1] < len(factors)
            ):
                found[rows[-1] :] = [Mul(tuple(found[rows[-1] :]))]
        return found

    def product(self, factors: Sequence[Node], shape: Shape, right: str = "") -> str:
        """From right to left, so that Xᵀy comes before (XᵀX)⁻¹ is applied. The whole has this `shape`."""
        if not factors:
            return right
        *left, last = factors
        inner = meaning(last)
        if self.is_scalar(last):
            rest = self.product(left, shape, right)
            return f"({self.factor(last)} * {rest})" if rest else self.factor(last)
        if isinstance(inner, Pow):
            return self.power(left, inner, shape, right)
        if right and is_identity(last):
            return self.product(left, shape, right)
        if (
            right
            and isinstance(inner, Add)
            and any(map(is_identity, inner.terms))
            and self.shape(last)[0] not in shape
        ):
            # (I − A)Z is Z − AZ, which never forms an n×n matrix.
            operand, terms = self.once("product", right), map(unsigned, inner.terms)
            parts = [
                "-" * is_negative + self.product(self.grouped(_factors(term)), shape, operand)
                for is_negative, term in terms
            ]
            return self.product(left, shape, f"({added(parts)})")
        return self.product(left, shape, f"({self.factor(last)} @ {right})" if right else self.factor(last))

    def power(self, left: list[Node], node: Pow, shape: Shape, right: str) -> str:
        times, size = integer(node.exponent), self.shape(node)[0]
        if not times or abs(times) > 16:
            raise SymregError(say("numeric.unsupported", formula=node))
        if times != -1:
            one = node.base if times > 0 else Pow(node.base, MINUS_ONE)
            return self.product([*left, *[one] * abs(times)], shape, right)
        matrix, formula = self.factor(node.base), quoted(meaning(node.base))
        if left and not right and not self.is_scalar(rest := Mul(tuple(left))):
            before = self.product(left, self.shape(rest))
            return f"ops.solve({matrix}.mT, {before}.mT, {formula}).mT"
        solved = f"ops.solve({matrix}, {right or f'ops.identity({self.size(size)})'}, {formula})"
        return self.product(left, shape, solved)

    def named(self, node: Node) -> str:
        computed, shown = meaning(node), look(node)
        if computed not in self.shared:
            written = self.summation(computed) if isinstance(computed, Sum) else self.value(computed)
            self.shared[computed] = self.once(
                shown.name.identifier if isinstance(shown, Sym) else "part", written
            )
        return self.shared[computed]

    def once(self, wish: str, written: str) -> str:
        name = self.space.fresh(wish)
        self.statements.append(f"{name} = cache(lambda: {written})")
        return f"{name}()"

    def call(self, node: Call) -> str:
        match node.function, node.args:
            case "identity" | "zeros", sizes:
                return f"ops.{node.function}({', '.join(self.size(formula_dim(size)) for size in sizes)})"
            case "tr" | "det", (matrix,):
                return f"ops.{'trace' if node.function == 'tr' else 'det'}(ops.number({self.value(matrix)}))"
            case "N", (point, mean, cov):
                deviation = f"{self.value(point)} - {self.factor(mean)}"
                return f"ops.density(ops.number({deviation}), {self.value(cov)}, {quoted(meaning(cov))})"
            case Name() as name, args if self.context[name].role != "function":
                raise SymregError(say("numeric.unsupported", formula=node))
            case Name() as name, args if not node.free:
                pairs = ", ".join(f"({self.value(arg)}, {axes_count(self.shape(arg))})" for arg in args)
                shape = ", ".join(map(self.size, self.shape(node)))
                return f"ops.mapped({self.variables[name]}, {quoted(node)}, ({shape}), {pairs})"
        if not all(map(self.is_scalar, node.args)):
            raise SymregError(say("numeric.unsupported", formula=node))
        return super().call(node)


def _factors(node: Node) -> Sequence[Node]:
    return node.factors if isinstance(node, Mul) else [node]
