"""Removing what one environment made in a cluster that stays, and nothing else."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from raygate.clusters.cluster import ENVIRONMENT_LABEL
from raygate.kube.client import Kube, kind_of
from raygate.kube.connection import Refused
from raygate.kube.crds import stored_kind
from raygate.kube.objects import Object, describe, is_terminating, name_of
from raygate.verdicts.deadlines import Deadline
from raygate.verdicts.waiting import NotYet, wait_for

_CRD = "CustomResourceDefinition"
_GONE = Deadline("our objects to go", 180)


def remove_all(kube: Kube, environment: str) -> None:
    ours = f"{ENVIRONMENT_LABEL}={environment}"
    kinds = _deletable_kinds(kube)
    ray_kinds = [kind for kind in kinds if kind.startswith("ray.io/")]

    def labelled(kind: str) -> list[Object]:
        # What we may not list we did not make, and a broken extension's kinds are no concern of ours.
        with suppress(Refused):
            return kube.list(kind, labels=ours)
        return []

    def delete_all_but_crds() -> list[Object]:
        with ThreadPoolExecutor(8) as pool:
            found = [one for some in pool.map(labelled, kinds) for one in some if one["kind"] != _CRD]
            list(pool.map(lambda one: _delete(kube, one), found))
        return found

    def namespaces_gone() -> None:
        namespaces = kube.list("Namespace", labels=ours)
        names = set(map(name_of, namespaces))
        # Their finalizers wait for an operator, which may be going too, to tidy what goes anyway.
        for one in (one for kind in ray_kinds for one in kube.list(kind)):
            if one["metadata"].get("namespace") in names:
                _delete(kube, one, finalizers_too=True)
        _require_none(namespaces)

    def crds_gone() -> None:
        definitions = labelled(_CRD)
        for crd in definitions:
            _delete_unless_used(kube, crd)
        _require_none(definitions)

    # Everything is asked to go before any wait, so that one stuck pod keeps nothing else alive.
    delete_all_but_crds()
    wait_for(namespaces_gone, _GONE)
    wait_for(lambda: _require_none(delete_all_but_crds()), _GONE)
    wait_for(crds_gone, _GONE)


def _require_none(left: list[Object]) -> None:
    if left:
        raise NotYet(f"{describe(left[0])} is still there")


def _delete(kube: Kube, one: Object, *, finalizers_too: bool = False) -> None:
    address = kind_of(one), name_of(one), one["metadata"].get("namespace")
    if not is_terminating(one):
        kube.delete(*address)
    if finalizers_too and one["metadata"].get("finalizers"):
        # It may have gone meanwhile; if not, the next round sees it again.
        with suppress(Refused):
            kube.patch(*address, {"metadata": {"finalizers": None}})


def _delete_unless_used(kube: Kube, crd: Object) -> None:
    """Deleting a CRD deletes its objects. Ours are gone, so any that remain make the CRD someone else's."""
    if not is_terminating(crd) and kube.list(kind_of(stored_kind(crd))):
        kube.patch(_CRD, name_of(crd), None, {"metadata": {"labels": {ENVIRONMENT_LABEL: None}}})
    else:
        _delete(kube, crd)


def _deletable_kinds(kube: Kube) -> list[str]:
    def of_group(version: str) -> list[str]:
        with suppress(Refused):
            served = json.loads(kube.connection.request("GET", f"/api{'s' * ('/' in version)}/{version}"))
            able = [one for one in served["resources"] if {"list", "delete"} <= set(one["verbs"])]
            return [f"{version}/{one['kind']}" for one in able if "/" not in one["name"]]
        return []

    groups = json.loads(kube.connection.request("GET", "/apis"))["groups"]
    versions = ["v1", *(group["preferredVersion"]["groupVersion"] for group in groups)]
    with ThreadPoolExecutor(8) as pool:
        return [kind for kinds in pool.map(of_group, versions) for kind in kinds]
