"""A live Karmada reuses its Lua states, so a script's globals outlive a call. `karmadactl` hides that."""

from typing import Any

from raygate.interpreters.customizations import Customization, Interpreter
from raygate.interpreters.operations import Question


def after_answering(interpreter: Interpreter, earlier: Question) -> Interpreter:
    """The interpreter in a state that has served one call already: loaded, called, and loaded again."""
    operation = earlier.operation
    call = f"{operation.function}({', '.join(map(_literal, earlier.arguments))})"
    # The script starts on the first line, which keeps the line numbers of its errors.
    scripts = [
        f"local function chunk(...) {script}\nend\nchunk()\n{call}\nchunk()\n"
        for script in interpreter.scripts(operation)
    ]
    kind = interpreter.kind
    return Interpreter(kind, tuple(Customization("reused", kind, {operation: script}) for script in scripts))


def _literal(value: Any) -> str:
    match value:
        case None:
            return "nil"
        case dict():
            return "{" + ",".join(f"[{_literal(key)}]={_literal(item)}" for key, item in value.items()) + "}"
        case list():
            return "{" + ",".join(map(_literal, value)) + "}"
        case str():
            return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
        case _:
            return str(value).lower()
