"""Tests that run side by side in forked workers."""

import pytest

MEETING = """
import os

@pytest.mark.parametrize("me", "abc")
@requirement("MEET-1")
def test_meets_the_others(me):
    pathlib.Path(f"{me}.here").touch()
    print(f"said by {me}")
    everyone = lambda: require_equal(len([*pathlib.Path().glob("*.here")]), 3, "alone", "nobody came")
    wait_for(everyone, Deadline("the others", 20))
    raise Violation("met", "all are here")

@pytest.mark.parametrize("step", range(4))
@pytest.mark.xdist_group("together")
@requirement("GROUP-1")
def test_in_a_group(step):
    with open("steps", "a") as steps:
        print(step, os.getpid(), file=steps)
"""


def run(user, source, *more):
    return user(*user.suite(source), *more, module="pytest")


def test_they_run_at_once_and_each_has_its_own_output(raygate):
    said = run(raygate, MEETING, "--raygate-workers=4").stdout
    assert [one["code"] for one in raygate.report()["results"] if one["code"]] == ["met"] * 3
    assert [said.count(f"said by {name}") for name in "abc"] == [1, 1, 1]
    steps, workers = zip(*map(str.split, (raygate.folder / "steps").read_text().splitlines()), strict=True)
    assert ("".join(steps), len(set(workers))) == ("0123", 1)


WARNING = """
import warnings

@pytest.mark.parametrize("me", "ab")
@requirement("A-1")
def test_warns(me):
    class OwnWarning(UserWarning): ...
    warnings.warn("from " + me, OwnWarning)
"""


def test_their_warnings_are_shown(raygate):
    said = run(raygate, WARNING, "--raygate-workers=2").stdout
    assert [said.count(f"OwnWarning: from {name}") for name in "ab"] == [1, 1]


DYING = """
import os

@pytest.mark.parametrize("case", range(4))
@pytest.mark.xdist_group("together")
@requirement("A-1")
def test_in_a_group(case):
    if case in DEATHS:
        os._exit(7)

@requirement("B-1")
def test_alone(): ...
"""


@pytest.mark.parametrize(
    ("deaths", "errors"),
    [([1], ["status 7"]), ([0, 1], ["status 7", "status 7", "no worker was left", "no worker was left"])],
)
def test_a_death_is_an_error_and_no_test_is_lost(raygate, deaths, errors):
    assert run(raygate, f"DEATHS = {deaths}\n{DYING}", "--raygate-workers=2").returncode == 3
    results = raygate.report()["results"]
    found = [one["message"] for one in results if one["outcome"] == "error"]
    assert len(results) == 5
    assert all(wanted in message for wanted, message in zip(errors, found, strict=True))
    assert raygate.leaves_nothing()


FAILING = """
@requirement("A-1")
def test_waits():
    time.sleep(3600)

@requirement("B-1")
def test_fails():
    raise Violation("wrong", "it is wrong")
"""


def test_the_first_failure_ends_the_others_if_that_is_asked(raygate):
    assert run(raygate, FAILING, "--raygate-workers=2", "-x").returncode == 1
    assert raygate.outcomes() == {"B-1": "failed"}
    assert raygate.leaves_nothing()


CLUSTERS = """
@pytest.mark.parametrize("case", range(8))
@requirement("SHARED-1")
def test_shares(stage, case):
    pathlib.Path("shared").write_text(stage.kube.connection.url)

@requirement("ALONE-1", needs=[Need.EXCLUSIVE])
def test_alone(stage):
    pathlib.Path("alone").write_text(stage.kube.connection.url)
"""


@pytest.mark.parametrize(("more", "clusters"), [([], 2), (["--keep"], 1)])
def test_exclusive_tests_get_a_cluster_of_their_own_unless_it_would_be_kept(raygate, more, clusters):
    assert run(raygate, CLUSTERS, "--raygate-workers=8", *more).returncode == 0
    assert len({(raygate.folder / name).read_text() for name in ("shared", "alone")}) == clusters


ORDERED = """
@pytest.mark.parametrize("case", range(10))
@requirement("A-1")
def test_notes_its_turn(case):
    with open("order", "a") as order:
        order.write(str(case))
"""


def test_a_seed_decides_the_order(raygate):
    for seed in (1, 1, 2):
        assert run(raygate, ORDERED, f"--shuffle={seed}").returncode == 0
    order = (raygate.folder / "order").read_text()
    assert order[:10] == order[10:20] != order[20:]
    assert sorted(order[:10]) == list("0123456789")
