"""CRDs that come to a cluster whose controllers already run."""

import uuid
from collections.abc import Sequence

from raygate.kube.client import Kube, kind_of
from raygate.kube.crds import stored_kind
from raygate.kube.objects import Object
from raygate.verdicts.deadlines import CRDS_SERVED
from raygate.verdicts.waiting import NotYet, wait_for


def wait_for_collector(kube: Kube, definitions: Sequence[Object], namespace: str) -> None:
    """Returns once the garbage collector knows the new kinds, which it looks for only every 30 s.

    Until then, the pods of a deleted RayCluster would stay. The proof is that it collects an orphan of each.
    """
    nobody = {"apiVersion": "v1", "kind": "ConfigMap", "name": "nobody", "uid": str(uuid.uuid4())}
    metadata = {"name": "orphan", "namespace": namespace, "ownerReferences": [nobody]}
    orphans = [kube.create(stored_kind(crd) | {"metadata": metadata}) for crd in definitions]

    def all_collected() -> None:
        for orphan in orphans:
            if kube.find(kind_of(orphan), "orphan", namespace):
                raise NotYet(f"the garbage collector does not know the kind {orphan['kind']}")

    wait_for(all_collected, CRDS_SERVED)
