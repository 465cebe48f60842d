"""What a person needs to understand a failure, gathered before clean-up."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml

from raygate.kube.objects import Object, name_of
from raygate.kube.pods import logs_or_reason
from raygate.ray.resources import KINDS
from raygate.stack.kuberay import Operator
from raygate.stack.site import Site
from raygate.verdicts.errors import Broken

_KINDS = (*KINDS, "Job", "Pod", "Service", "EndpointSlice", "ResourceQuota")


def collect(site: Site, namespaces: Sequence[str], operator: Operator | None) -> dict[str, str]:
    """As much as can be had: the cluster may be what broke."""
    files: dict[str, str] = {}
    with suppress(Broken):
        for namespace in namespaces:
            files.update(_of_namespace(site, namespace))
        if operator:
            files.update(_of_operator(operator, namespaces))
    return files


def of_environment(site: Site) -> dict[str, str]:
    """For an `error`: the logs of the cluster and of the stack."""
    files: dict[str, str] = {}
    with suppress(Broken):
        files.update(site.cluster.logs())
        for workload in site.workloads.values():
            files.update(workload.logs())
    return files


def _of_namespace(site: Site, namespace: str) -> Iterator[tuple[str, str]]:
    objects = [one for kind in _KINDS for one in site.kube.list(kind, namespace)]
    for one in objects:
        one["metadata"].pop("managedFields", None)
    yield f"{namespace}-objects.yaml", yaml.dump_all(objects, Dumper=yaml.CSafeDumper, sort_keys=False)
    yield f"{namespace}-events.txt", "\n".join(sorted(map(_event_line, site.kube.list("Event", namespace))))
    for pod in (one for one in objects if one["kind"] == "Pod"):
        for container in pod["spec"].get("initContainers", []) + pod["spec"]["containers"]:
            if log := logs_or_reason(site.kube, pod, container["name"], tailLines=300):
                yield f"{namespace}-{name_of(pod)}-{container['name']}.log", log


def _event_line(event: Object) -> str:
    about = event["involvedObject"]
    when = event.get("lastTimestamp") or event["metadata"]["creationTimestamp"]
    what = f"{event.get('reason')}: {event.get('message')}"
    return f"{when} {event.get('type')} {about['kind']}/{about['name']} {what}"


def _of_operator(operator: Operator, namespaces: Sequence[str]) -> Iterator[tuple[str, str]]:
    def concerning_us(text: str) -> str:
        # The operator serves other tests too, and on an existing cluster other people.
        return "\n".join(line for line in text.splitlines() if any(name in line for name in namespaces))

    for name, log in operator.workload.logs(lines=3000).items():
        yield name, concerning_us(log)
    for pod in operator.pods():
        yield f"{name_of(pod)}-scrape.txt", concerning_us(operator.scrape(pod))
