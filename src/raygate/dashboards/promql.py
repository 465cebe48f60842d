"""Taking a query apart and printing its parts again."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import promql_parser

STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*+"' + r"|'(?:\\.|[^'\\])*+'|`[^`]*`|#.*")
_STAND_IN = re.compile(r'"?__text(\d+)__"?')
# The parser recurses, in native code.
_LONGEST_SKELETON = 5_000


class Query:
    """A parsed query. Raises ValueError if the parser does not know its syntax.

    The parser prints strings without their escapes, so it is given stand-ins for them.
    """

    def __init__(self, expr: str) -> None:
        self._strings: list[str] = []
        skeleton = STRING_OR_COMMENT.sub(self._stand_in, expr)
        if len(skeleton) > _LONGEST_SKELETON:
            raise ValueError("the query is too long to take apart")
        self.root: Any = promql_parser.parse(skeleton)

    def _stand_in(self, found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return ""
        self._strings.append(found[0])
        return f'"__text{len(self._strings) - 1}__"'

    def printed(self, node: object) -> str:
        return _STAND_IN.sub(lambda found: self._strings[int(found[1])], str(node))

    def literal(self, stand_in: str) -> str:
        """The text that a matcher's value stands for."""
        written = self.printed(stand_in)
        if written.startswith("`") or "\\" not in written:
            return written[1:-1]
        return str(ast.literal_eval(written))

    def selectors(self, node: Any = None) -> Iterator[Any]:
        node = node or self.root
        if isinstance(node, promql_parser.VectorSelector):
            yield node
        for child in children(node):
            yield from self.selectors(child)

    def with_matchers(self, matchers: list[str]) -> str:
        """The query with these added to every selector."""
        self._strings.append(",".join(matchers))
        marker = promql_parser.Matcher(
            promql_parser.MatchOp.Equal, "__added__", f"__text{len(self._strings) - 1}__"
        )

        def extended(node: Any) -> Any:
            if not isinstance(node, promql_parser.VectorSelector):
                return None
            name, _, rest = str(node).partition("{")
            return promql_parser.parse(f"{name}{{{marker},{rest}")

        return self.printed(
            str(promql_parser.transform(self.root, post_visit=extended)).replace("__added__=", "")
        )


def children(node: Any) -> list[Any]:
    match node:
        case promql_parser.BinaryExpr():
            return [node.lhs, node.rhs]
        case promql_parser.Call():
            return list(node.args)
        case promql_parser.MatrixSelector():
            return [node.vector_selector]
    return [node.expr] if hasattr(node, "expr") else []
