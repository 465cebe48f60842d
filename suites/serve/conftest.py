import pytest

from suites.serve.clusters import Clusters
from suites.serve.finished_jobs import finished_jobs
from suites.serve.plain_serving import plain_serving
from suites.serve.service_life import service_life

__all__ = ["finished_jobs", "plain_serving", "service_life"]


@pytest.fixture
def clusters(ray, settings):
    """Annotated clusters in the test's own namespace."""
    return Clusters(ray, settings.serve_annotation)
