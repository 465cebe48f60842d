"""A pod that sends requests, as an application in the cluster would."""

import json
import re
from dataclasses import dataclass

from raygate.kube import pods as pod_status
from raygate.ray.resources import RayResources
from raygate.verdicts.deadlines import PODS_READY
from raygate.verdicts.errors import Violation
from raygate.verdicts.waiting import NotYet, wait_for

_NAME = "client"
# Each request has a connection of its own, since a Service picks its endpoint once for each.
_REQUESTS = r"""
for _ in $(seq "$2"); do
  reply=$(socat -t 10 - "TCP4:$1,connect-timeout=5,shut-none" 2>&1 <<<$'GET / HTTP/1.0\r\n\r')
  echo "${reply//[$'\r\n']/ }"
  # Silence is slow, and one shows it.
  [[ $reply == *"timed out"* || -z $reply ]] && break
done
"""


@dataclass(frozen=True)
class Reply:
    """What the application in `fixtures/serve/whoami.py` said, or else what went wrong."""

    entered_at: str = ""
    """The address of the pod whose Serve proxy took the connection."""
    replica_in: str = ""
    """The name of the pod that worked out the answer."""
    failure: str = ""

    @property
    def is_refusal(self):
        return self.failure.endswith("Connection refused")


@dataclass(frozen=True)
class Client:
    ray: RayResources

    def ask(self, address, times=24):
        """With two endpoints, 24 requests miss one of them once in eight million times."""
        _, output = self._run("bash", "-c", _REQUESTS, "requests", address, str(times))
        return [_reply(line) for line in output.splitlines()]

    def require_connection(self, address):
        __tracebackhide__ = True
        status, output = self._run("socat", "-u", "OPEN:/dev/null", f"TCP4:{address},connect-timeout=5")
        if status:
            raise Violation("unreachable", f"{address} takes no connection", found=output.strip())

    def _run(self, *command):
        return self.ray.kube.execute(_NAME, self.ray.namespace, command, timeout=300)


def start_client(ray):
    container = {"name": _NAME, "image": ray.stand_in_image, "command": ["sleep", "infinity"]}
    spec = {"containers": [container], "terminationGracePeriodSeconds": 0}
    metadata = {"name": _NAME, "namespace": ray.namespace}
    ray.kube.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})

    def running():
        pod = ray.kube.get("Pod", _NAME, ray.namespace)
        if pod["status"]["phase"] != "Running":
            raise NotYet(pod_status.state_of(pod))

    wait_for(running, PODS_READY)
    return Client(ray)


def _reply(line):
    if answer := re.fullmatch(r'HTTP/1\.\d 200 .*(\{"entered_at".*\}).*', line):
        return Reply(**json.loads(answer[1]))
    # socat begins its messages with the time and its process id, and HTTP its own with the status.
    return Reply(failure=re.sub(r"^\S+ \S+ socat\[\d+\] E |  .*", "", line) or "no answer")
