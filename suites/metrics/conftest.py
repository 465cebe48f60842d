from suites.metrics.lives import cluster_life, job_life, stand_in_service_life, suspended_job_life  # noqa: F401
from suites.stories.orders import (  # noqa: F401
    leader_change,
    metrics_turned_on,
    operator_restart,
    prometheus_restart,
    upgrade,
)
