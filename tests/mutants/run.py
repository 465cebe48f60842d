"""Applies each small fault to a copy of its subject, and names the requirements that caught it.

    python -m tests.mutants.run [dashboard] [interpreter] [operator] [--only NAME]

A fault is one literal replacement, in a YAML file beside this one. An operator's fault may name the
requirement that `catches` it, which is then tried before the whole suite.
"""

import argparse
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from raygate.host.files import remove_tree
from raygate.locations import FIXTURES
from raygate.supply import go, kuberay
from raygate.supply.pins import pinned
from tests.support import User

HERE = Path(__file__).parent
REFERENCES = {
    "dashboard": FIXTURES / "dashboards/kuberay-operator.json",
    "interpreter": FIXTURES / "interpreters/raycluster.yaml",
}


@dataclass(frozen=True)
class Fault:
    suite: str
    name: str
    find: str
    replace: str
    file: str = ""
    catches: str = ""

    def applied_to(self, text):
        if self.find not in text:
            sys.exit(f"the fault {self.name} no longer applies")
        return text.replace(self.find, self.replace, 1)


def faults_of(subject):
    return [
        Fault(suite=path.stem.rpartition("-")[2], **entry)
        for path in sorted(HERE.glob(f"{subject}*.yaml"))
        for entry in yaml.safe_load(path.read_bytes())
    ]


def failures(user, *words):
    """The requirements that failed, by subject. An error says nothing of a fault, so it stops all."""
    ended = user("run", *words)
    if ended.returncode not in (0, 1):
        sys.exit(f"raygate run {words} ended with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    results = user.report()["results"]
    failed = {result["subject"]: set() for result in results}
    for result in (result for result in results if result["outcome"] == "failed"):
        failed[result["subject"]].add(result["requirement"])
    return failed


def try_files(user, subject, faults):
    """Each faulty file is a subject of its own, so one run judges them all beside an unchanged copy."""
    reference = REFERENCES[subject]
    control, text = f"unchanged{reference.suffix}", reference.read_text()
    files = {f"fault{index}{reference.suffix}": fault for index, fault in enumerate(faults)}
    (user.folder / control).write_text(text)
    for name, fault in files.items():
        (user.folder / name).write_text(fault.applied_to(text))
    failed = failures(user, subject, *(f"--{subject}={name}" for name in [control, *files]))
    if failed[control]:
        sys.exit(f"the unchanged {subject} fails {sorted(failed[control])}")
    return [(fault, failed[name]) for name, fault in files.items()]


def try_operators(user, _, faults):
    release, copy = pinned("versions")["kuberay"], user.folder / "ray-operator"
    module = go.download(kuberay.MODULE, release, pinned("kuberay")[release])
    shutil.copytree(module, copy, copy_function=shutil.copyfile)

    def failing(*selection):
        return set().union(*failures(user, "--reuse", f"--kuberay={copy}", "-x", *selection).values())

    if user("up").returncode:
        sys.exit("raygate up failed")
    named = " or ".join(sorted({fault.catches for fault in faults if fault.catches}))
    if named and (failed := failing("-k", named)):
        sys.exit(f"the unchanged operator fails {failed}")
    for fault in faults:
        original = (copy / fault.file).read_text()
        (copy / fault.file).write_text(fault.applied_to(original))
        yield fault, (fault.catches and failing("-k", fault.catches)) or failing(fault.suite)
        (copy / fault.file).write_text(original)


def main():
    trials = {"interpreter": try_files, "dashboard": try_files, "operator": try_operators}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=", ".join(trials))
    parser.add_argument("--only", action="append", metavar="NAME", help="only this fault; repeatable")
    arguments = parser.parse_args()

    user, caught = User(Path(tempfile.mkdtemp(prefix="raygate-mutants-"))), []
    try:
        for subject in arguments.subjects or trials:
            chosen = [one for one in faults_of(subject) if not arguments.only or one.name in arguments.only]
            for fault, failed in trials[subject](user, subject, chosen) if chosen else []:
                print(f"{subject:<12} {fault.name:<60} {', '.join(sorted(failed)) or 'SURVIVED'}", flush=True)
                caught.append(bool(failed))
    finally:
        user("down")
        remove_tree(user.folder)
    print(f"{sum(caught)} of {len(caught)} faults were caught")
    return 0 if caught and all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
