"""Answers that @grafana/data gave, replayed without Node. `run.py --cases 280 --record` renews them."""

import json
from pathlib import Path

from tests.oracle.comparison import our_answer, same


def test_raygate_gives_grafanas_recorded_answers():
    cases = [json.loads(line) for line in (Path(__file__).parent / "recorded.jsonl").read_text().splitlines()]
    assert len(cases) > 200
    assert [case for case in cases if not same(our_answer(case), case["answer"])] == []
