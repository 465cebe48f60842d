import json
import tarfile

import pytest

from raygate.settings import Settings
from raygate.supply import kuberay, layers, published
from raygate.supply.platforms import Platform
from raygate.supply.references import Reference
from raygate.verdicts.errors import BadInput
from tests.images.conftest import tar_of

FOLDER = {"type": tarfile.DIRTYPE, "mode": 0o555}


def link(target, type=tarfile.SYMTYPE):
    return {"type": type, "linkname": str(target)}


def taken(archive):
    return published.pull("app", str(archive), Settings(), Platform("linux", "amd64"))


def files_of(archive):
    root = layers.root_of(taken(archive))
    plain = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    return {str(path.relative_to(root)): path.read_bytes() for path in plain}


@pytest.mark.parametrize("file", ["image.tar", "image.tar.gz", "no suffix"])
def test_an_archive_is_taken_as_people_save_it(make_archive, file):
    image = taken(make_archive({"app": b"1"}, file=file))
    assert (image.version, image.config["User"], image.pullable) == ("v1", "1000", False)
    assert image.digest == taken(make_archive({"app": b"1"})).digest
    assert image.digest != taken(make_archive({"app": b"2"})).digest


@pytest.mark.parametrize(
    ("names", "file", "version", "baseline"),
    [
        (["registry:5000/operator:v1.4.2"], "image.tar", "v1.4.2", "v1.4.0"),
        (["operator:v1.5.1"], "image.tar.gz", "v1.5.1", "v1.5.1"),
        (None, "image.tar", "image", kuberay.releases()[-1]),
    ],
)
def test_the_tag_in_an_operators_archive_chooses_its_baseline(make_archive, names, file, version, baseline):
    subject = kuberay.resolve(str(make_archive({"app": b"1"}, names=names, file=file))).subject
    assert (subject.version, subject.baseline) == (version, baseline)


def test_the_tag_in_an_oci_layout_is_read(tmp_path):
    index = {"manifests": [{"annotations": {"org.opencontainers.image.ref.name": "v1.4.0"}}]}
    (tmp_path / "oci.tar").write_bytes(tar_of({"./index.json": json.dumps(index).encode()}))
    assert kuberay.resolve(str(tmp_path / "oci.tar")).subject.baseline == "v1.4.0"


def test_upper_layers_replace_and_remove(make_archive):
    lower = {"a": b"old", "b": b"old", "d": FOLDER, "d/old": b"", "d/e/old": b"", "f/old": b"", "g": b"file"}
    upper = {"a": b"new", ".wh.b": b"", "d/e/new": b"", "d/.wh..wh..opq": b"", "f": b"file", "g": FOLDER}
    assert files_of(make_archive(lower, upper)) == {"a": b"new", "d/e/new": b"", "f": b"file"}


def test_a_hard_link_keeps_its_content_when_its_twin_is_replaced(make_archive):
    lower = {"one": b"old", "two": link("one", tarfile.LNKTYPE)}
    assert files_of(make_archive(lower, {"one": b"new"})) == {"one": b"new", "two": b"old"}


def test_links_are_followed_within_the_image(make_archive):
    lower = {"usr/lib": FOLDER, "lib": link("/usr/lib"), "dev/null": {"type": tarfile.CHRTYPE}}
    assert files_of(make_archive(lower, {"./lib/x": b"x"})) == {"usr/lib/x": b"x"}


def test_no_layer_reaches_outside_its_root(make_archive, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "mine").write_text("mine")
    lower = {"absolute": link(outside), "up": link("../" * 20 + str(outside)), "file": link(outside / "mine")}
    upper = {
        **{f"{way}/new": b"" for way in ("absolute", "up", outside, "../" * 20 + str(outside))},
        "absolute/.wh.mine": b"",
        "up/.wh..wh..opq": b"",
        ".wh...": b"",
        "file": b"theirs",
    }

    assert files_of(make_archive(lower, upper)) == {f"{str(outside)[1:]}/new": b"", "file": b"theirs"}
    with pytest.raises(BadInput, match="layer 1 "):
        files_of(make_archive({"copy": link(outside / "mine", tarfile.LNKTYPE)}))
    with pytest.raises(BadInput, match="loop of links"):
        files_of(make_archive({"loop": link("loop"), "loop/file": b""}))
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"mine": "mine"}


def test_a_bad_archive_is_explained(make_archive, tmp_path):
    whole = make_archive({"app": b"x" * 50_000}).read_bytes()
    with tarfile.open(tmp_path / "exported.tar", "w") as tar:
        tar.add(__file__, "etc/passwd")
    exported = (tmp_path / "exported.tar").read_bytes()

    for content, message in [(b"", "no tar"), (whole[:20_000], "cut short"), (exported, "not `export`")]:
        (tmp_path / "bad.tar").write_bytes(content)
        with pytest.raises(BadInput, match=message):
            taken(tmp_path / "bad.tar")
    with pytest.raises(BadInput, match="is no file"):
        taken("absent.tar")


@pytest.mark.parametrize(
    ("short", "whole"),
    [
        ("ray", "docker.io/library/ray:latest"),
        ("kuberay/operator:nightly", "docker.io/kuberay/operator:nightly"),
        ("localhost/a", "localhost/a:latest"),
        ("registry:5000/a/b_c:1.0-rc", "registry:5000/a/b_c:1.0-rc"),
        (f"quay.io/a@sha256:{'0' * 64}", f"quay.io/a@sha256:{'0' * 64}"),
    ],
)
def test_references_are_completed(short, whole):
    assert str(Reference.parse(short)) == whole


@pytest.mark.parametrize(
    "text", ["", "Ray", "--help", "-x.y/a", "a b", "a:", "https://quay.io/a", "a@sha256:1"]
)
def test_what_is_no_reference_is_refused(text):
    with pytest.raises(BadInput, match="no image reference"):
        Reference.parse(text)
