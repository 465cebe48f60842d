"""`raygate load`: an image of the user's own, into the kept environment."""

import argparse
from pathlib import Path

from raygate.environment.run import Plan, opened
from raygate.host import progress
from raygate.settings import Settings
from raygate.supply import archives, published
from raygate.supply.images import Image
from raygate.supply.references import Reference
from raygate.verdicts.errors import BadInput
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image",
        metavar="IMAGE|ARCHIVE",
        help="an image that Docker, Podman or a registry has, or what `docker save` wrote",
    )
    parser.add_argument("--name", help="what pods will call it (default: its own name)")


def main(arguments: argparse.Namespace) -> int:
    given = [Reference.parse(arguments.name)] if arguments.name else []
    plan = Plan.of(Settings(reuse=True))
    if plan.settings.existing_cluster:
        raise BadInput("an existing cluster gets its images from a registry: push the image to one")
    with opened(plan) as run:
        cluster = run.site().cluster
        image = published.pull("own", arguments.image, run.settings, cluster.platform)
        for name in given or _own_names(image):
            if name.digest:
                raise BadInput(f"a node cannot be given an image by its digest; name {name.path} with --name")
            print(cluster.load(image, str(name)))
            if name.tag == "latest":
                progress.say(
                    "a pod needs `imagePullPolicy: IfNotPresent` to use a loaded image tagged latest"
                )
    return ExitStatus.OK


def _own_names(image: Image) -> list[Reference]:
    if not Path(image.origin).is_absolute():
        return [Reference.parse(image.origin)]
    if names := archives.names(image.files.path):
        return names
    raise BadInput(f"the image in {image.origin} was saved without a name; give it one with --name")
