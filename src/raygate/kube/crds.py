"""Installing CustomResourceDefinitions."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from raygate.kube.client import Kube, kind_of
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, name_of
from raygate.verdicts.deadlines import CRDS_SERVED
from raygate.verdicts.waiting import NotYet, wait_for


def read(folder: Path) -> list[Object]:
    """CRDs are cached as JSON, since parsing KubeRay's as YAML takes seconds."""
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


def stored_kind(crd: Object) -> Object:
    """The `apiVersion` and `kind` of the CRD's objects."""
    spec = crd["spec"]
    stored = next(version["name"] for version in spec["versions"] if version["storage"])
    return {"apiVersion": f"{spec['group']}/{stored}", "kind": spec["names"]["kind"]}


def serve(kube: Kube, crds: Sequence[Object]) -> None:
    """Creates or replaces the CRDs side by side, and returns once their kinds can be used."""

    def install(crd: Object) -> None:
        # Server-side apply would cost the API server seconds for each of KubeRay's megabyte-sized schemas.
        try:
            kube.create(crd)
        except Refused as refusal:
            if refusal.status != 409:
                raise
            replacement = [{"op": "replace", "path": "/spec", "value": crd["spec"]}]
            kube.patch("CustomResourceDefinition", name_of(crd), None, replacement)

    def all_served() -> None:
        for crd in crds:
            if not kube.serves(kind_of(stored_kind(crd))):
                raise NotYet(f"{name_of(crd)} is not served")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(install, crds))
    wait_for(all_served, CRDS_SERVED)
