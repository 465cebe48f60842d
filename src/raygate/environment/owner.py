"""The process that owns an environment. It outlives its caller only to clean up, unless it is kept."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from raygate.clusters import backends
from raygate.clusters.home import Home
from raygate.host.files import remove_tree
from raygate.supply import cache


def remove(home: Home) -> None:
    """The folder stays if the backend cannot clean up, so that a later run can try again."""
    if home.state_file.exists():
        backends.tear_down(json.loads(home.state_file.read_bytes())["backend"], home)
    remove_tree(home.path)


def main(folder: str, alive_lock: str) -> None:
    home = Home(Path(folder))
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        cache.hold()
        # The pipe closes when the caller is done, or dead.
        sys.stdin.read()
        while home.kept_marker.exists():
            signal.pause()
    for interruption in (signal.SIGTERM, signal.SIGINT):
        signal.signal(interruption, signal.SIG_IGN)
    os.close(int(alive_lock))
    remove(home)


if __name__ == "__main__":
    main(*sys.argv[1:])
