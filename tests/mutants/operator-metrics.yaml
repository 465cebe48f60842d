# Small faults in the operator's metrics. Every requirement that `catches` one must fail.
# Each is one literal replacement in a file of KubeRay v1.8.0's ray-operator module.

- name: cluster-duration-in-milliseconds
  catches: [MET-001, MET-040, MET-057]
  file: controllers/ray/raycluster_controller.go
  find: time.Since(creationTimestamp).Seconds()
  replace: time.Since(creationTimestamp).Seconds()*1000
- name: cluster-duration-a-second-too-long
  catches: [MET-046]
  file: controllers/ray/raycluster_controller.go
  find: time.Since(creationTimestamp).Seconds()
  replace: time.Since(creationTimestamp).Seconds()+1
- name: cluster-duration-is-constant
  catches: [MET-003]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: .Set(duration)
  replace: .Set(2)
- name: cluster-duration-adds-up
  catches: [MET-006]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: .Set(duration)
  replace: .Add(duration)
- name: cluster-duration-from-last-update
  catches: [MET-003]
  file: controllers/ray/raycluster_controller.go
  find: newInstance.CreationTimestamp.Time)
  replace: newInstance.Status.LastUpdateTime.Time)
- name: cluster-duration-set-at-every-update
  catches: [MET-004]
  file: controllers/ray/raycluster_controller.go
  find: "!meta.IsStatusConditionTrue(oldStatus.Conditions,"
  replace: "!meta.IsStatusConditionTrue(oldStatus.Conditions[:0],"
