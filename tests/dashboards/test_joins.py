import pytest

from raygate.dashboards.frames import Field, Frame
from raygate.dashboards.transformations import transform
from raygate.dashboards.versions import NEWEST, Grafana
from raygate.verdicts.errors import BadInput

from .builders import joined, step, table

OLD = Grafana(10, 0)


def losses(panel):
    return sorted((row.cause, row.query, row.row["namespace"], row.row["name"]) for row in panel.dropped)


def test_an_inner_join_names_the_row_that_it_drops_and_when_its_partner_went(show):
    panel = show(joined())
    assert losses(panel) == [("unmatched", "A", "n1", "old")]
    assert "query B has no row with name=old (series gone: the last sample" in panel.dropped[0].reason


def test_a_repeated_key_crosses_rows_on_new_grafana_and_loses_them_on_old(show):
    new, old = show(joined()), show(joined(), grafana=OLD)
    assert (len(new.view.rows), len(old.view.rows)) == (4, 1)
    assert "rows multiply: 4 have name=a" in new.notes[0]
    assert [loss[0] for loss in losses(old)] == ["overwritten", "overwritten", "unmatched"]


def test_a_range_query_multiplies_rows_but_drops_no_series(show):
    targets = [
        {"expr": f'{metric}{{namespace="n2"}}', "format": "table"}
        for metric in ("cluster_info", "cluster_seconds")
    ]
    new, old = show(joined(targets=targets)), show(joined(targets=targets), grafana=OLD)
    assert (len(new.view.rows), len(old.view.rows), new.dropped, old.dropped) == (441, 1, [], [])


def test_an_empty_side_is_ignored_until_13_2(show):
    panel = joined(targets=table("cluster_info", "unheard_of")["targets"])
    before, after = show(panel, grafana=Grafana(13, 1)), show(panel)
    assert (len(before.view.rows), before.dropped) == (3, [])
    assert (after.status, len(after.dropped)) == ("empty", 3)
    assert "transformation 1 (joinByField) left none of 3 rows" in after.reason


@pytest.mark.parametrize("grafana", [OLD, NEWEST])
def test_merge_keeps_every_cluster_with_its_own_value(show, grafana):
    panel = show(joined(transformations=[step("merge")]), grafana=grafana)
    assert sorted((row[2], row[1], row[4]) for row in panel.view.rows) == [
        ("n1", "a", 10),
        ("n1", "old", None),
        ("n2", "a", 99),
    ]


@pytest.mark.parametrize("grafana", [Grafana(11, 1), NEWEST])
def test_a_join_past_the_limit_is_refused_before_it_is_built(grafana):
    frames = [Frame([Field("name", "string", ["a"] * 20_000)], ref_id) for ref_id in "AB"]
    with pytest.raises(BadInput, match=r"transformation 1 \(joinByField\).*limit is 200,000 rows"):
        transform(frames, [step("joinByField", byField="name", mode="inner")], grafana)
