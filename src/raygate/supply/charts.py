"""The Helm chart that installs the operator, the user's values for it, and Helm itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from packaging.version import InvalidVersion, Version

from raygate.settings import Settings
from raygate.supply import checkouts, conda
from raygate.supply.kuberay import OperatorSource
from raygate.supply.pins import pinned
from raygate.verdicts.errors import BadInput, Violation

_IN_REPOSITORY = "helm-chart/kuberay-operator"
# The value under `metrics.serviceMonitor` that labels the ServiceMonitor, and the first chart to read it.
_LABEL_KEYS = {"selector": Version("1.4.0"), "additionalLabels": Version("1.7.0")}


@dataclass(frozen=True)
class Chart:
    folder: Path
    values_files: tuple[Path, ...]

    def check(self) -> None:
        """Refuses the user's mistakes. What is wrong inside the chart is a verdict, and comes later."""
        if not (self.folder / "Chart.yaml").is_file():
            raise BadInput(
                f"{self.folder} is no chart: it has no Chart.yaml. Unpack one with `helm pull --untar`"
            )
        for key in ("singleNamespaceInstall", "watchNamespace"):
            if self.given(key):
                raise BadInput(f"leave {key} out of --helm-values: each test makes a namespace of its own")

    @property
    def digest(self) -> str:
        return checkouts.tree_digest(self.folder)

    @property
    def values(self) -> list[str]:
        """The user's files as plain YAML, however they were saved."""
        return [yaml.safe_dump(_mapping(path)) for path in self.values_files]

    @property
    def version(self) -> str:
        try:
            return str(_mapping(self.folder / "Chart.yaml").get("version", ""))
        except BadInput as error:
            raise Violation("chart-invalid", "the chart's Chart.yaml is unreadable", found=error) from error

    @property
    def label_keys(self) -> list[str]:
        """Where users of this version put the ServiceMonitor's labels, so that a renamed key is caught.

        KubeRay's development branch has a version older than any release, and may read either.
        """
        try:
            version = Version(Version(self.version).base_version)
        except InvalidVersion:
            return list(_LABEL_KEYS)
        return [key for key, since in _LABEL_KEYS.items() if since <= version][-1:] or list(_LABEL_KEYS)

    @property
    def given_labels(self) -> dict[str, str]:
        """What the user's values want on the ServiceMonitor, whether or not this chart reads that key."""
        given = (self.given("metrics", "serviceMonitor", key) for key in _LABEL_KEYS)
        return {str(k): str(v) for labels in given if isinstance(labels, dict) for k, v in labels.items()}

    def given(self, *path: str) -> Any:
        """A value from the last of the user's files that sets it."""
        for file in reversed(self.values_files):
            node: Any = _mapping(file)
            for key in path:
                node = node.get(key) if isinstance(node, dict) else None
            if node is not None:
                return node
        return None


def chosen(settings: Settings, source: OperatorSource) -> Chart | None:
    """`--chart`, or that of the repository that `--kuberay` names. Its `ray-operator` folder has none."""
    folder = settings.chart
    if not folder and source.repository and source.repository == Path(source.subject.origin).resolve():
        folder = source.repository / _IN_REPOSITORY
    if not folder and settings.helm_values:
        raise BadInput("--helm-values needs a chart: give --chart, or KubeRay's repository as --kuberay")
    return Chart(folder, settings.helm_values) if folder else None


def _mapping(path: Path) -> dict[str, Any]:
    try:
        documents = [one for one in yaml.load_all(path.read_bytes(), yaml.CSafeLoader) if one is not None]
    except (OSError, yaml.YAMLError) as error:
        raise BadInput(f"cannot read {path}: {error}") from error
    if len(documents) > 1 or not all(isinstance(one, dict) for one in documents):
        raise BadInput(f"{path} must hold one YAML mapping")
    return documents[0] if documents else {}


def helm() -> Path:
    return conda.programs("helm").path / "bin/helm"


def helm_version() -> str:
    return str(pinned("conda/helm")["specs"][0].partition("==")[2])
