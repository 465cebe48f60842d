import pytest

from raygate.settings import Settings
from raygate.supply import ray_image
from raygate.supply.platforms import Platform
from raygate.verdicts.errors import BadInput


@pytest.mark.parametrize(
    "option", ["--ray-version=latest", "--serve-annotation=a b", "--serve-annotation=a=true"]
)
def test_a_bad_option_is_refused_before_anything_starts(raygate, option):
    ended = raygate("run", "serve", option)

    assert ended.returncode == 4
    assert option.replace("=", " ", 1) in ended.stdout + ended.stderr
    assert not raygate.environments()


def test_a_version_may_begin_with_v():
    assert ray_image.version(Settings(ray_version="v2.46.0")) == "2.46.0"


def test_pips_mirror_is_asked_for_another_ray(tmp_path, monkeypatch):
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("RAYGATE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "index").as_uri())
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)

    # The release exists, so only the empty mirror can have said otherwise.
    with pytest.raises(BadInput, match=r"there is no Ray 2\.46\.0"):
        ray_image.image(Settings(ray_version="2.46.0"), Platform("linux", "amd64"))
