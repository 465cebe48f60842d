# Small faults in how the operator serves. Every requirement that `catches` one must fail.
# Each is one literal replacement in a file of KubeRay v1.8.0's ray-operator module.

- name: any-value-asks-for-a-service
  file: controllers/ray/raycluster_controller.go
  find: enableServeServiceValue != utils.EnableServeServiceTrue
  replace: enableServeServiceValue == "false"
  catches: [SERVE-010]
- name: annotation-changes-go-unnoticed
  file: controllers/ray/raycluster_controller.go
  find: predicate.AnnotationChangedPredicate{},
  replace: ""
  catches: [SERVE-011]
- name: first-proposed-key-is-back
  file: controllers/ray/raycluster_controller.go
  find: "!exist || enableServeServiceValue"
  replace: instance.Annotations["ray.io/enableAgentService"] == "" && !exist || exist && enableServeServiceValue
  catches: [SERVE-012]
- name: job-keeps-its-annotations
  file: controllers/ray/rayjob_controller.go
  find: maps.Copy(annotations, rayJobInstance.Annotations)
  replace: ""
  catches: [SERVE-014]
- name: services-are-not-watched
  file: controllers/ray/raycluster_controller.go
  find: Owns(&corev1.Service{}).
  replace: ""
  catches: [SERVE-030]
- name: long-names-are-cut
  file: controllers/ray/utils/util.go
  find: fmt.Sprintf("%s-%s-%s", serviceName, ServeName, "svc")
  replace: CheckName(fmt.Sprintf("%s-%s-%s", serviceName, ServeName, "svc"))
  catches: [SERVE-020]
- name: impossible-names-are-let-in
  file: controllers/ray/utils/validation.go
  find: len(metadata.Name) > MaxRayClusterNameLength
  replace: len(metadata.Name) > MaxRayClusterNameLength+1
  catches: [SERVE-021]
- name: only-the-head-is-selected
  file: controllers/ray/common/service.go
  find: selectorLabels := map[string]string{
  replace: 'selectorLabels := map[string]string{utils.RayNodeTypeLabelKey: "head",'
  catches: [SERVE-001, SERVE-003, SERVE-005, SERVE-022, SERVE-062]
- name: every-ray-pod-is-selected
  file: controllers/ray/common/service.go
  find: defaultNamespace := namespace
  replace: 'defaultNamespace := namespace; selectorLabels = map[string]string{utils.RayNodeLabelKey: "yes"}'
  catches: [SERVE-002]
- name: unready-pods-are-published
  file: controllers/ray/common/service.go
  find: "Ports:    ports,\n\t\t\tType:     defaultType,\n\t\t},\n\t}\n\n\treturn serve"
  replace: "Ports: ports, Type: defaultType, PublishNotReadyAddresses: true}}\n\treturn serve"
  catches: [SERVE-004]
- name: label-names-the-wrong-kind
  file: controllers/ray/common/service.go
  find: crdType := utils.RayClusterCRD
  replace: crdType := utils.RayServiceCRD
  catches: [SERVE-023]
- name: service-type-is-ignored
  file: controllers/ray/common/service.go
  find: defaultType := rayCluster.Spec.HeadGroupSpec.ServiceType
  replace: defaultType := corev1.ServiceTypeClusterIP
  catches: [SERVE-024]
- name: any-port-that-begins-with-serve
  file: controllers/ray/common/service.go
  find: utils.ServingPortName+"-")
  replace: utils.ServingPortName)
  catches: [SERVE-026]
- name: target-port-is-always-8000
  file: controllers/ray/common/service.go
  find: "svcPort := corev1.ServicePort{Name: name, Port: port}"
  replace: "svcPort := corev1.ServicePort{Name: name, Port: port}; svcPort.TargetPort.IntVal = 8000"
  catches: [SERVE-007, SERVE-026]
- name: service-has-no-owner
  file: controllers/ray/raycluster_controller.go
  find: return r.Create(ctx, svc)
  replace: svc.OwnerReferences = nil; return r.Create(ctx, svc)
  catches: [SERVE-028]
- name: worker-probe-ignores-its-port
  file: controllers/ray/common/pod.go
  find: utils.FindContainerPort(rayContainer, utils.ServingPortName, utils.DefaultServingPort)
  replace: utils.DefaultServingPort
  catches: [SERVE-042]
- name: any-answer-counts-as-healthy
  file: controllers/ray/utils/httpproxy_httpclient.go
  find: resp.StatusCode != http.StatusOK
  replace: resp.StatusCode == http.StatusNotFound
  catches: [SERVE-044]
- name: rayservice-selects-pods-that-cannot-serve
  file: controllers/ray/common/service.go
  find: selectorLabels[utils.RayClusterServingServiceLabelKey] = utils.EnableRayClusterServingServiceTrue
  replace: ""
  catches: [SERVE-070, SERVE-072]
