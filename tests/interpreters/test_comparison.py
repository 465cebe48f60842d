import pytest

from raygate.interpreters.comparison import require_match
from raygate.verdicts.errors import Violation

READY = {"type": "Ready", "status": "True"}


def matches(found, expected, exact):
    try:
        require_match(found, expected, "wrong", "it", exact=exact)
    except Violation:
        return False
    return True


@pytest.mark.parametrize(
    ("found", "expected", "in_part", "exactly"),
    [
        ({"resourceRequest": {"memory": "1953125Ki"}}, {"resourceRequest": {"memory": "2G"}}, True, True),
        ({"resourceRequest": {"memory": "2Gi"}}, {"resourceRequest": {"memory": "2G"}}, False, False),
        ({"desiredCPU": "1k"}, {"desiredCPU": 1000}, True, True),
        ({"desiredCPU": "many"}, {"desiredCPU": "many"}, False, False),
        ({"desiredCPU": 1.5}, {"desiredCPU": "1500m"}, False, False),
        ({"requests": {"cpu": 0.5}}, {"requests": {"cpu": "500m"}}, True, True),
        ({"name": "1k"}, {"name": "1000"}, False, False),
        ({"a": 1, "b": 2}, {"a": 1}, True, False),
        ({"a": 1, "b": 2}, {"a": 1, "b": "{{EXCLUDE}}"}, True, True),
        ({}, {"a": 0}, True, True),
        ({"a": 1}, {"a": None}, False, False),
        ({"a": 1}, {"a": True}, False, False),
        ({"a": "1"}, {"a": 1}, False, False),
        ({"a": "text"}, {"a": {"b": 1}}, False, False),
        ({"a": [1, 2]}, {"a": [2, 1]}, False, False),
        ({"a": [1, 2]}, {"a": [1]}, False, False),
        (
            {"components": [{"name": "b"}, {"name": "a"}]},
            {"components": [{"name": "a"}, {"name": "b"}]},
            True,
            True,
        ),
        ({"a": 2}, {"a": {"oneOf": [1, 2]}}, True, False),
        ({"a": 3}, {"a": {"oneOf": [1, 2]}}, False, False),
        ({}, {"a": {"not": 1}}, True, False),
        ({"a": 1}, {"a": {"not": 1}}, False, False),
        ({"conditions": [READY]}, {"conditions": {"Ready": {"status": "True"}}}, True, False),
        ({"conditions": [READY, READY]}, {"conditions": {"Ready": {"status": "True"}}}, False, False),
        ({"conditions": ["Ready"]}, {"conditions": {"Ready": {"status": "True"}}}, False, False),
    ],
)
def test_values_are_compared(found, expected, in_part, exactly):
    assert (matches(found, expected, False), matches(found, expected, True)) == (in_part, exactly)


def test_every_wrong_field_is_named_by_its_path():
    with pytest.raises(Violation) as raised:
        require_match({"status": {"a": 1}}, {"status": {"a": 2, "b": "x"}}, "wrong", "Sum")

    assert raised.value.summary == "Sum: status.a is 1, expected 2"
    assert raised.value.detail == 'also status.b is absent, expected "x"'
