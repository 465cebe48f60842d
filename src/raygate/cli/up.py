"""`raygate up`: starts an environment with the stack, and keeps it."""

import argparse
import shlex
from dataclasses import replace

from raygate.host import progress
from raygate.settings import Settings
from raygate.verdicts.outcomes import ExitStatus
from raygate.verdicts.requirements import Need

_OPTIONS = (
    *(
        "backend",
        "existing_cluster",
        "kubernetes",
        "node_image",
        "kind_config",
        "kuberay",
        "karmada",
        "baseline",
    ),
    *("ray_version", "images", "registry_mirror", "push_to", "grafana", "monitoring", "chart", "helm_values"),
)


def declare(parser: argparse.ArgumentParser) -> None:
    Settings.declare(parser.add_argument, *_OPTIONS)
    parser.add_argument("--bare", action="store_true", help="only the cluster and KubeRay's CRDs")
    parser.add_argument("--ray", action="store_true", help="also load the real Ray image, and name it")


def main(arguments: argparse.Namespace) -> int:
    from raygate.environment import needs, tour
    from raygate.environment.run import Plan, opened
    from raygate.environment.stage import Stage
    from raygate.stack import base, real_ray

    wanted = needs.with_implied([Need.CLUSTER if arguments.bare else Need.MONITORING])
    with opened(Plan.of(replace(Settings.parsed(arguments), keep=True))) as run:
        with Stage(run, "up", wanted).opened() as stage:
            images = {"stand-in": base.stand_in_image(stage.site)}
            if arguments.ray:
                images["Ray"] = real_ray.image(stage.site)
        lines = [*tour.how_to_look_around(run), *(f"{name} image: {image}" for name, image in images.items())]
    progress.say("\n  ".join(["the environment is up", *lines]))
    print(f"export KUBECONFIG={shlex.quote(str(stage.site.cluster.kubeconfig))}")
    return ExitStatus.OK
