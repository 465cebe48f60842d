"""The peers' way to a verdict: kind, kubectl and Chainsaw, on what `peers.py` put in a folder."""

import sys
from pathlib import Path

from benchmarks.peer_parts import chainsaw
from benchmarks.timing import RUNS, Timing
from raygate.host.processes import run
from raygate.settings import Settings
from raygate.supply import kubernetes, published, tools


def main(folder):
    kind, peer, name = tools.program("kind"), chainsaw.program(), "--name=raygate-peer"
    node = published.reference("kind-node", f"v{kubernetes.version(None)}", Settings())
    ready, verdict = Timing("Ready cluster: kind"), Timing("From nothing to a verdict: kind and Chainsaw")

    def do(*command):
        run(command, doing=str(command[0]), cwd=folder, env={"KUBECONFIG": str(folder / "kind.kubeconfig")})

    create = (kind, "create", "cluster", name, f"--image={node}")
    # Chainsaw waits for what it asserts, so nothing else waits on the way to its verdict.
    to_a_verdict = [
        create,
        (kind, "load", "image-archive", name, *folder.glob("*.tar")),
        ("kubectl", "create", "--validate=false", "-f", "crds", "-f", "stack.json"),
        (peer, "test", "tests", *chainsaw.OPTIONS),
    ]
    for timing, commands in [(ready, [(*create, "--wait=5m")]), (verdict, to_a_verdict)] * RUNS:
        try:
            with timing.run():
                for command in commands:
                    do(*command)
        finally:
            do(kind, "delete", "cluster", name)
    ready.show()
    verdict.show()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
