"""The small faults in the YAML files beside this one, and faulty copies of their subjects."""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from raygate.locations import FIXTURES
from raygate.supply import kuberay
from raygate.supply.pins import pinned

REFERENCES = {
    "interpreter": FIXTURES / "interpreters/raycluster.yaml",
    "dashboard": FIXTURES / "dashboards/kuberay-operator.json",
}
SUBJECTS = (*REFERENCES, "operator")


@dataclass(frozen=True)
class Fault:
    """One literal replacement, and what to `append` to the file. Without one, the unchanged subject."""

    subject: str
    name: str
    find: str = ""
    replace: str = ""
    append: str = ""
    file: str = ""
    """Of the operator's module."""
    catches: list[str] = field(default_factory=list)
    """Requirements that must each fail. If none is named, any of the subject's suite will do."""
    options: list[str] = field(default_factory=list)
    """Of `raygate run`."""

    def applied_to(self, text):
        if self.find not in text:
            sys.exit(f"the fault {self.name} no longer applies")
        return text.replace(self.find, self.replace, 1) + self.append

    def write(self, folder):
        """Returns the option that puts the faulty copy under test."""
        if self.subject == "operator":
            copy = shutil.copytree(operator_module(), folder / "ray-operator", copy_function=shutil.copyfile)
            if self.file:
                (copy / self.file).write_text(self.applied_to((copy / self.file).read_text()))
            return f"--kuberay={copy}"
        (folder / self.file_name).write_text(self.applied_to(REFERENCES[self.subject].read_text()))
        return f"--{self.subject}={self.file_name}"

    @property
    def file_name(self):
        return self.name + REFERENCES[self.subject].suffix


def operator_module():
    return kuberay.module_of(pinned("versions")["kuberay"])


def faults_of(subject):
    return [
        Fault(subject, **entry)
        for path in sorted(Path(__file__).parent.glob(f"{subject}*.yaml"))
        for entry in yaml.safe_load(path.read_bytes())
    ]
