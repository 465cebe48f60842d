from suites.dashboard.world import world  # noqa: F401
from suites.stories.orders import (  # noqa: F401
    leader_change,
    metrics_turned_on,
    operator_restart,
    prometheus_restart,
    upgrade,
)
