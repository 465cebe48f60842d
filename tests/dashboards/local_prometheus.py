"""A real Prometheus on loopback, filled through remote write so that every timestamp is known."""

import re
import struct
import subprocess
from contextlib import contextmanager

import requests

from raygate.supply import instruments
from raygate.verdicts import deadlines
from raygate.verdicts.waiting import NotYet, wait_for

STALE = object()
"""As a sample's value: what a scrape records when a series has gone."""


@contextmanager
def running(folder):
    """Yields its URL."""
    (folder / "empty.yml").touch()
    log = folder / "log"
    command = [
        instruments.program("prometheus"),
        "--config.file=empty.yml",
        "--web.listen-address=127.0.0.1:0",
        "--web.enable-remote-write-receiver",
    ]

    def url():
        text = log.read_text()
        if "ready to receive" not in text:
            raise NotYet(text)
        return "http://" + re.search(r'"Listening on" .*address=(\S+)', text)[1]

    with log.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output) as process:
        try:
            yield wait_for(url, deadlines.COMPONENT_READY)
        finally:
            process.kill()


def write(url, series):
    """`series` is pairs of labels and [(seconds, value), ...]."""
    message = b"".join(_field(1, _series(labels, samples)) for labels, samples in series)
    # Snappy allows a block that is one uncompressed literal.
    body = _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message
    session = requests.Session()
    session.trust_env = False
    headers = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}
    session.post(f"{url}/api/v1/write", body, headers=headers, timeout=60).raise_for_status()


def _series(labels, samples):
    pairs = (_field(1, name.encode()) + _field(2, value.encode()) for name, value in sorted(labels.items()))
    points = (b"\x09" + _double(value) + b"\x10" + _varint(round(at * 1000)) for at, value in samples)
    return b"".join([*(_field(1, pair) for pair in pairs), *(_field(2, point) for point in points)])


def _double(value):
    return struct.pack("<Q", 0x7FF0000000000002) if value is STALE else struct.pack("<d", value)


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
