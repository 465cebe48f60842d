"""The system calls that the sandbox needs and Python 3.11 lacks."""

import ctypes
import os
import struct
from pathlib import Path

NEW_MOUNT, NEW_CGROUP, NEW_UTS, NEW_IPC = 0x00020000, 0x02000000, 0x04000000, 0x08000000
NEW_USER, NEW_PID, NEW_NET = 0x10000000, 0x20000000, 0x40000000

BIND, RECURSIVE, PRIVATE, SLAVE, SHARED = 0x1000, 0x4000, 0x40000, 0x80000, 0x100000

_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _ATTR_READ_ONLY = 442, -100, 0x8000, 1
# Each architecture's audit number, and its variants of chown.
_CHOWN = {"x86_64": (0xC000003E, [92, 93, 94, 260]), "aarch64": (0xC00000B7, [54, 55])}


def _call(function: str, *arguments: object, about: object = "") -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function} {about}: {os.strerror(number)}")


def unshare(namespaces: int) -> None:
    _call("unshare", namespaces)


def enter(namespace_descriptor: int) -> None:
    _call("setns", namespace_descriptor, 0)


def become_root_of_new_namespaces(namespaces: int) -> None:
    """Maps only the caller's own ids, which needs no privilege and no subordinate ids."""
    user, group = os.getuid(), os.getgid()
    unshare(NEW_USER | namespaces)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")


def mount(source: str | Path, target: str | Path, kind: str = "", flags: int = 0, options: str = "") -> None:
    names = os.fsencode(source), os.fsencode(target), kind.encode()
    _call("mount", *names, ctypes.c_ulong(flags), options.encode() or None, about=target)


def set_read_only(target: str | Path, read_only: bool = True, *, recursive: bool = False) -> None:
    change = (_ATTR_READ_ONLY, 0) if read_only else (0, _ATTR_READ_ONLY)
    attributes = struct.pack("QQQQ", *change, 0, 0)
    flags, size = _AT_RECURSIVE * recursive, ctypes.c_size_t(len(attributes))
    where = ctypes.c_long(_AT_FDCWD), os.fsencode(target)
    _call("syscall", ctypes.c_long(_MOUNT_SETATTR), *where, flags, attributes, size, about=target)


def ignore_chown() -> None:
    """Makes every chown by this process and its children succeed and do nothing.

    Only one user exists in the sandbox, so a real one would fail, and with it any pod that sets `runAsUser`.
    """
    architecture, calls = _CHOWN[os.uname().machine]
    load, jump_if_equal, finish, allow, succeed = 0x20, 0x15, 0x06, 0x7FFF0000, 0x00050000
    program = [
        (load, 0, 0, 4),
        (jump_if_equal, 0, len(calls) + 1, architecture),
        (load, 0, 0, 0),
        *[(jump_if_equal, len(calls) - index, 0, call) for index, call in enumerate(calls)],
        (finish, 0, 0, allow),
        (finish, 0, 0, succeed),
    ]
    instructions = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    set_seccomp, filter_mode = 22, ctypes.c_ulong(2)
    _call(
        "prctl",
        set_seccomp,
        filter_mode,
        struct.pack("HP", len(program), ctypes.addressof(instructions)),
        0,
        0,
    )
