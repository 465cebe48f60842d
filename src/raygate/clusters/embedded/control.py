"""Requests to the hub and to a node: one JSON message each way, over a socket in the private state folder."""

import json
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from raygate.verdicts.errors import Broken

_LARGEST_MESSAGE = 1 << 17


def _socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)


@contextmanager
def _short(path: Path) -> Iterator[str]:
    # A socket's address holds about 100 bytes, which a state folder may exceed.
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def listen(path: Path) -> socket.socket:
    """The caller listens and hands the socket on, so requests queue while the server is still starting."""
    listener = _socket()
    with _short(path) as address:
        listener.bind(address)
    listener.listen(64)
    return listener


def ask(path: Path, request: dict[str, Any], descriptors: Sequence[int] = ()) -> Any:
    try:
        with _socket() as connection, _short(path) as address:
            connection.connect(address)
            socket.send_fds(connection, [json.dumps(request).encode()], descriptors)
            answer = json.loads(connection.recv(_LARGEST_MESSAGE))
    except (OSError, ValueError) as error:
        raise Broken(f"the embedded cluster is gone ({error})") from error
    if "error" in answer:
        raise Broken(answer["error"])
    return answer["result"]


def answer(listener: socket.socket, handle: Callable[[dict[str, Any], list[int]], object]) -> None:
    """Serves one request. A caller that has gone meanwhile is no concern of the server's."""
    connection, _ = listener.accept()
    with connection, suppress(ConnectionError):
        message, descriptors, _, _ = socket.recv_fds(connection, _LARGEST_MESSAGE, 4)
        try:
            reply = {"result": handle(json.loads(message), descriptors)}
        except Exception as error:
            reply = {"error": str(error)}
        connection.send(json.dumps(reply).encode())
