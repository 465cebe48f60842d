"""Running scripts through the real `karmadactl interpret`."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from raygate.interpreters.customizations import Customization, Interpreter
from raygate.interpreters.documents import parse_documents
from raygate.interpreters.operations import Operation, Question
from raygate.verdicts import journal
from raygate.verdicts.errors import BadInput, Broken, Violation

Answer = dict[str, Any]
"""What a script returned, by `karmadactl`'s labels."""

# Karmada itself stops a script after one second.
_TIMEOUT_SECONDS = 60
_UNREADABLE_INPUT = re.compile(r"^error: fail to get ((?:desired|observed|status) .*)", re.MULTILINE)
_FIRST_RESULT = re.compile(r"---\n# \[1/\d+\] \w+:\n")


class Karmadactl:
    """Asks each question once, and several at a time, since every call is a process.

    with closing(Karmadactl(program)) as karmadactl:
        karmadactl.ask(interpreter, Question(Operation.HEALTH, cluster))["healthy"]
    """

    def __init__(self, program: Path) -> None:
        self._program = program
        self._pool = ThreadPoolExecutor(os.cpu_count())
        self._calls: dict[str, Future[subprocess.CompletedProcess[str]]] = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def start(self, interpreter: Interpreter, question: Question) -> Future[subprocess.CompletedProcess[str]]:
        """Begins a call whose answer will be asked for later."""
        files = _files(interpreter, question)
        options = [f"--operation={question.operation}", f"--desired-replica={question.replicas}"]
        options += [f"--{option}={option}.yaml" for option in files]
        key = json.dumps([options, files])
        if key not in self._calls:
            self._calls[key] = self._pool.submit(self._run, options, files)
        return self._calls[key]

    def ask(self, interpreter: Interpreter, question: Question) -> Answer:
        """Raises the violation `script-failed`, with Karmada's message, if there is no answer."""
        __tracebackhide__ = True
        operation = question.operation
        if interpreter.source(operation) == "bundled":
            journal.note(f"{operation} is left out of the file, so Karmada's bundled script answers")
        finished = self.start(interpreter, question).result()
        # The last call is the one that a failure is about.
        for option, text in _files(interpreter, question).items():
            journal.attach(f"karmadactl-{option}.yaml", text)
        journal.attach("karmadactl.txt", f"$ {' '.join(finished.args)}\n{finished.stdout}{finished.stderr}")
        return _answer(operation, finished)

    def _run(self, options: list[str], files: dict[str, str]) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory(prefix="raygate-") as folder:
            for option, text in files.items():
                Path(folder, f"{option}.yaml").write_text(text)
            try:
                return subprocess.run(
                    ["karmadactl", "interpret", *options],
                    executable=self._program,
                    cwd=folder,
                    # With no home it finds no kubeconfig. Collecting less makes it a quarter cheaper.
                    env={"HOME": folder, "GOGC": "800", "GOMAXPROCS": "1"},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    timeout=_TIMEOUT_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise Broken(f"cannot run {self._program}: {error}") from error


@dataclass(frozen=True)
class Scripts:
    """An interpreter, with the program that runs it."""

    karmadactl: Karmadactl
    interpreter: Interpreter

    @property
    def kind(self) -> str:
        return self.interpreter.kind

    def has(self, operation: Operation) -> bool:
        return bool(self.interpreter.scripts(operation))

    def ask(self, question: Question) -> Answer:
        __tracebackhide__ = True
        return self.karmadactl.ask(self.interpreter, question)

    def ask_all(self, questions: Sequence[Question]) -> Iterator[Answer]:
        """The calls run side by side, and the answers come in order."""
        for question in questions:
            self.karmadactl.start(self.interpreter, question)
        return map(self.ask, questions)


def _files(interpreter: Interpreter, question: Question) -> dict[str, str]:
    """The text of each input, by the option that names it."""
    operation = question.operation
    customizations = [
        Customization(f"script-{number}", interpreter.kind, {operation: script}).manifest()
        for number, script in enumerate(interpreter.scripts(operation))
    ]
    inputs = {
        "filename": customizations,
        "desired-file": [question.resource],
        "observed-file": [question.observed] if question.observed else [],
        "status-file": question.members or [],
    }
    return {
        option: "".join(json.dumps(document) + "\n" for document in documents)
        for option, documents in inputs.items()
        if documents
    }


def _answer(operation: Operation, finished: subprocess.CompletedProcess[str]) -> Answer:
    __tracebackhide__ = True
    # A failed script leaves the exit status at 0: only this line tells.
    _, failed, message = finished.stderr.partition(f"Execute {operation} error: ")
    if failed:
        cause, _, trace = message.strip().partition("\n")
        raise Violation("script-failed", f"{operation} failed: {cause}", detail=trace)
    if unreadable := _UNREADABLE_INPUT.search(finished.stderr):
        raise BadInput(f"karmadactl cannot read the case's {unreadable[1]}")
    # Whatever the script prints comes first.
    starts = [match.start() for match in _FIRST_RESULT.finditer(finished.stdout)]
    if finished.returncode or not starts:
        raise Broken(f"karmadactl gave no result (status {finished.returncode}): {finished.stderr[-2000:]}")
    return dict(zip(operation.results, parse_documents(finished.stdout[starts[-1] :]), strict=True))