- name: upgrade-leaves-the-selector
  file: controllers/ray/rayservice_controller.go
  find: oldSvc.Spec = *newSvc.Spec.DeepCopy()
  replace: if serviceType == utils.HeadService { oldSvc.Spec = *newSvc.Spec.DeepCopy() }
  catches: [SERVE-074]
- name: own-service-keeps-its-selector
  file: controllers/ray/common/service.go
  find: serveService.Spec.Selector = selectorLabels
  replace: ""
  catches: [SERVE-076]
- name: only-another-value-declines-a-service
  file: controllers/ray/raycluster_controller.go
  find: "!exist || enableServeServiceValue"
  replace: exist && enableServeServiceValue
  catches: [SERVE-013]
- name: plain-cluster-selects-a-label-that-no-pod-has
  file: controllers/ray/common/service.go
  find: "if isRayService {\n\t\tselectorLabels["
  replace: "{\n\t\tselectorLabels["
  catches: [SERVE-006]
- name: default-port-is-8001
  file: controllers/ray/common/service.go
  find: "utils.ServingPortName:   utils.DefaultServingPort"
  replace: "utils.ServingPortName: 8001"
  catches: [SERVE-025]
- name: further-serve-ports-are-dropped
  file: controllers/ray/common/service.go
  find: ' || strings.HasPrefix(name, utils.ServingPortName+"-")'
  replace: ' || strings.HasPrefix(name, utils.ServingPortName+"--")'
  catches: [SERVE-027]
- name: edited-service-is-replaced
  file: controllers/ray/raycluster_controller.go
  find: common.RayClusterServeServiceNamespacedName(instance), svc)
  replace: |-
    common.RayClusterServeServiceNamespacedName(instance), svc)
    if svc.Spec.SessionAffinity == "ClientIP" { return r.Delete(ctx, svc) }
  catches: [SERVE-031]
- name: anothers-service-is-adopted
  file: controllers/ray/raycluster_controller.go
  find: common.RayClusterServeServiceNamespacedName(instance), svc)
  replace: |-
    common.RayClusterServeServiceNamespacedName(instance), svc)
    if err == nil && len(svc.OwnerReferences) == 0 && ctrl.SetControllerReference(instance, svc, r.Scheme) == nil {
      return r.Update(ctx, svc)
    }
  catches: [SERVE-032]
- name: every-pod-has-the-serve-label
  file: controllers/ray/common/pod.go
  find: if creatorCRDType == utils.RayServiceCRD {
  replace: "{"
  catches: [SERVE-040]
- name: every-worker-is-probed-for-a-proxy
  file: controllers/ray/common/pod.go
  find: creatorCRDType == utils.RayServiceCRD && rayNodeType
  replace: rayNodeType
  catches: [SERVE-041]
- name: workers-are-marked-not-to-serve
  file: controllers/ray/common/pod.go
  find: utils.EnableRayClusterServingServiceTrue
  replace: utils.EnableRayClusterServingServiceFalse
  catches: [SERVE-043]
- name: rayservice-names-may-be-too-long
  file: controllers/ray/utils/constant.go
  find: MaxRayServiceNameLength = MaxRayClusterNameLength - 6
  replace: MaxRayServiceNameLength = MaxRayClusterNameLength - 5
  catches: [SERVE-045]
- name: workers-have-no-cpu
  file: controllers/ray/common/pod.go
  find: workerSpec.RayStartParams = setMissingRayStartParams(
  replace: workerSpec.RayStartParams["num-cpus"] = "0"; workerSpec.RayStartParams = setMissingRayStartParams(
  catches: [SERVE-060]
- name: later-workers-have-no-cpu
  file: controllers/ray/common/pod.go
  find: workerSpec.RayStartParams = setMissingRayStartParams(
  replace: |-
    if workersBuilt++; workersBuilt > 1 { workerSpec.RayStartParams["num-cpus"] = "0" }
    workerSpec.RayStartParams = setMissingRayStartParams(
  append: var workersBuilt int
  catches: [SERVE-061]
- name: idle-workers-are-ready
  file: controllers/ray/common/pod.go
  find: commands = append(commands, rayServeProxyHealthCommand)
  replace: _ = rayServeProxyHealthCommand
  catches: [SERVE-071]
- name: upgrade-switches-at-once
  file: controllers/ray/rayservice_controller.go
  find: if isPendingClusterReady || isActiveClusterReady {
  replace: |-
    if activeRayClusterInstance != nil && pendingRayClusterInstance != nil { isPendingClusterReady = true }
    if isPendingClusterReady || isActiveClusterReady {
  catches: [SERVE-073]
- name: rayservice-makes-its-service-only-once
  file: controllers/ray/rayservice_controller.go
  find: logger.Info("Create a Kubernetes Service", "serviceType", serviceType)
  replace: if rayServiceInstance.Status.ActiveServiceStatus.RayClusterName != "" { return newSvc, nil }
  catches: [SERVE-075]
- name: failed-job-is-complete
  file: controllers/ray/rayjob_controller.go
  find: if jobInfo.JobStatus == rayv1.JobStatusFailed {
  replace: if false {
  catches: [SERVE-080]
