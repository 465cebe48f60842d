"""The KubeRay operator under test: a release, a checkout or an image, with its CRDs and RBAC."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

from raygate.kube.objects import Object, name_of, read_objects
from raygate.settings import Settings, is_version
from raygate.supply import archives, checkouts, go
from raygate.supply.cache import Entry, cached, file_digest
from raygate.supply.images import Image, program_image
from raygate.supply.pins import pinned
from raygate.supply.platforms import Platform
from raygate.verdicts.errors import BadInput
from raygate.verdicts.subjects import Subject, baseline_for

MODULE = "github.com/ray-project/kuberay/ray-operator"


@dataclass(frozen=True)
class OperatorSource:
    subject: Subject
    release: str
    """The release whose module gives whatever the source itself lacks."""
    checkout: Path | None = None
    """A working tree's `ray-operator` folder."""
    image_name: str | None = None
    """An image's reference, or the path of its archive."""
    installed: tuple[str, str] | None = None
    """The namespace and name of an existing cluster's own Deployment, which we never change."""

    @property
    def repository(self) -> Path | None:
        """The top of a full checkout, which also holds the dashboard, the chart and the API server."""
        return (
            self.checkout.parent if self.checkout and (self.checkout.parent / "helm-chart").is_dir() else None
        )


def releases() -> list[str]:
    return list(pinned("kuberay"))


def resolve(named: str | None, baseline: str | None = None) -> OperatorSource:
    """What `--kuberay` names. A pinned release needs no network for this."""
    named = named or pinned("versions")["kuberay"]
    if is_version(named):
        return _release(_with_v(named), baseline)
    path = Path(named)
    if path.is_dir():
        return _checkout(path, baseline)
    if not path.is_file() and (named.startswith(("/", ".", "~")) or not {":", "@"} & set(named)):
        raise BadInput(
            f"--kuberay {named} is no version (pinned: {', '.join(releases())}), "
            "no folder or file, and no image reference with a tag"
        )
    if path.is_file():
        return _image(named, archives.tag_in(path), file_digest(path), baseline)
    return of_image(named, baseline)


def of_image(name: str, baseline: str | None) -> OperatorSource:
    reference, _, digest = name.partition("@")
    return _image(name, reference.rpartition("/")[2].partition(":")[2], digest, baseline)


def _image(name: str, tag: str, digest: str, baseline: str | None) -> OperatorSource:
    subject = _candidate(tag or "image", digest, name, tag, baseline)
    return OperatorSource(subject, str(subject.baseline), image_name=name)


def _with_v(version: str) -> str:
    return "v" + version.removeprefix("v")


def _release(version: str, baseline: str | None) -> OperatorSource:
    origin = f"{MODULE}@{version}"
    if version in releases() and _with_v(baseline or version) == version:
        checksum = pinned("kuberay")[version]
        return OperatorSource(
            Subject("operator", "kuberay", version, checksum, True, "kuberay", version, origin), version
        )

    def write_digest(folder: Path) -> None:
        (folder / "digest").write_text(checkouts.tree_digest(module_of(version)))

    try:
        digest = (cached(f"kuberay-{version}-digest", origin, write_digest).path / "digest").read_text()
    except BadInput as error:
        raise BadInput(f"{error}. The pinned ones are {', '.join(releases())}") from error
    return OperatorSource(_candidate(version, digest, origin, version, baseline), version)


def _checkout(folder: Path, baseline: str | None) -> OperatorSource:
    operator = folder / "ray-operator" if (folder / "ray-operator").is_dir() else folder
    if not all(
        (operator / part).exists() for part in ("go.mod", "main.go", "config/crd/bases", "config/rbac")
    ):
        raise BadInput(f"{folder} is neither KubeRay's repository nor its ray-operator folder")
    version, tag = checkouts.described(operator), checkouts.nearest_tag(operator)
    subject = _candidate(version, checkouts.tree_digest(operator), str(folder), tag, baseline)
    return OperatorSource(subject, str(subject.baseline), checkout=operator.resolve())


def _candidate(version: str, digest: str, origin: str, near: str | None, baseline: str | None) -> Subject:
    if baseline and _with_v(baseline) not in releases():
        raise BadInput(f"--baseline {baseline} is not pinned; choose from {', '.join(releases())}")
    inherited = _with_v(baseline) if baseline else baseline_for(near, releases())
    return Subject("operator", "kuberay", version, digest, False, "kuberay", inherited, origin)


def module_of(release: str) -> Path:
    return go.download(MODULE, release, pinned("kuberay").get(release))


def image(source: OperatorSource, settings: Settings, platform: Platform) -> Image:
    if source.image_name or (settings.images == "published" and not source.checkout):
        from raygate.supply import published

        if source.image_name:
            return published.pull("kuberay", source.image_name, settings, platform)
        return published.image("kuberay", source.release, settings, platform)

    def build(root: Path) -> None:
        if source.checkout:
            go.build_checkout(source.checkout, ".", root / "manager", platform)
        else:
            go.build(module_of(source.release), ".", root / "manager", platform)

    name = "kuberay-checkout" if source.checkout else f"kuberay-{source.release}"
    version = source.subject.version
    files = cached(
        name, [source.subject.digest, platform], build, f"compiling the KubeRay operator {version}"
    )
    return program_image("kuberay", version, files, platform, "/manager")


def crds(source: OperatorSource) -> Entry:
    return _as_json(source, "crds", "config/crd/bases", lambda folder: sorted(folder.glob("*.yaml")))


def rbac(source: OperatorSource) -> list[Object]:
    """The objects that the operator's own kustomization installs, as yet without a namespace."""

    def listed(folder: Path) -> list[Path]:
        return [folder / name for name in read_objects(folder / "kustomization.yaml")[0]["resources"]]

    files = _as_json(source, "rbac", "config/rbac", listed).path
    return [json.loads(path.read_bytes()) for path in sorted(files.iterdir())]


def _as_json(source: OperatorSource, what: str, part: str, choose: Callable[[Path], list[Path]]) -> Entry:
    def convert(target: Path) -> None:
        folder = (source.checkout or module_of(source.release)) / part
        try:
            for one in (one for path in choose(folder) for one in read_objects(path)):
                (target / f"{one['kind']}-{name_of(one)}.json").write_text(json.dumps(one))
        except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError) as error:
            raise BadInput(f"cannot read the manifests in {folder}: {error}") from error

    inputs = checkouts.tree_digest(source.checkout / part) if source.checkout else source.release
    return cached(f"kuberay-{'checkout' if source.checkout else source.release}-{what}", inputs, convert)
