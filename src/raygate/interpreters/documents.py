"""YAML as Kubernetes reads it."""

from pathlib import Path
from typing import Any

import yaml

from raygate.verdicts.errors import BadInput

_MAX_BYTES = 4 * 2**20


class _Loader(yaml.CSafeLoader):
    """Keeps a timestamp as the string that it is in JSON."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def parse_documents(text: str | bytes) -> list[Any]:
    return list(yaml.load_all(text, _Loader))


def read_documents(path: Path) -> list[Any]:
    """The documents of a user's file, without the empty ones."""
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_BYTES + 1)
        if len(text) > _MAX_BYTES:
            raise BadInput(f"{path} is larger than the limit of {_MAX_BYTES // 2**20} MiB")
        return [document for document in parse_documents(text) if document is not None]
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise BadInput(f"{path} is not valid YAML: {cause}") from error
