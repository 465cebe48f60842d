from pathlib import Path

import pytest

from raygate.clusters.choice import choose_backend
from raygate.clusters.embedded import sandbox
from raygate.host import engines, progress
from raygate.settings import Settings
from raygate.verdicts.errors import BadInput


@pytest.mark.parametrize(
    ("obstacle", "engine", "chosen"),
    [(None, "docker", "embedded"), ("this is macOS", "podman", "kind"), ("this is macOS", None, "embedded")],
)
def test_kind_steps_in_where_it_is_needed_and_says_so(monkeypatch, obstacle, engine, chosen):
    said = []
    monkeypatch.setattr(sandbox, "obstacle", lambda: obstacle)
    monkeypatch.setattr(engines, "installed", lambda: ["docker", "podman"])
    monkeypatch.setattr(engines, "running", lambda: engine)
    monkeypatch.setattr(progress, "say", said.append)

    assert choose_backend(Settings()) == chosen
    assert said == (["using kind with podman, because this is macOS"] if chosen == "kind" else [])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"backend": "embedded", "node_image": "a"}, "--node-image"),
        ({"backend": "kind", "push_to": "a"}, "--push-to"),
        ({"existing_cluster": Path("a"), "kubernetes": "1.33"}, "--kubernetes"),
        ({"existing_cluster": Path("a"), "backend": "kind"}, "--backend"),
    ],
)
def test_an_option_is_never_silently_ignored(options, named):
    with pytest.raises(BadInput, match=named):
        choose_backend(Settings(**options))
