"""Reading ResourceInterpreterCustomizations, and the scripts that Karmada would run with them installed."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from raygate.interpreters.documents import read_documents
from raygate.interpreters.operations import RAY_API_VERSION, RAY_KINDS, Operation
from raygate.verdicts.errors import BadInput

CUSTOMIZATION = "ResourceInterpreterCustomization"
_API_VERSION = "config.karmada.io/v1alpha1"
BUNDLED = Path("pkg/resourceinterpreter/default/thirdparty/resourcecustomizations") / RAY_API_VERSION


@dataclass(frozen=True)
class Customization:
    name: str
    kind: str
    scripts: dict[Operation, str]

    def manifest(self) -> dict[str, Any]:
        return {
            "apiVersion": _API_VERSION,
            "kind": CUSTOMIZATION,
            "metadata": {"name": self.name},
            "spec": {
                "target": {"apiVersion": RAY_API_VERSION, "kind": self.kind},
                "customizations": {op.key: {"luaScript": script} for op, script in self.scripts.items()},
            },
        }


@dataclass(frozen=True)
class Interpreter:
    """The scripts for one kind. Each operation is looked up on its own: first `own`, then `bundled`."""

    kind: str
    own: tuple[Customization, ...]
    bundled: tuple[Customization, ...] = ()

    def scripts(self, operation: Operation) -> list[str]:
        """At most one, except for InterpretDependency."""
        return _scripts(self.own, operation) or _scripts(self.bundled, operation)

    def source(self, operation: Operation) -> str:
        if _scripts(self.own, operation):
            return "own"
        return "bundled" if self.scripts(operation) else "absent"


def _scripts(customizations: Iterable[Customization], operation: Operation) -> list[str]:
    return [one.scripts[operation] for one in customizations if operation in one.scripts]


def bundled_customizations(karmada_source: Path, kind: str) -> tuple[Customization, ...]:
    """What a Karmada source tree ships for the kind: nothing, before v1.16."""
    path = karmada_source / BUNDLED / kind / "customizations.yaml"
    return read_customizations(path).get(kind, ()) if path.exists() else ()


def read_customizations(path: Path) -> dict[str, tuple[Customization, ...]]:
    """The file's customizations of Ray kinds, by kind. Other objects beside them are left alone."""
    objects = [one for document in read_documents(path) for one in _objects(document)]
    documents = [one for one in objects if one.get("kind") == CUSTOMIZATION]
    if not documents:
        kinds = ", ".join(sorted({str(one["kind"]) for one in objects if "kind" in one}))
        raise BadInput(f"{path} is no {CUSTOMIZATION}: it holds {kinds or 'no Kubernetes object'}")

    found: dict[str, tuple[Customization, ...]] = {}
    for document in documents:
        api_version, kind = _target(document)
        if api_version == RAY_API_VERSION and kind in RAY_KINDS:
            found[kind] = (*found.get(kind, ()), _customization(path, document, kind))
    if not found:
        targets = ", ".join(" ".join(_target(one)).strip() or "nothing" for one in documents)
        raise BadInput(
            f"{path} targets no Ray kind: spec.target names {targets}, "
            f"and must name {RAY_API_VERSION} with one of {', '.join(RAY_KINDS)}"
        )
    _refuse_conflicts(path, found)
    return found


def _objects(document: Any) -> list[dict[str, Any]]:
    """`kubectl get -o yaml` wraps its objects in a List."""
    items = _at(document, "items")
    return [one for one in (items if isinstance(items, list) else [document]) if isinstance(one, dict)]


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _target(document: dict[str, Any]) -> tuple[str, str]:
    api_version, kind = (str(_at(document, "spec", "target", key) or "") for key in ("apiVersion", "kind"))
    return api_version, kind


def _customization(path: Path, document: dict[str, Any], kind: str) -> Customization:
    name = _at(document, "metadata", "name")
    if not name or not isinstance(name, str):
        raise BadInput(f"{path}: the customization of {kind} has no metadata.name")
    if document.get("apiVersion") != _API_VERSION:
        raise BadInput(f"{path}: {name} has apiVersion {document.get('apiVersion')}, not {_API_VERSION}")
    entries = _at(document, "spec", "customizations")
    if not entries or not isinstance(entries, dict):
        raise BadInput(f"{path}: {name} has no scripts under spec.customizations")

    operations = {operation.key: operation for operation in Operation}
    scripts = {}
    for key, entry in entries.items():
        # Karmada would drop the key without a word, and run its bundled script instead.
        if key not in operations:
            known = get_close_matches(str(key), operations, n=1) or operations
            raise BadInput(f"{path}: {name} has the unknown operation {key!r}: write {' or '.join(known)}")
        script = _at(entry, "luaScript")
        if not script or not isinstance(script, str):
            raise BadInput(f"{path}: {name} has no text at spec.customizations.{key}.luaScript")
        scripts[operations[key]] = script
    return Customization(name, kind, scripts)


def _refuse_conflicts(path: Path, found: dict[str, tuple[Customization, ...]]) -> None:
    for kind, customizations in found.items():
        for operation in Operation:
            names = [one.name for one in customizations if operation in one.scripts]
            if len(names) > 1 and operation != Operation.DEPENDENCY:
                raise BadInput(
                    f"{path}: {' and '.join(names)} each define {operation.key} for {kind}, "
                    "which Karmada refuses. Give each its own file and --interpreter"
                )
