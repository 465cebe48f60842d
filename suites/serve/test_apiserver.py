from raygate.plugin import requirement
from raygate.ray import serve_service
from raygate.stack.kuberay_apiserver import ApiServer
from raygate.verdicts.errors import control, require_equal
from raygate.verdicts.requirements import Need


@requirement("SERVE-050", needs=[Need.KUBERAY_APISERVER])
def test_the_api_server_gives_the_same_service(clusters, ray, stage, request):
    """An annotated cluster created through KubeRay's API server gets the same Service as any other."""
    server = ApiServer(stage.site, ray.namespace)
    request.addfinalizer(server.remove)
    server.start()
    server.create("compute_templates", {"name": "small", "cpu": 1, "memory": 1})
    head = {"computeTemplate": "small", "image": ray.stand_in_image, "rayStartParams": {"num-cpus": "0"}}
    posted = {"user": "raygate", "version": "2.46.0", "clusterSpec": {"headGroupSpec": head}}
    with control():
        direct = clusters.service(clusters.create("direct"))

    server.create("clusters", posted | {"name": "annotated", "annotations": {clusters.annotation: "true"}})
    server.create("clusters", posted | {"name": "plain"})

    cluster = ray.cluster("annotated")
    service = clusters.service(cluster)
    summary = f"{cluster} gets another Service than a cluster that is created directly"
    require_equal(serve_service.shape(service), serve_service.shape(direct), "service-differs", summary)
    for require in (
        serve_service.require_owner,
        serve_service.require_selector,
        serve_service.require_labels,
    ):
        require(cluster.get(), service)
    clusters.require_no_service(ray.cluster("plain"), "it has no annotation")
