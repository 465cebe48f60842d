"""The sandbox from outside: whether this host allows one, starting it, and waiting for its end."""

import os
import subprocess
import sys
from pathlib import Path

from raygate.clusters.embedded import control
from raygate.clusters.home import Home
from raygate.host import locks
from raygate.verdicts.errors import Broken

_HUB = [sys.executable, "-P", "-m", "raygate.clusters.embedded.hub"]
_WRONG_SYSTEM = "the embedded cluster needs Linux 5.12 or later; use --backend kind"


def kernel_version() -> tuple[int, ...]:
    return tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2])


def obstacle() -> str | None:
    """Why this host cannot run the embedded cluster, and what to do about it."""
    if _is_wrong_system():
        return _WRONG_SYSTEM
    probe = subprocess.run([*_HUB, "--probe"], capture_output=True, text=True)
    return _refusal(probe.stderr) if probe.returncode else None


def _is_wrong_system() -> bool:
    return sys.platform != "linux" or kernel_version() < (5, 12)


def _refusal(error: str) -> str:
    return (
        f"this host refuses user namespaces ({error.strip()}). Allow them with "
        "`sysctl kernel.apparmor_restrict_unprivileged_userns=0` (Ubuntu), "
        "`kernel.unprivileged_userns_clone=1` or `user.max_user_namespaces=15000`, or use --backend kind"
    )


def hub(home: Home) -> Path:
    """The control socket of the environment's hub, which is started if need be."""
    address = home.path / "hub.sock"
    with locks.locked(home.path / "hub-start.lock"):
        if not address.exists():
            if _is_wrong_system():
                raise Broken(_WRONG_SYSTEM)
            _start(home, address)
    return address


def _start(home: Home, address: Path) -> None:
    running = locks.acquire(_running_lock(home))
    log = home.path / "hub.log"
    try:
        with control.listen(address) as listener, log.open("w") as output:
            started = subprocess.run(
                [*_HUB, home.path, str(listener.fileno())],
                pass_fds=[listener.fileno(), running],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                start_new_session=True,
            )
    finally:
        os.close(running)
    if started.returncode:
        address.unlink()
        raise Broken(obstacle() or f"the sandbox did not start: {log.read_text()}")


def _running_lock(home: Home) -> Path:
    return home.path / "hub-running.lock"


def wait_until_gone(home: Home) -> None:
    """The hub ends when the environment's lock is freed, and the kernel then ends all that ran in it."""
    with locks.locked(_running_lock(home)):
        pass
