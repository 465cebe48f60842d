# Small faults for fixtures/dashboards/kuberay-operator.json. Each must turn the dashboard suite red.
- name: count-ignores-namespace
  find: '(max by (namespace, name) (kuberay_job_info{namespace=~\"$namespace\"}))'
  replace: '(max by (namespace, name) (kuberay_job_info))'
- name: count-matches-one-namespace-only
  find: 'kuberay_service_info{namespace=~'
  replace: 'kuberay_service_info{namespace='
- name: count-of-the-wrong-kind
  find: 'kuberay_service_info{'
  replace: 'kuberay_job_info{'
- name: count-headed-as-the-wrong-kind
  find: '"Value": "RayServices"'
  replace: '"Value": "RayClusters"'
- name: count-doubles-with-replicas
  find: 'count by (namespace) (max by (namespace, name) (kuberay_cluster_info{namespace=~\"$namespace\"}))'
  replace: 'count by (namespace) (kuberay_cluster_info{namespace=~\"$namespace\"})'
- name: duration-joined-on-name
  find: '{"id": "merge", "options": {}}'
  replace: '{"id": "joinByField", "options": {"byField": "name", "mode": "outer"}}'
- name: duration-not-merged
  find: '{"id": "merge", "options": {}}'
  replace: '{"id": "merge", "disabled": true, "options": {}}'
- name: duration-in-milliseconds
  find: '[{"id": "unit", "value": "s"}, {"id": "noValue"'
  replace: '[{"id": "unit", "value": "ms"}, {"id": "noValue"'
- name: unknown-duration-shown-as-zero
  find: '"value": "unknown"'
  replace: '"value": "0"'
- name: duration-of-unprovisioned-clusters
  find: ', status=\"True\"}'
  replace: '}'
- name: duration-not-read-from-the-object
  find: 'type=\"RayClusterProvisioned\"'
  replace: 'type=\"Provisioned\"'
- name: duration-not-read-from-the-operator
  find: 'condition=\"true\"}\n  )\n)\nand on'
  replace: 'condition=\"True\"}\n  )\n)\nand on'
- name: duration-until-the-head-was-ready
  find: 'type=\"RayClusterProvisioned\"'
  replace: 'type=\"HeadPodReady\"'
- name: duration-shows-the-info-value
  find: '"Value #B": true'
  replace: '"Value #A": true'
- name: headings-swapped
  find: '"renameByName": {"namespace": "Namespace", "name": "RayJob", "deployment_status": "Status"}'
  replace: '"renameByName": {"namespace": "RayJob", "name": "Namespace", "deployment_status": "Status"}'
- name: unprovisioned-lists-the-provisioned
  find: 'kuberay_cluster_condition_provisioned{namespace=~\"$namespace\", condition=\"false\"}'
  replace: 'kuberay_cluster_condition_provisioned{namespace=~\"$namespace\", condition=\"true\"}'
- name: head-pattern-lacks-the-suffix
  find: '.+-head(-[a-z0-9]{5})?'
  replace: '.+-head'
- name: head-readiness-ignores-the-value
  find: 'condition=\"true\"} == 1)'
  replace: 'condition=\"true\"})'
- name: ready-worker-counts-as-head
  find: ', pod=~\".+-head(-[a-z0-9]{5})?\"'
  replace: ''
- name: heads-matched-across-namespaces
  find: 'unless on (namespace, name)'
  replace: 'unless on (name)'
- name: every-service-is-unready
  find: 'kuberay_service_condition_ready{namespace=~\"$namespace\", condition=\"false\"}'
  replace: 'kuberay_service_condition_ready{namespace=~\"$namespace\"}'
- name: no-service-is-upgrading
  find: 'upgrade_in_progress{namespace=~\"$namespace\", condition=\"true\"}'
  replace: 'upgrade_in_progress{namespace=~\"$namespace\", condition=\"True\"}'
- name: job-duration-in-minutes
  find: '"properties": [{"id": "unit", "value": "s"}]'
  replace: '"properties": [{"id": "unit", "value": "m"}]'
- name: job-duration-from-the-object-is-negative
  find: '(kube_rayjob_end_time{namespace=~\"$namespace\"}) -'
  replace: '(kube_rayjob_end_time{namespace=~\"$namespace\"}) * 0 -'
- name: retrying-jobs-look-healthy
  find: 'Initializing|Running|Complete'
  replace: 'Initializing|Running|Complete|Retrying'
- name: complete-jobs-look-troubled
  find: 'Initializing|Running|Complete'
  replace: 'Initializing|Running'
- name: pie-counts-statuses-not-jobs
  find: 'count by (deployment_status) (max by (namespace, name, deployment_status)'
  replace: 'count by (deployment_status) (max by (name, deployment_status)'
- name: pie-legend-lacks-the-status
  find: '"{{deployment_status}}"'
  replace: '"jobs"'
- name: rate-is-an-increase
  find: '(rate(controller_runtime_reconcile_total'
  replace: '(increase(controller_runtime_reconcile_total'
- name: rate-per-minute
  find: '"unit": "ops"'
  replace: '"unit": "opm"'
- name: rate-legend-lacks-the-result
  find: '"{{controller}} {{result}}"'
  replace: '"{{controller}}"'
- name: rate-ignores-the-controller
  find: ', controller=~\"$Controller\"}[$__rate_interval]))"'
  replace: '}[$__rate_interval]))"'
- name: quantile-mislabelled
  find: 'histogram_quantile(0.95'
  replace: 'histogram_quantile(0.90'
- name: latency-in-milliseconds
  find: '"unit": "s", "min": 0'
  replace: '"unit": "ms", "min": 0'
- name: queue-depth-counts-queues
  find: 'sum by (controller) (workqueue_depth'
  replace: 'count by (controller) (workqueue_depth'
- name: queue-depth-of-every-operator
  find: 'workqueue_depth{namespace=~\"$ControllerNamespace\", pod=~\"$ControllerPod\", '
  replace: 'workqueue_depth{'
- name: all-matches-nothing
  find: '"allValue": ".*"'
  replace: '"allValue": "All"'
- name: namespaces-of-clusters-only
  find: '"query": "label_values({__name__=~\"kuberay_(cluster|job|service)_info\"}, namespace)"'
  replace: '"query": "label_values(kuberay_cluster_info, namespace)"'
