"""The example on the page runs as it is printed."""

import re
import shlex

from raygate.locations import DATA


def test_the_example_passes_in_a_project_of_its_own(raygate):
    page = (DATA / "docs/writing-requirements.md").read_text()
    for name, source in re.findall(r"`([\w/]+\.py)`:\n\n```python\n(.*?)```", page, re.DOTALL):
        (raygate.folder / name).parent.mkdir(exist_ok=True)
        (raygate.folder / name).write_text(source)
    program, *words = shlex.split(re.search(r"```sh\n(.*)", page)[1])

    done = raygate(*words, module=program)

    assert done.returncode == 0, done.stdout + done.stderr
    [result] = raygate.report()["results"]
    assert (result["requirement"], result["suite"], result["outcome"]) == ("OURS-001", "platform", "passed")
    assert any("restarted" in step["text"] for step in result["timeline"])
