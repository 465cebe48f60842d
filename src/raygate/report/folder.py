"""The folder that `--out` names. It may hold the user's files too, and those are never touched."""

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from raygate.report.model import Report
from raygate.report.redaction import redact, redact_files, redact_report
from raygate.verdicts.errors import BadInput

_LEDGER = ".raygate-files"
"""The files that we wrote, as `sha256sum` lists them. A file is ours while it matches its line."""
_REPORTS = ("report.json", "report.html", "summary.md", "junit.xml")
_EVIDENCE = "evidence"


class ReportFolder:
    def __init__(self, out: Path) -> None:
        self.out = out

    def begin(self) -> None:
        """Makes the folder and removes what an earlier run wrote, so that no stale verdict stays."""
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            ours = self._ours()
            self._refuse_to_overwrite(ours)
            for name in ours:
                (self.out / name).unlink()
            for folder in sorted(
                {p for name in ours for p in PurePosixPath(name).parents[:-1]}, reverse=True
            ):
                with contextlib.suppress(OSError):  # It holds something of the user's.
                    (self.out / folder).rmdir()
            (self.out / _LEDGER).unlink(missing_ok=True)
            (self.out / _LEDGER).touch()
        except OSError as error:
            raise BadInput(
                f"cannot use {self.out} for the report: {error}. Give --out another folder."
            ) from error

    def save_evidence(self, requirement: str, label: str, files: Mapping[str, str]) -> list[str]:
        """Saves one result's files in a folder of their own, and returns their paths from `out`.

        Several processes may call this at once.
        """
        if not files:
            return []
        parent = PurePosixPath(_EVIDENCE, _safe(requirement))
        (self.out / parent).mkdir(parents=True, exist_ok=True)
        folder = self._new_folder(parent, _safe(label))
        saved: list[str] = []
        for name, text in redact_files(files).items():
            path = str(folder / _safe(name))
            if (self.out / path).exists():
                path = str(folder / f"{len(saved)}-{_safe(name)}")
            self._save(path, text)
            saved.append(path)
        return saved

    def write(self, report: Report) -> None:
        # Only the controller writes reports, so workers need not import these.
        from raygate.report.html import report_html
        from raygate.report.junit import junit_xml
        from raygate.report.markdown import summary_markdown

        self.out.mkdir(parents=True, exist_ok=True)
        self._refuse_to_overwrite(self._ours(only=_REPORTS))
        report = redact_report(report)
        report.results.sort(key=lambda r: (r.suite, r.requirement, r.subject_kind, r.subject, r.case))
        self._save("report.json", report.model_dump_json(indent=1) + "\n")
        self._save("junit.xml", junit_xml(report, self.out))
        self._save("summary.md", summary_markdown(report))
        self._save("report.html", report_html(report, self._evidence))

    def _evidence(self, name: str) -> str:
        path = self.out / name
        return redact(path.read_text("utf-8", "replace")) if path.is_file() else ""

    def _ours(self, only: tuple[str, ...] = ()) -> set[str]:
        ledger = self.out / _LEDGER
        lines = ledger.read_text("utf-8", "replace").splitlines() if ledger.exists() else []
        root = self.out.resolve()
        ours = set()
        for digest, _, name in (line.partition("  ") for line in lines):
            path = root / name
            inside = path.is_relative_to(root) and path.is_file() and path.resolve() == path
            if inside and (not only or name in only) and _digest(path.read_bytes()) == digest:
                ours.add(name)
        return ours

    def _refuse_to_overwrite(self, ours: set[str]) -> None:
        evidence = self.out / _EVIDENCE
        taken = [name for name in _REPORTS if os.path.lexists(self.out / name) and name not in ours]
        if evidence.is_symlink() or evidence.is_file():
            taken.append(_EVIDENCE)
        if taken:
            raise BadInput(
                f"{self.out} holds {', '.join(taken)}, which raygate did not write or which changed since. "
                "Move that away, or give --out another folder."
            )

    def _new_folder(self, parent: PurePosixPath, name: str) -> PurePosixPath:
        for attempt in itertools.count(1):
            folder = parent / (name if attempt == 1 else f"{name}-{attempt}")
            with contextlib.suppress(FileExistsError):
                (self.out / folder).mkdir()
                break
        return folder

    def _save(self, name: str, text: str) -> None:
        content = text.encode()
        # One short append is atomic, so processes need no lock. It comes first, so no file goes unlisted.
        with (self.out / _LEDGER).open("a", encoding="utf-8") as ledger:
            ledger.write(f"{_digest(content)}  {name}\n")
        draft = (self.out / name).with_name(f".raygate-{os.getpid()}-{os.urandom(4).hex()}")
        try:
            draft.write_bytes(content)
            draft.replace(self.out / name)
        finally:
            draft.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _safe(name: str) -> str:
    """A file name that any file system, archive and URL takes as it is. The end, with its suffix, is kept."""
    plain = re.sub(r"[^A-Za-z0-9._]+", "-", redact(name))
    return (plain if len(plain) <= 100 else f"{plain[:60]}-{plain[-39:]}").strip(".-") or "unnamed"
