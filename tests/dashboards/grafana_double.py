"""A stand-in for Grafana, written from its documented API, that asks a real Prometheus.

It shares no code with raygate. Run as a script, it listens where Grafana would.
"""

import base64
import json
import math
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

# An interval below the bound is rounded to the value, in seconds.
ROUNDING = {0.75: 0.5, 1.5: 1, 3.5: 2, 7.5: 5, 12.5: 10, 17.5: 15, 25: 20, 45: 30, 90: 60, 210: 120, 450: 300}


def seconds(text):
    return int(text[:-1]) * {"s": 1, "m": 60}[text[-1]] if text else 0


def go_duration(length):
    return f"{length // 60:g}m{length % 60:g}s" if length >= 60 else f"{length:g}s"


class Double(ThreadingHTTPServer):
    def __init__(self, address, password):
        super().__init__(address, Handler)
        self.authorization = "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()
        self.source = None
        self.dashboards = {}

    def route(self, path, body):
        uid = path.split("/")[4] if "/uid/" in path else None
        if path == "/api/datasources":
            if self.source:
                return 409, {"message": "data source with the same name already exists"}
            self.source = body
            return 200, {"datasource": body, "id": 1, "name": body["name"], "message": "Datasource added"}
        if path.startswith("/api/datasources/uid/") and self.source and uid == self.source["uid"]:
            error = self.ask("query", query="1+1").get("error")
            return (400, {"status": "ERROR", "message": error}) if error else (200, {"status": "OK"})
        if path == "/api/dashboards/import":
            return self.store(body)
        if path.startswith("/api/dashboards/uid/") and uid in self.dashboards:
            return 200, {"dashboard": self.dashboards[uid], "meta": {}}
        if path == "/api/ds/query" and all(
            q["datasource"]["uid"] == self.source["uid"] for q in body["queries"]
        ):
            results = {
                q["refId"]: self.run(q, int(body["from"]) / 1000, int(body["to"]) / 1000)
                for q in body["queries"]
            }
            return 400 if any("error" in one for one in results.values()) else 200, {"results": results}
        return 404, {"message": "Not found"}

    def store(self, body):
        saved, given = body["dashboard"], {one["name"]: one["value"] for one in body["inputs"]}
        uid = saved.get("uid") or "generated"
        if saved.get("id") is not None:
            return 404, {"message": "Dashboard not found"}
        if not saved.get("title") or len(uid) > 40:
            return 400, {"message": "Dashboard title cannot be empty" if len(uid) <= 40 else "uid too long"}
        if uid in self.dashboards and not body["overwrite"]:
            return 412, {"message": "A dashboard with the same uid already exists"}
        text = json.dumps({key: value for key, value in saved.items() if key != "__inputs"})
        for one in saved.get("__inputs", []):
            text = text.replace(f"${{{one['name']}}}", given[one["name"]])
        self.dashboards[uid] = json.loads(text) | {"uid": uid, "id": 1}
        return 200, {"uid": uid, "title": saved["title"], "imported": True, "dashboardId": 1}

    def run(self, query, start, end):
        interval, minimum = query["intervalMs"] / 1000, seconds(query.get("interval"))
        per_point = next(
            to for below, to in ROUNDING.items() if (end - start) / query["maxDataPoints"] < below
        )
        step = max(per_point, minimum or interval) * query.get("intervalFactor", 1)
        scrape = minimum or seconds(self.source["jsonData"]["timeInterval"])
        macros = {
            "__rate_interval": go_duration(max(interval + scrape, 4 * scrape)),
            "__interval": f"{step // 60:g}m" if step >= 60 else f"{step:g}s",
            "__range": f"{round(end - start)}s",
            "__range_s": str(round(end - start)),
        }
        expr = re.sub(r"\$\{?(__\w+)\}?", lambda name: macros.get(name[1], name[0]), query["expr"])
        if query["range"]:
            aligned = {"start": start // step * step, "end": end // step * step}
            reply = self.ask("query_range", query=expr, step=step, **aligned)
        else:
            reply = self.ask("query", query=expr, time=end)
        if "error" in reply:
            return {"error": reply["error"], "status": 400}
        frames = [frame(one) for one in reply["data"]["result"]] or [
            {"schema": {"fields": []}, "data": {"values": []}}
        ]
        frames[0]["schema"]["meta"] = {"executedQueryString": f"Expr: {expr}\nStep: {go_duration(step)}"}
        return {"status": 200, "frames": frames}

    def ask(self, endpoint, **parameters):
        url = f"{self.source['url']}/api/v1/{endpoint}"
        try:
            return json.load(build_opener(ProxyHandler({})).open(url, urlencode(parameters).encode(), 30))
        except HTTPError as refusal:
            return json.load(refusal)
        except URLError as error:
            return {"error": str(error)}


def frame(series):
    times, values = zip(*series.get("values") or [series["value"]], strict=True)
    value = {"name": series["metric"].get("__name__", "Value"), "type": "number", "labels": series["metric"]}
    columns = [
        [round(at * 1000) for at in times],
        [v if math.isfinite(v) else None for v in map(float, values)],
    ]
    return {"schema": {"fields": [{"name": "Time", "type": "time"}, value]}, "data": {"values": columns}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.path == "/api/health":
            status, reply = 200, {"database": "ok"}
        elif self.headers.get("Authorization") != self.server.authorization:
            status, reply = 401, {"message": "Invalid username or password"}
        else:
            status, reply = self.server.route(self.path, body)
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    Double(("", 3000), os.environ["GF_SECURITY_ADMIN_PASSWORD"]).serve_forever()
