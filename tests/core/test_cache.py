import os
import shutil
import subprocess
import sys

import pytest

# Each use is a process of its own, as it is for real: a process checks an entry once, and holds it for good.
USE = """
import sys
from raygate.supply.cache import cached

def fill(folder):
    print("made", flush=True)
    (folder / "program").write_text("content")
    if sys.argv[2] == "fail":
        raise OSError(28, "No space left on device")

entry = cached("thing", sys.argv[1], fill)
print((entry.path / "program").read_text(), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RAYGATE_CACHE_DIR", str(tmp_path / "the cache"))
    return tmp_path / "the cache"


def start(variant="1", how="well"):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-c", USE, variant, how], stdin=pipe, stdout=pipe, stderr=pipe, text=True
    )


def use(*arguments):
    return start(*arguments).communicate()[0].split()


def test_of_several_processes_on_a_cold_cache_one_makes_the_entry(cache):
    said = [word for user in [start() for _ in range(4)] for word in user.communicate()[0].split()]
    assert sorted(said) == ["content"] * 4 + ["made"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_text("con"),
        lambda file: file.write_text("CONTENT"),
        lambda file: file.unlink(),
        lambda file: file.chmod(0o755),
        lambda file: (file.parent.parent / "seal.json").write_text("{"),
    ],
    ids=["truncated", "altered", "removed", "mode", "seal"],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    use()
    [file] = cache.glob("entries/*/content/program")
    before = file.stat()
    damage(file)
    if file.exists():
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert use() == ["made", "content"]


def test_a_cache_restored_from_a_copy_is_still_good(cache, tmp_path):
    use()
    shutil.copytree(cache.rename(tmp_path / "saved"), cache)
    assert use() == ["content"]


def test_a_failure_leaves_nothing_half_made(cache):
    assert use("1", "fail") == ["made"]
    assert not [*cache.glob("entries/*"), *cache.glob("staging/*")]
    assert use() == ["made", "content"]


def test_old_variants_go_unless_they_are_in_use(cache):
    with start("held") as holder:
        assert holder.stdout.readline() + holder.stdout.readline() == "made\ncontent\n"
        for variant in range(8):
            use(str(variant))
    assert len(list(cache.glob("entries/*"))) == 7
    assert (use("held"), use("7"), use("0")) == (["content"], ["content"], ["made", "content"])


def test_lock_files_do_not_pile_up(cache):
    for variant in range(3):
        use(str(variant))
    assert len(list(cache.glob("locks/*"))) == 1


def test_clean_refuses_during_a_run_and_spares_what_is_not_ours(cache, raygate):
    raygate.env["RAYGATE_CACHE_DIR"] = str(cache)
    with start() as holder:
        holder.stdout.readline()
        refused = raygate("clean")
    assert (refused.returncode, "in use" in refused.stderr) == (3, True)
    (cache / "notes.txt").touch()
    assert raygate("clean").returncode == 0
    assert [path.name for path in cache.iterdir()] == ["notes.txt"]
