"""`make mutants` is slow, so this keeps its faults from going stale between its runs."""

import pytest

from tests.mutants.faults import REFERENCES, SUBJECTS, faults_of, operator_module


@pytest.mark.parametrize("subject", SUBJECTS)
def test_each_fault_changes_its_subject(subject):
    module = operator_module() if subject == "operator" else None
    faults = faults_of(subject)

    assert len({fault.name for fault in faults}) == len(faults) > 0
    for fault in faults:
        text = (module / fault.file if module else REFERENCES[subject]).read_text()
        assert fault.find in text and fault.applied_to(text) != text, fault.name
