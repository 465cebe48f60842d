"""What a pod's status means."""

from raygate.host.files import last_lines
from raygate.kube.client import Kube
from raygate.kube.connection import Refused
from raygate.kube.objects import Object, describe, name_of

_NO_IMAGE = ("ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName")


def container_statuses(pod: Object) -> list[Object]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def missing_image(pod: Object) -> str | None:
    """Why the node cannot get one of the pod's images, if it cannot."""
    for container in container_statuses(pod):
        waiting = container["state"].get("waiting", {})
        if waiting.get("reason") in _NO_IMAGE:
            return f"{describe(pod)} cannot get its image: {waiting.get('message', waiting['reason'])}"
    return None


def crash(kube: Kube, pod: Object, *, allowed_restarts: int = 0) -> str | None:
    """How a container of the pod died, with the end of its log, if one did."""
    for container in container_statuses(pod):
        ended_now = container["state"].get("terminated", {})
        ended = ended_now if ended_now.get("exitCode") else container["lastState"].get("terminated")
        if ended and container["restartCount"] + (ended is ended_now) > allowed_restarts:
            # A container that has not been started again still has its log under the plain name.
            previous = "true" if "running" in container["state"] else None
            log = logs_or_reason(kube, pod, container["name"], previous=previous, tailLines=40)
            how = f"exited with status {ended['exitCode']} {ended.get('message', '')}".rstrip()
            return f"{container['name']} in {describe(pod)} {how}\n{last_lines(log)}"
    return None


def logs_or_reason(kube: Kube, pod: Object, container: str, **query: object) -> str:
    try:
        return kube.logs(name_of(pod), pod["metadata"]["namespace"], container, **query)
    except Refused as refusal:
        return f"(no log: {refusal.reason})"


def state_of(pod: Object) -> str:
    """One line on why the pod is, or is not, ready."""
    status = pod.get("status", {})
    waiting = [
        one["state"]["waiting"].get("reason") for one in container_statuses(pod) if "waiting" in one["state"]
    ]
    unmet = [one.get("message") for one in status.get("conditions", []) if one["status"] != "True"]
    return ": ".join(filter(None, [name_of(pod), status.get("phase"), *waiting[:1], *unmet[-1:]]))
