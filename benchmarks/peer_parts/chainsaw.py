"""Chainsaw, from its pinned module, and the scenarios in its language."""

from urllib.parse import quote

import yaml

from benchmarks.peer_parts.scenarios import scenarios
from raygate.host.processes import run
from raygate.supply import conda, go
from raygate.supply.cache import cached
from raygate.supply.platforms import HOST

MODULE = ("github.com/kyverno/chainsaw", "v0.2.12", "h1:FOPqQ2KqkOm7Ue119ee9zXiI2riR0ipm5ZU+qSAzkPU=")
# At its fastest: all at once, and with no wait for clean-up.
OPTIONS = [
    "--parallel=12",
    "--skip-delete",
    "--assert-timeout=120s",
    "--exec-timeout=120s",
    "--apply-timeout=60s",
]
_QUERY = "/api/v1/namespaces/monitoring/services/prometheus:web/proxy/api/v1/query?query="


def program():
    def build(folder):
        # This release does not compile with a later Go.
        old_go = conda.packages("go-1.23", HOST, ["go-nocgo 1.23.*"]).path / "bin/go"
        command = [old_go, "build", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-o", folder / "chainsaw"]
        env = {"CGO_ENABLED": "0", "GOWORK": "off", "GOTOOLCHAIN": "local"}
        run(command, doing="compiling Chainsaw", cwd=go.download(*MODULE), env=env)

    return cached("chainsaw", MODULE, build, "compiling Chainsaw").path / "chainsaw"


def write_tests(folder, image):
    def operation(verb, what):
        if verb == "scraped":
            poll = f'until kubectl get --raw "{_QUERY}{quote(what, safe="$")}" | grep -q __name__'
            return {"script": {"content": f"{poll}; do sleep 0.1; done"}}
        return {"assert" if verb == "expect" else verb: {"resource": what}}

    for name, steps in scenarios(image).items():
        spec = {"steps": [{"try": [operation(*step) for step in steps]}]}
        test = {"apiVersion": "chainsaw.kyverno.io/v1alpha1", "kind": "Test", "metadata": {"name": name}}
        (folder / name).mkdir(parents=True)
        (folder / name / "chainsaw-test.yaml").write_text(yaml.safe_dump(test | {"spec": spec}))
