"""Karmada under test: a release or a checkout, with its programs, manifests and bundled scripts."""

import json
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from raygate.interpreters.customizations import BUNDLED
from raygate.kube.objects import name_of, read_objects
from raygate.settings import Settings, is_version
from raygate.supply import checkouts, conda, go, stand_in
from raygate.supply.cache import Entry, cached
from raygate.supply.images import Image, program_image
from raygate.supply.pins import pinned
from raygate.supply.platforms import HOST, Platform
from raygate.verdicts.errors import BadInput
from raygate.verdicts.subjects import Subject, baseline_for

MODULE = "github.com/karmada-io/karmada"
NAME = "karmada"
SERVERS = ("aggregated-apiserver", "webhook", "controller-manager", "scheduler")
MANIFESTS = Path("artifacts/deploy")
_CRDS = Path("charts/karmada/_crds/bases")
_PROGRAM_SOURCES = ("cmd", "pkg", "go.mod", "go.sum")


@dataclass(frozen=True)
class KarmadaSource:
    subject: Subject
    checkout: Path | None = None


@cache
def resolve(named: str | None) -> KarmadaSource:
    """What `--karmada` names. A pinned release needs no network for this."""
    releases = pinned("karmada")
    named = named or max(releases, key=Version)
    if not is_version(named):
        return _checkout(Path(named))
    version = "v" + named.removeprefix("v")
    origin = f"{MODULE}@{version}"
    if version in releases:
        checksum = releases[version]["checksum"]
        return KarmadaSource(Subject("interpreter", NAME, version, checksum, True, NAME, version, origin))
    try:
        return KarmadaSource(_candidate(version, _release_data(version).digest, origin, version))
    except BadInput as error:
        raise BadInput(f"{error}. The pinned ones are {', '.join(releases)}") from error


def _checkout(folder: Path) -> KarmadaSource:
    if not all((folder / part).exists() for part in ("go.mod", "cmd/karmadactl", _CRDS, MANIFESTS)):
        raise BadInput(
            f"--karmada {folder} is neither a version (pinned: {', '.join(pinned('karmada'))}) "
            "nor the top of a checkout of Karmada"
        )
    version, tag = checkouts.described(folder), checkouts.nearest_tag(folder)
    subject = _candidate(version, _sources_digest(folder, with_scripts=True), str(folder), tag)
    return KarmadaSource(subject, folder.resolve())


def _candidate(version: str, digest: str, origin: str, near: str | None) -> Subject:
    baseline = baseline_for(near, pinned("karmada"))
    return Subject("interpreter", NAME, version, digest, False, NAME, baseline, origin)


@cache
def _sources_digest(checkout: Path, *, with_scripts: bool) -> str:
    def counts(path: Path) -> bool:
        relative = path.relative_to(checkout)
        compiled = relative.parts[0] in _PROGRAM_SOURCES and not path.name.endswith("_test.go")
        return compiled and (with_scripts or not relative.is_relative_to(BUNDLED))

    return checkouts.tree_digest(checkout, counts)


def _module(release: str) -> Path:
    return go.download(MODULE, release, pinned("karmada").get(release, {}).get("checksum"))


def _release_data(release: str) -> Entry:
    def copy(target: Path) -> None:
        module = _module(release)
        for path in (
            path for part in (BUNDLED, _CRDS, MANIFESTS) for path in (module / part).rglob("*.yaml")
        ):
            copied = target / path.relative_to(module)
            copied.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copied)

    return cached(f"karmada-{release}-data", release, copy, f"downloading Karmada {release}")


def data(source: KarmadaSource) -> Path:
    """A folder laid out like Karmada's repository, with at least its manifests and Ray scripts."""
    return source.checkout or _release_data(source.subject.version).path


def crds(source: KarmadaSource) -> Entry:
    folder = data(source) / _CRDS

    def convert(target: Path) -> None:
        for crd in (crd for path in folder.rglob("*.yaml") for crd in read_objects(path)):
            (target / f"{name_of(crd)}.json").write_text(json.dumps(crd))

    return cached("karmada-crds", checkouts.tree_digest(folder), convert)


def karmadactl(source: KarmadaSource) -> Path:
    return _program(source, "karmadactl", "karmadactl", HOST).path / "karmadactl"


def image(source: KarmadaSource, server: str, settings: Settings, platform: Platform) -> Image:
    """Its program is where the published image has it."""
    name, version = f"karmada-{server}", source.subject.version
    if settings.images == "published" and not source.checkout:
        from raygate.supply import published

        return published.image(name, version, settings, platform)
    return program_image(
        name, version, _program(source, server, f"bin/{name}", platform), platform, f"/bin/{name}"
    )


def _program(source: KarmadaSource, command: str, path: str, platform: Platform) -> Entry:
    version = source.subject.version

    def build(root: Path) -> None:
        if source.checkout:
            go.build_checkout(source.checkout, f"./cmd/{command}", root / path, platform)
        else:
            go.build(_module(version), f"./cmd/{command}", root / path, platform)

    # Only the controller manager runs the scripts that are compiled in, so an edit to one relinks no other.
    sources = source.subject.digest
    if source.checkout and command != "controller-manager":
        sources = _sources_digest(source.checkout, with_scripts=False)
    name = f"karmada-{'checkout' if source.checkout else version}-{command}"
    return cached(name, [sources, platform], build, f"compiling Karmada's {command} {version}")


def kubernetes_image(platform: Platform) -> Image:
    """etcd, and the API server and controller manager that Karmada's own servers stand on."""
    version = pinned("versions")["kubernetes"]
    pins = {
        "etcd": "node",
        **dict.fromkeys(["kube-apiserver", "kube-controller-manager"], f"kubernetes-{version}"),
    }

    # For its C library.
    system = stand_in.image(platform).files

    def copy(root: Path) -> None:
        shutil.copytree(system.path, root, symlinks=True, dirs_exist_ok=True)
        for program, pin in pins.items():
            shutil.copy(conda.programs(pin, platform).path / "bin" / program, root / "bin")

    inputs = [[pinned(f"conda/{pin}") for pin in pins.values()], system.digest]
    files = cached("karmada-kubernetes", inputs, copy)
    return program_image("karmada-kubernetes", version, files, platform, "/bin/kube-apiserver")
