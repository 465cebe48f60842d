"""Stand-in pods for the states that a plain one cannot reach. The operator still writes every status."""

from raygate.kube.objects import Object
from raygate.locations import FIXTURES
from raygate.ray.builders import stand_in_template

_DASHBOARD_PORT, _SERVE_PORT = 8265, 8000


def unschedulable(image: str) -> Object:
    """A pod that stays pending, and so costs the node nothing."""
    template = stand_in_template(image)
    template["spec"]["nodeSelector"] = {"raygate.io/no-such-node": "true"}
    return template


def answering(image: str) -> Object:
    """A head that answers the operator's calls to Ray, so that a job can end and a service be ready."""
    template = stand_in_template(image)
    container = template["spec"]["containers"][0]
    script = (FIXTURES / "images" / "stand-in-ray-api.sh").read_text()
    container["env"].append({"name": "STAND_IN_API", "value": script})
    listeners = (
        f"socat TCP4-LISTEN:{port},reuseaddr,fork 'EXEC:bash /tmp/api' &"
        for port in (_DASHBOARD_PORT, _SERVE_PORT)
    )
    # The operator puts this in front of its own command.
    container["args"] = [f"{{ printenv STAND_IN_API >/tmp/api; {' '.join(listeners)} }}"]
    return template
