import base64
import json

import pytest
import yaml

from raygate.report.folder import ReportFolder
from raygate.report.redaction import redact, redact_files
from raygate.report.text import closing_lines, failure_text

CANARY = "c4naryV4lue0123456789"
ENCODED = base64.b64encode(CANARY.encode()).decode()
PEM = f"-----BEGIN EC PRIVATE KEY-----\n{CANARY}\n-----END EC PRIVATE KEY-----\n"

FORMATS = {
    "yaml": yaml.safe_dump,
    "json": json.dumps,
    "indented json": lambda value: json.dumps(value, indent=2),
    "json in json": lambda value: json.dumps({"applied": json.dumps(value, separators=(",", ":"))}),
    "json in yaml": lambda value: yaml.safe_dump({"applied": json.dumps(value, separators=(",", ":"))}),
    "repr": repr,
}
OBJECTS = {
    "variable": {"env": [{"name": "AWS_SECRET_ACCESS_KEY", "value": CANARY}]},
    "variable of two lines": {"env": [{"name": "DB_PASS", "value": f"first\n{CANARY}"}]},
    "secret": {"data": {"a.txt": "eA==", "anything": ENCODED}, "kind": "Secret"},
    "secret in a list": {
        "items": [{"stringData": {"a": "x", "b": f"one two {CANARY}"}}],
        "kind": "SecretList",
    },
    "kubeconfig": {"users": [{"user": {"client-key-data": ENCODED, "token": CANARY}}]},
    "start parameter": {"rayStartParams": {"redis-password": f"with space {CANARY}"}},
    "argument": {"args": [f"--redis-password={CANARY}", "--token", CANARY]},
    "serve config": {"serveConfigV2": f"env_vars:\n  HF_TOKEN: {CANARY}\n"},
    "key": {"anything": PEM},
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", OBJECTS)
def test_a_credential_is_hidden_however_its_object_is_printed(name, form):
    clean = redact(FORMATS[form](OBJECTS[name] | {"zz": "bystander"}))
    assert CANARY not in clean
    assert ENCODED not in clean
    assert "bystander" in clean
    assert redact(clean) == clean


@pytest.mark.parametrize(
    "line",
    [
        f"GET https://admin:{CANARY}@grafana.test/api failed",
        f"redis://:{CANARY}@redis:6379",
        f"https://user:p@{CANARY}@host/",
        f"https://host/?x=1&access_token={CANARY}&y=2",
        f"sent Bearer {CANARY}",
        f"{{'Authorization': 'Basic {CANARY}=='}}",
        f"saw eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0.{CANARY} in a log",
        f"ray start --redis-password {CANARY} --head",
        f"export REDIS_PASSWORD='{CANARY}'",
        f"password: |\n  first\n  {CANARY}\nnext: 1",
        f"- value: {CANARY}\n  name: API_TOKEN",
        f"cut short: -----BEGIN PRIVATE KEY-----\n{CANARY}",
        f"caBundle: LS0tLS1CRUdJTiBD{CANARY}",
        f"cloned with ghp_{CANARY}",
    ],
)
def test_a_credential_is_hidden_in_a_log(line):
    assert CANARY not in redact(line)


@pytest.mark.parametrize(
    "text",
    [
        "automountServiceAccountToken: false\nsecretName: webhook-cert\ntokenFile: /var/run/token",
        "- serviceAccountToken:\n    path: token\n- key: node.kubernetes.io/not-ready",
        "- name: REDIS_PASSWORD\n  valueFrom:\n    secretKeyRef: {name: redis, key: password}",
        "- name: RAY_PORT\n  value: '6379'",
        "kind: ConfigMap\ndata:\n  prometheus.yml: global",
        "ray start --redis-password=$REDIS_PASSWORD",
        'sum(kuberay_cluster_info{namespace=~"a|b"}) at http://127.0.0.1:9090/graph sha256:0123456789abcdef',
        "Basic authentication is refused, and so is a bearer token. 12 passed: all of them",
    ],
)
def test_what_helps_to_find_a_fault_is_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize("source", ["variable", "secret"])
def test_a_value_known_to_be_secret_is_hidden_in_the_other_files_too(source):
    clean = redact_files({"log": f"connecting with {CANARY}", "objects": yaml.safe_dump(OBJECTS[source])})
    assert clean["log"] == "connecting with [redacted]"


def test_no_file_and_no_terminal_line_holds_a_credential(tmp_path, report, result):
    leak = f"token={CANARY}"
    folder = ReportFolder(tmp_path)
    folder.begin()
    failure = result(
        "failed",
        **dict.fromkeys(["case", "message", "expected", "detail", "rerun"], leak),
        found=yaml.safe_dump(OBJECTS["secret"]),
        timeline=[{"at": 1, "text": leak}],
        contract={"pod": OBJECTS["variable"], "parameters": {"redis-password": CANARY}},
        panels=[{"id": 1, "title": leak, "columns": ["a"], "rows": [[leak]]}],
        evidence=folder.save_evidence("MET-001", leak, {leak: PEM}),
    )
    run = report(failure, command=f"raygate run --push-to https://me:{CANARY}@registry.test")
    folder.write(run)

    texts = [f"{path} {path.read_text()}" for path in tmp_path.rglob("*") if path.is_file()]
    texts += [failure_text(failure, run.subjects, tmp_path), *closing_lines(run, tmp_path)]
    assert [text for text in texts if CANARY in text or ENCODED in text] == []
