"""`raygate clean`: empties the cache."""

import argparse

from raygate.locations import cache_dir
from raygate.verdicts.outcomes import ExitStatus


def declare(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def main(arguments: argparse.Namespace) -> int:
    from raygate.supply import cache

    if cache_dir().exists():
        cache.clean()
    print(f"The cache in {cache_dir()} is empty. Go's own caches are left: `go clean -cache -modcache`.")
    return ExitStatus.OK
