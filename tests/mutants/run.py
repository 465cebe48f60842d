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
CONTROL = "unchanged"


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
    failed = {}
    for result in user.report()["results"]:
        if result["outcome"] == "failed":
            failed.setdefault(result["subject"], set()).add(result["requirement"])
    return failed


def try_files(user, subject, faults):
    """Each faulty file is a subject of its own, so one run judges them all beside an unchanged copy."""
    reference = REFERENCES[subject]
    texts = {CONTROL: reference.read_text()}
    texts |= {f"fault{index}": fault.applied_to(texts[CONTROL]) for index, fault in enumerate(faults)}
    options = []
    for name, text in texts.items():
        (user.folder / name).with_suffix(reference.suffix).write_text(text)
        options.append(f"--{subject}={name}{reference.suffix}")
    failed = failures(user, subject, *options)
    if CONTROL in failed:
        sys.exit(f"the unchanged {subject} fails {sorted(failed[CONTROL])}")
    for index, fault in enumerate(faults):
        yield fault, failed.get(f"fault{index}", set())


def try_operators(user, _, faults):
    release, copy = pinned("versions")["kuberay"], user.folder / "ray-operator"
    module = go.download(kuberay.MODULE, release, pinned("kuberay")[release])
    shutil.copytree(module, copy, copy_function=shutil.copyfile)
    candidate = ["--reuse", f"--kuberay={copy}", "-x"]
    if user("up").returncode:
        sys.exit("raygate up failed")
    named = " or ".join(sorted({fault.catches for fault in faults if fault.catches}))
    if named and (failed := failures(user, *candidate, "-k", named)):
        sys.exit(f"the unchanged operator fails {failed}")
    for fault in faults:
        original = (copy / fault.file).read_text()
        (copy / fault.file).write_text(fault.applied_to(original))
        failed = fault.catches and failures(user, *candidate, "-k", fault.catches)
        yield fault, set().union(*(failed or failures(user, *candidate, fault.suite)).values())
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