- name: cluster-duration-set-when-the-head-is-ready
  catches: [MET-002]
  file: controllers/ray/raycluster_controller.go
  find: (newStatus.Conditions, string(rayv1.RayClusterProvisioned
  replace: (newStatus.Conditions, string(rayv1.HeadPodReady
- name: cluster-duration-swaps-name-and-namespace
  catches: [MET-040]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: WithLabelValues(name, namespace,
  replace: WithLabelValues(namespace, name,
- name: cluster-condition-follows-the-head
  catches: [MET-002]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: string(rayv1.RayClusterProvisioned)
  replace: string(rayv1.HeadPodReady)
- name: cluster-owner-is-its-name
  catches: [MET-040, MET-043]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: RayOriginatedFromCRDLabelKey
  replace: RayOriginatedFromCRNameLabelKey
- name: cluster-deletion-ignores-the-namespace
  catches: [MET-008]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: ', "namespace": namespace}'
  replace: "}"
- name: cluster-deletion-ignores-the-name
  catches: [MET-008]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: '{"name": name, '
  replace: "{"
- name: cluster-duration-is-never-removed
  catches: [MET-009]
  file: controllers/ray/raycluster_controller.go
  find: DeleteRayClusterMetrics(clusterName, namespace)
  replace: DeleteRayClusterMetrics(namespace, clusterName)
- name: cluster-list-is-cut-short
  catches: [MET-015]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: "&rayClusterList)"
  replace: "&rayClusterList, client.Limit(40))"
- name: cluster-list-is-as-long-as-the-durations
  catches: [MET-051, MET-055, MET-058, MET-061]
  options: [--upgrade-from=v1.7.3]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: range rayClusterList.Items
  replace: range rayClusterList.Items[:min(r.durations(), len(rayClusterList.Items))]
  append: |
    func (r *RayClusterMetricsManager) durations() int {
      all := make(chan prometheus.Metric, 1000)
      r.rayClusterProvisionedDurationSeconds.Collect(all)
      return len(all)
    }
- &expiry
  name: cluster-durations-expire-unscraped
  catches: [MET-050]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: r.rayClusterProvisionedDurationSeconds.Collect(ch)
  replace: |
    if fresh.Err() != nil { r.rayClusterProvisionedDurationSeconds.Reset() }
    fresh, _ = context.WithTimeout(context.Background(), 15e8)
    r.rayClusterProvisionedDurationSeconds.Collect(ch)
  append: var fresh = context.Background()
- <<: *expiry
  name: cluster-durations-expire-unmonitored
  catches: [MON-004]
  options: [--monitoring=operator]
- name: suspended-cluster-is-left-out
  catches: [MET-005]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: r.collectRayClusterInfo(&rayCluster, ch)
  replace: if rayCluster.Status.State != rayv1.Suspended { r.collectRayClusterInfo(&rayCluster, ch) }
- name: terminating-cluster-is-left-out
  catches: [MET-007]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: r.collectRayClusterInfo(&rayCluster, ch)
  replace: if rayCluster.DeletionTimestamp == nil { r.collectRayClusterInfo(&rayCluster, ch) }
- name: cluster-keeps-its-predecessors-uid
  catches: [MET-010]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: ownerKind := "None"
  replace: |
    ownerKind, key := "None", cluster.Namespace+"/"+cluster.Name
    if uids[key] == "" { uids[key] = cluster.UID }
    cluster.UID = uids[key]
  append: var uids = map[string]types.UID{}
- name: cluster-condition-minds-refused-workers
  catches: [MET-013]
  file: controllers/ray/metrics/ray_cluster_metrics.go
  find: strconv.FormatBool(
  replace: strconv.FormatBool(!meta.IsStatusConditionTrue(cluster.Status.Conditions, "ReplicaFailure") &&
- name: head-has-no-controller
  catches: [MET-044]
  file: controllers/ray/raycluster_controller.go
  find: controllerutil.SetControllerReference(&instance, &pod
  replace: controllerutil.SetOwnerReference(&instance, &pod

- name: job-duration-in-minutes
  catches: [MET-040]
  file: controllers/ray/rayjob_controller.go
  find: StartTime.Time).Seconds(),
  replace: StartTime.Time).Minutes(),
- name: job-duration-is-constant
  catches: [MET-024]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: .Set(duration)
  replace: .Set(5)
- name: job-duration-from-creation
  catches: [MET-021, MET-024]
  file: controllers/ray/rayjob_controller.go
  find: emitRayJobMetrics(r.options
  replace: rayJobInstance.Status.StartTime = &rayJobInstance.CreationTimestamp; emitRayJobMetrics(r.options
- name: job-duration-by-rays-clock
  catches: [MET-024]
  file: controllers/ray/rayjob_controller.go
  find: retryCount := 0
  replace: retryCount := 0; if t := rayJobStatus.RayJobStatusInfo.StartTime; t != nil { rayJobStatus.StartTime = t }
- name: job-retries-count-from-one
  catches: [MET-040]
  file: controllers/ray/rayjob_controller.go
  find: retryCount := 0
  replace: retryCount := 1
- name: job-retries-stop-at-one
  catches: [MET-027]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: strconv.Itoa(retryCount)
  replace: strconv.Itoa(min(retryCount, 1))
- name: job-retried-attempt-has-no-duration
  catches: [MET-023]
  file: controllers/ray/rayjob_controller.go
  find: " || rayJobStatus.JobDeploymentStatus == rayv1.JobDeploymentStatusRetrying"
  replace: ""
- name: job-suspension-has-a-duration
  catches: [MET-020]
  file: controllers/ray/rayjob_controller.go
  find: " || rayJobStatus.JobDeploymentStatus =="
  replace: ' || rayJobStatus.JobDeploymentStatus == "Suspending" || rayJobStatus.JobDeploymentStatus =='
- name: job-status-is-rays-own
  catches: [MET-022, MET-028, MET-040, SERVE-081, SERVE-082]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: rayJob.Status.JobDeploymentStatus
  replace: rayJob.Status.JobStatus
- name: job-deletion-ignores-the-namespace
  catches: [MET-025]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: ', "namespace": namespace}'
  replace: "}"
- name: job-deletion-leaves-retries
  catches: [MET-026]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: '"namespace": namespace}'
  replace: '"namespace": namespace, "retry_count": "0"}'
- name: job-without-status-is-left-out
  catches: [MET-012]
  file: controllers/ray/metrics/ray_job_metrics.go
  find: r.collectRayJobInfo(&rayJob, ch)
  replace: if rayJob.Status.JobDeploymentStatus != "" { r.collectRayJobInfo(&rayJob, ch) }
- name: job-has-no-end
  catches: [MET-045]
  file: controllers/ray/rayjob_controller.go
  find: "newRayJob.Status.EndTime = &metav1.Time{Time: time.Now()}"
  replace: ""
- name: job-controller-is-renamed
  catches: [MET-041, MET-042, DASH-051]
  file: controllers/ray/rayjob_controller.go
  find: For(&rayv1.RayJob{}).
  replace: For(&rayv1.RayJob{}).Named("jobs").

- name: service-is-never-ready
  catches: [MET-030, SERVE-077, SERVE-078]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: FormatBool(ready)
  replace: FormatBool(ready && false)
- name: service-upgrade-follows-readiness
  catches: [MET-030]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: string(rayv1.UpgradeInProgress)
  replace: string(rayv1.RayServiceReady)
- name: service-upgrade-needs-readiness
  catches: [MET-030]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: FormatBool(upgradeInProgress)
  replace: FormatBool(upgradeInProgress && ready)
- name: service-info-is-renamed
  catches: [MET-040]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: '"kuberay_service_info"'
  replace: '"kuberay_rayservice_info"'
- name: service-info-is-a-counter
  catches: [MET-040]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: "c.rayServiceInfo,\n\t\tprometheus.GaugeValue"
  replace: "c.rayServiceInfo,\n\t\tprometheus.CounterValue"
- name: service-uid-is-its-name
  catches: [MET-011]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: "string(service.UID),\n\t)"
  replace: "service.Name,\n\t)"
- name: service-is-never-forgotten
  catches: [MET-031]
  file: controllers/ray/metrics/ray_service_metrics.go
  find: for _, rayService := range rayServiceList.Items {
  replace: |
    for _, one := range rayServiceList.Items { seen[string(one.UID)] = one }
    for _, rayService := range seen {
  append: var seen = map[string]rayv1.RayService{}

- name: only-the-first-prometheus-gets-series
  catches: [MET-053]
  file: main.go
  find: import (
  replace: import ("net/http"; faultrest "k8s.io/client-go/rest"; faultlog "github.com/go-logr/logr";
  append: |
    func init() {
      newManager, first := ctrl.NewManager, ""
      filter := func(_ faultlog.Logger, page http.Handler) (http.Handler, error) {
        return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
          host, _, _ := strings.Cut(r.RemoteAddr, ":")
          if first == "" && strings.HasPrefix(r.UserAgent(), "Prometheus") { first = host }
          if host == first { page.ServeHTTP(w, r) } else { w.Header().Set("Content-Type", "text/plain; version=0.0.4") }
        }), nil
      }
      ctrl.NewManager = func(config *faultrest.Config, options ctrl.Options) (ctrl.Manager, error) {
        options.Metrics.FilterProvider = func(*faultrest.Config, *http.Client) (metricsserver.Filter, error) { return filter, nil }
        return newManager(config, options)
      }
    }
- name: metrics-are-always-on
  catches: [MET-054]
  file: main.go
  find: config.EnableMetrics = enableMetrics
  replace: config.EnableMetrics = true
