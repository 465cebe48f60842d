from raygate.report.plots import plot


def line(*values):
    return {"name": "a", "points": list(enumerate(values))}


def test_a_missing_value_leaves_a_gap():
    drawn = plot([line(0, 4, float("nan"), 2)])
    assert (drawn.low, drawn.high, drawn.lines[0].path) == (0, 4, "M0,100 100,0h0M300,50h0")


def test_a_spike_survives_among_thousands_of_points():
    path = plot([line(*[0] * 5000, 9, *[0] * 5000)]).lines[0].path
    assert "150,0" in path
    assert len(path) < 80


def test_level_and_empty_series():
    assert plot([line(0)]).lines[0].path == "M150,100h0"
    assert plot([line(None), line()]) is None
