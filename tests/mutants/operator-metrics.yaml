# Small faults in the operator's metrics, each of which must turn `raygate run metrics` red.
# Each is one literal replacement in a file of KubeRay v1.8.0's ray-operator module.

- name: cluster-duration-in-milliseconds
  file: controllers/ray/raycluster_controller.go
  find: time.Since(creationTimestamp).Seconds()
  replace: time.Since(creationTimestamp).Seconds()*1000
- name: cluster-duration-is-constant
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: .Set(duration)
  replace: .Set(2)
- name: cluster-duration-adds-up
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: .Set(duration)
  replace: .Add(duration)
- name: cluster-duration-from-last-update
  file: controllers/ray/raycluster_controller.go
  find: newInstance.CreationTimestamp.Time)
  replace: newInstance.Status.LastUpdateTime.Time)
- name: cluster-duration-set-at-every-update
  file: controllers/ray/raycluster_controller.go
  find: "!meta.IsStatusConditionTrue(oldStatus.Conditions,"
  replace: "!meta.IsStatusConditionTrue(oldStatus.Conditions[:0],"
- name: cluster-duration-set-when-the-head-is-ready
  file: controllers/ray/raycluster_controller.go
  find: (newStatus.Conditions, string(rayv1.RayClusterProvisioned
  replace: (newStatus.Conditions, string(rayv1.HeadPodReady
- name: cluster-duration-swaps-name-and-namespace
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: WithLabelValues(name, namespace,
  replace: WithLabelValues(namespace, name,
- name: cluster-condition-follows-the-head
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: string(rayv1.RayClusterProvisioned)
  replace: string(rayv1.HeadPodReady)
- name: cluster-owner-is-its-name
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: RayOriginatedFromCRDLabelKey
  replace: RayOriginatedFromCRNameLabelKey
- name: cluster-deletion-ignores-the-namespace
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: ', "namespace": namespace}'
  replace: "}"
- name: cluster-deletion-ignores-the-name
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: '{"name": name, '
  replace: "{"
- name: cluster-duration-is-never-removed
  file: controllers/ray/raycluster_controller.go
  find: DeleteRayClusterMetrics(clusterName, namespace)
  replace: DeleteRayClusterMetrics(namespace, clusterName)
- name: cluster-list-is-cut-short
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: "&rayClusterList)"
  replace: "&rayClusterList, client.Limit(40))"

- name: job-duration-in-minutes
  file: controllers/ray/rayjob_controller.go
  find: StartTime.Time).Seconds(),
  replace: StartTime.Time).Minutes(),
- name: job-duration-is-constant
  file: controllers/ray/metrics/ray_job_metrics.go
  find: .Set(duration)
  replace: .Set(5)
- name: job-duration-from-creation
  file: controllers/ray/rayjob_controller.go
  find: emitRayJobMetrics(r.options
  replace: rayJobInstance.Status.StartTime = &rayJobInstance.CreationTimestamp; emitRayJobMetrics(r.options
- name: job-duration-by-rays-clock
  file: controllers/ray/rayjob_controller.go
  find: retryCount := 0
  replace: retryCount := 0; if t := rayJobStatus.RayJobStatusInfo.StartTime; t != nil { rayJobStatus.StartTime = t }
- name: job-retries-count-from-one
  file: controllers/ray/rayjob_controller.go
  find: retryCount := 0
  replace: retryCount := 1
- name: job-retries-stop-at-one
  file: controllers/ray/metrics/ray_job_metrics.go
  find: strconv.Itoa(retryCount)
  replace: strconv.Itoa(min(retryCount, 1))
- name: job-retried-attempt-has-no-duration
  file: controllers/ray/rayjob_controller.go
  find: " || rayJobStatus.JobDeploymentStatus == rayv1.JobDeploymentStatusRetrying"
  replace: ""
- name: job-suspension-has-a-duration
  file: controllers/ray/rayjob_controller.go
  find: " || rayJobStatus.JobDeploymentStatus =="
  replace: ' || rayJobStatus.JobDeploymentStatus == "Suspending" || rayJobStatus.JobDeploymentStatus =='
- name: job-status-is-rays-own
  file: controllers/ray/metrics/ray_job_metrics.go
  find: rayJob.Status.JobDeploymentStatus
  replace: rayJob.Status.JobStatus
- name: job-deletion-ignores-the-namespace
  file: controllers/ray/metrics/ray_job_metrics.go
  find: ', "namespace": namespace}'
  replace: "}"
- name: job-deletion-leaves-retries
  file: controllers/ray/metrics/ray_job_metrics.go
  find: '"namespace": namespace}'
  replace: '"namespace": namespace, "retry_count": "0"}'
- name: job-without-status-is-left-out
  file: controllers/ray/metrics/ray_job_metrics.go
  find: r.collectRayJobInfo(&rayJob, ch)
  replace: if rayJob.Status.JobDeploymentStatus != "" { r.collectRayJobInfo(&rayJob, ch) }

- name: service-is-never-ready
  file: controllers/ray/metrics/ray_service_metrics.go
  find: FormatBool(ready)
  replace: FormatBool(ready && false)
- name: service-upgrade-follows-readiness
  file: controllers/ray/metrics/ray_service_metrics.go
  find: string(rayv1.UpgradeInProgress)
  replace: string(rayv1.RayServiceReady)
- name: service-upgrade-needs-readiness
  file: controllers/ray/metrics/ray_service_metrics.go
  find: FormatBool(upgradeInProgress)
  replace: FormatBool(upgradeInProgress && ready)
- name: service-info-is-renamed
  file: controllers/ray/metrics/ray_service_metrics.go
  find: '"kuberay_service_info"'
  replace: '"kuberay_rayservice_info"'
- name: service-info-is-a-counter
  file: controllers/ray/metrics/ray_service_metrics.go
  find: "c.rayServiceInfo,\n\t\tprometheus.GaugeValue"
  replace: "c.rayServiceInfo,\n\t\tprometheus.CounterValue"
- name: service-uid-is-its-name
  file: controllers/ray/metrics/ray_service_metrics.go
  find: "string(service.UID),\n\t)"
  replace: "service.Name,\n\t)"

- name: metrics-are-always-on
  file: main.go
  find: config.EnableMetrics = enableMetrics
  replace: config.EnableMetrics = true
