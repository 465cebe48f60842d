"""KubeRay's API server, which makes Ray objects from REST calls. It is outside the operator's Go module."""

from pathlib import Path

from raygate.kube.connection import Refused
from raygate.kube.objects import Object, manifest, name_of
from raygate.stack.site import Site
from raygate.stack.workload import Workload
from raygate.supply import checkouts, go
from raygate.supply.cache import cached, file_digest
from raygate.supply.images import Image, program_image
from raygate.verdicts.errors import Violation
from raygate.verdicts.journal import note

_NAME = "kuberay-apiserver"
_SOURCE_FOLDERS = ("apiserver", "apiserversdk", "proto", "ray-operator")


def lacks(site: Site) -> str | None:
    if _repository(site) or site.settings.images == "published":
        return None
    return "it needs KubeRay's API server; give --kuberay a full checkout, or use --images published"


def prepare(site: Site) -> None:
    _image(site)


def _repository(site: Site) -> Path | None:
    repository = site.operator_source.repository
    return repository if repository and (repository / "apiserver/cmd").is_dir() else None


def _image(site: Site) -> Image:
    source, platform, repository = site.operator_source, site.cluster.platform, _repository(site)
    if repository is None:
        from raygate.supply import published

        return published.image(_NAME, source.release, site.settings, platform)

    def build(root: Path) -> None:
        go.build_checkout(repository, "./apiserver/cmd", root / _NAME, platform)

    digests = [checkouts.tree_digest(repository / folder) for folder in _SOURCE_FOLDERS]
    inputs = [digests, file_digest(repository / "go.mod"), platform]
    files = cached(f"{_NAME}-checkout", inputs, build, "compiling KubeRay's API server")
    return program_image(_NAME, checkouts.described(repository), files, platform, f"/{_NAME}")


class ApiServer:
    """It authenticates nobody, so it lives in one test's namespace and has rights there alone."""

    def __init__(self, site: Site, namespace: str) -> None:
        self._site = site
        self._namespace = namespace
        self._workload = Workload(site, namespace, _NAME, under_test=True)

    def start(self) -> None:
        image = self._site.load(_image(self._site))
        self._site.kube.apply(manifest(_NAME, namespace=self._namespace, image=image))
        # Its health page answers before the gRPC server behind the gateway does.
        self._workload.wait_until_ready(lambda pod: self._request(pod, "GET", "compute_templates"))
        self._workload.watch()
        note("KubeRay's API server started")

    def remove(self) -> None:
        self._site.workloads.pop(f"{self._namespace}/{_NAME}", None)
        self._site.kube.delete("Deployment", _NAME, self._namespace)

    def create(self, collection: str, body: Object) -> None:
        """Posts to a collection of the v1 API, such as "clusters"."""
        __tracebackhide__ = True
        try:
            self._request(self._workload.pods()[0], "POST", collection, body | {"namespace": self._namespace})
        except Refused as refusal:
            summary = f"KubeRay's API server refuses {body['name']} in {collection}"
            raise Violation("refused", summary, found=refusal.reason) from refusal
        note(f"{body['name']} posted to the API server's {collection}")

    def _request(self, pod: Object, method: str, collection: str, body: Object | None = None) -> None:
        proxy = self._site.kube.proxy_path("Pod", name_of(pod), self._namespace, 8888)
        path = f"{proxy}/apis/v1/namespaces/{self._namespace}/{collection}"
        self._site.kube.connection.request(method, path, body=body)
