"""The source of run-time modules, joined so that it stands alone."""

import ast
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_RUNTIME = "symreg.numeric.runtime"


def embedded(modules: Iterable[str]) -> tuple[str, str]:
    """The outside imports, and the code, of these modules and of those that they import."""
    imports: dict[str, set[str]] = {}
    bodies: dict[str, str] = {}

    def include(module: str) -> None:
        statements, body = _split(module)
        for statement in statements:
            if isinstance(statement, ast.Import):
                imports[ast.unparse(statement)] = set()
            elif (source := statement.module or "").startswith(_RUNTIME):
                include(source.rpartition(".")[2])
            else:
                imports.setdefault(f"from {source} import ", set()).update(map(ast.unparse, statement.names))
        bodies[module] = body

    for module in modules:
        include(module)
    heads = sorted(imports, key=lambda head: ("numpy" in head, head.startswith("from"), head))
    return "\n".join(head + ", ".join(sorted(imports[head])) for head in heads), "\n\n\n".join(
        bodies.values()
    )


@cache
def _split(module: str) -> tuple[list[ast.Import | ast.ImportFrom], str]:
    """A module's imports, and what follows them under its summary as a comment."""
    source = (files(_RUNTIME) / f"{module}.py").read_text(encoding="utf-8")
    tree = ast.parse(source)
    imports = [statement for statement in tree.body if isinstance(statement, ast.Import | ast.ImportFrom)]
    code = source.splitlines()[(imports or tree.body[:1])[-1].end_lineno :]
    return imports, f"# --- {ast.get_docstring(tree)}\n" + "\n".join(code)
