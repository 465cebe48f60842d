"""The interpreters under test: Karmada's bundled ones and ours, or the user's files."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from raygate.interpreters.customizations import (
    Customization,
    Interpreter,
    bundled_customizations,
    read_customizations,
)
from raygate.interpreters.operations import RAY_KINDS, Operation
from raygate.locations import FIXTURES
from raygate.settings import Settings
from raygate.supply import karmada
from raygate.supply.cache import file_digest
from raygate.supply.pins import pinned
from raygate.verdicts.subjects import Subject

REFERENCE = "reference"


@dataclass(frozen=True, eq=False)
class InterpreterSource:
    """What one subject has to say of one kind."""

    subject: Subject
    kind: str
    karmada: karmada.KarmadaSource
    customizations: tuple[Customization, ...] = ()
    """What a user would install: nothing, for Karmada's own."""

    @cached_property
    def interpreter(self) -> Interpreter:
        bundled = bundled_customizations(karmada.data(self.karmada), self.kind)
        if self.customizations:
            return Interpreter(self.kind, self.customizations, bundled)
        return Interpreter(self.kind, bundled)

    @cached_property
    def operations(self) -> set[Operation]:
        """Those that some script answers. With a pinned Karmada, this downloads nothing."""
        if self.karmada.subject.pinned:
            return _defined(self.customizations) | _bundled_with(self.karmada.subject.version, self.kind)
        return {operation for operation in Operation if self.interpreter.scripts(operation)}

    @property
    def baseline_operations(self) -> set[Operation]:
        if self.subject.ancestor == REFERENCE:
            return _defined(_reference()[self.kind])
        return _bundled_with(self.subject.baseline, self.kind) if self.subject.baseline else set()


def _defined(customizations: tuple[Customization, ...]) -> set[Operation]:
    return {operation for one in customizations for operation in one.scripts}


def _bundled_with(release: str, kind: str) -> set[Operation]:
    names = pinned("karmada")[release]["operations"][kind]
    return {operation for operation in Operation if operation in names}


@cache
def resolve(settings: Settings) -> list[InterpreterSource]:
    """Raises `BadInput` for a wrong `--karmada` or `--interpreter`."""
    host = karmada.resolve(settings.karmada)
    files = list(dict.fromkeys(settings.interpreter))
    if files:
        return [source for path, name in _named(files).items() for source in _of_file(path, name, host)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in _reference_files())).hexdigest()
    ours = Subject(
        "interpreter", REFERENCE, "", f"sha256:{digest}", True, REFERENCE, None, "fixtures/interpreters"
    )
    return [
        *(InterpreterSource(host.subject, kind, host) for kind in RAY_KINDS),
        *(InterpreterSource(ours, kind, host, own) for kind, own in _reference().items()),
    ]


def _named(files: list[Path]) -> dict[Path, str]:
    """Names that are unique, and that pytest leaves as they are in a test's id."""
    names: dict[Path, str] = {}
    for path in files:
        name = re.sub(r"[^A-Za-z0-9._-]", "_", path.name)
        taken = name in (*names.values(), karmada.NAME, REFERENCE)
        names[path] = f"{name}.{len(names) + 1}" if taken else name
    return names


def _of_file(path: Path, name: str, host: karmada.KarmadaSource) -> list[InterpreterSource]:
    sources = []
    for kind, customizations in read_customizations(path).items():
        ancestors = {
            f"declarative-configuration-{kind.lower()}": (karmada.NAME, host.subject.baseline),
            _reference()[kind][0].name: (REFERENCE, None),
        }
        known = [ancestors[one.name] for one in customizations if one.name in ancestors]
        ancestor, baseline = known[0] if known else (None, None)
        subject = Subject("interpreter", name, "", file_digest(path), False, ancestor, baseline, str(path))
        sources.append(InterpreterSource(subject, kind, host, customizations))
    return sources


def _reference_files() -> list[Path]:
    return sorted((FIXTURES / "interpreters").glob("*.yaml"))


@cache
def _reference() -> dict[str, tuple[Customization, ...]]:
    return {kind: found for path in _reference_files() for kind, found in read_customizations(path).items()}
