"""Files that other processes read while we write, and trees that resist removal."""

import os
import shutil
import threading
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def remove_tree(top: Path) -> None:
    """Also removes read-only folders, and the mode-000 ones that overlayfs leaves."""
    for parent, folders, _ in os.walk(top):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink() and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                folder.chmod(0o700)
    shutil.rmtree(top, ignore_errors=True)


def last_lines(text: str, count: int = 15) -> str:
    return "\n".join(line[:400] for line in text.rstrip().splitlines()[-count:])
