"""`report.html` in a real browser, driven over the DevTools protocol."""

import itertools
import json
import shutil
import socket
import subprocess

import pytest

from raygate.report.folder import ReportFolder
from raygate.report.reading import read_report
from raygate.verdicts.subjects import Subject

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self, connection):
        self.events = []
        self._connection, self._unread, self._ids, self._session = connection, b"", itertools.count(1), {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            self._unread += self._connection.recv(1 << 16) or pytest.fail("the browser ended")
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params} | self._session
        self._connection.sendall(json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != request["id"]:
            pass
        return reply["result"]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, url, width=1280):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def visible(self, selector):
        shown = f"[...document.querySelectorAll({selector!r})].filter(element => element.checkVisibility())"
        return self.value(f"{shown}.map(element => element.textContent.trim())")

    def click(self, selector):
        """With the mouse, so that whatever covers the element gets the click instead."""
        box = self.value(
            f"(e => (e.scrollIntoView({{block: 'center'}}), e.getBoundingClientRect().toJSON()))"
            f"(document.querySelector({selector!r}))"
        )
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **middle)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    ours, theirs = socket.socketpair()
    ours.settimeout(120)
    profile = f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"
    # The protocol is spoken on descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", program, *FLAGS, profile]
    with subprocess.Popen(command, stdin=theirs, stderr=subprocess.DEVNULL) as process, ours:
        theirs.close()
        try:
            yield Browser(ours)
        finally:
            process.terminate()


@pytest.fixture
def url(tmp_path, stored):
    """The page, moved away from its evidence."""
    folder = ReportFolder(tmp_path / "out")
    folder.begin()
    folder.save_evidence("MET-001", "kuberay info", {"operator.log": "early\n" * 9000 + "the last words"})
    folder.write(read_report(stored / "report-schema-1.json"))
    return (folder.out / "report.html").rename(tmp_path / "alone.html").as_uri()


def test_the_page_stands_alone_and_opens_on_the_verdict_and_the_failure(browser, url):
    browser.open(url)
    assert [sent["request"]["url"] for sent in browser.heard("Network.requestWillBeSent")] == [url]
    assert browser.heard("Runtime.exceptionThrown", "Log.entryAdded") == []
    assert browser.visible("h1") == ["Fail"]
    assert browser.visible(".expected, .found, .timeline span") == [
        "name, namespace",
        "name",
        "RayCluster created",
    ]

    browser.click(".file summary")
    assert browser.visible(".file pre")[0].endswith("the last words")


def test_the_page_says_exactly_what_ran(browser, url):
    browser.open(url)
    [ran] = browser.visible("#what-ran")
    for fact in ["raygate run --kuberay=/src/kuberay", "v1.7.0-3-g1a2b3c4", "sha256:01", "sha256:04"]:
        assert fact in ran
    assert browser.visible("#what-ran .chip") == ["stand-in"]
    assert browser.visible("#operations td") == ["own", "own", "bundled", "absent", "absent"]


def test_tables_are_tables_and_series_are_plots(browser, url):
    browser.open(url)
    assert browser.visible("#panels :is(th, td)") == ["name", "seconds", "late", "4.25"]
    assert browser.value("document.querySelector('#panels path').getBoundingClientRect().height") > 50


def test_filters_narrow_the_requirements(browser, url):
    def listed():
        return browser.visible(".requirement > summary > b")

    browser.open(url)
    everything = listed()
    browser.click("input[value=passed]")
    assert listed() == ["INT-001", "MET-002"]
    browser.click("input[name=words]")
    browser.call("Input.insertText", text="DELETED series")
    assert (listed(), browser.visible("output")) == (["MET-002"], ["1 of 5 results"])
    browser.click("[type=reset]")
    assert listed() == everything
    for name, choice, expected in [
        ("subject", "dashboard kuberay", ["DASH-014", "GRAF-001"]),
        ("suite", "metrics", []),
    ]:
        select = f"document.querySelector('[name={name}]')"
        browser.value(
            f"{select}.value = {choice!r}; {select}.dispatchEvent(new Event('input', {{bubbles: true}}))"
        )
        assert listed() == expected


def test_a_link_reveals_its_result_even_when_a_filter_hid_it(browser, url):
    browser.open(url)
    browser.click("input[value=passed]")
    browser.click("#panels .source")
    assert browser.visible("#requirements .found") == ["late"]


def test_the_page_fits_a_phone(browser, url):
    browser.open(f"{url}#DASH-014", width=380)
    assert browser.value("document.documentElement.scrollWidth") <= 380


def test_text_stays_text(browser, written, report, result):
    text = "\"'></pre></script><x-injected onclick=a>`<x-injected>`{{ 7 * 7 }}"
    fields = [
        "suite",
        "subject",
        "case",
        "statement",
        "message",
        "code",
        "expected",
        "found",
        "detail",
        "rerun",
    ]
    panel = {"id": text, "title": text, "status": text, "reason": text, "columns": [text], "rows": [[text]]}
    results = [
        result(
            outcome,
            text,
            **dict.fromkeys(fields, text),
            defect={"name": text, "summary": text, "upstream": "javascript:a"},
            timeline=[{"at": 0, "text": text}],
            evidence=[text, "javascript:a"],
            panels=[panel, panel | {"series": [{"name": text, "points": [[0, 1]]}]}],
            contract={text: text},
            operations={"InterpretHealth": text},
        )
        for outcome in ["failed", "known-defect", "not-run", "passed"]
    ]
    out = written(
        report(*results, command=text, subjects=[Subject("operator", text, text, text, origin=text)])
    )
    browser.open((out / "report.html").as_uri())

    assert browser.value("document.querySelectorAll('x-injected, [onclick]').length") == 0
    assert set(browser.value("[...document.links].map(link => link.protocol)")) == {"file:"}
    assert browser.visible(".found") == [text]
    assert browser.visible("output") == ["4 of 4 results"]
