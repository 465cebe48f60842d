# Small faults in how the operator serves, each of which must turn `raygate run serve` red.
# Each is one literal replacement in a file of KubeRay v1.8.0's ray-operator module.

- name: any-value-asks-for-a-service
  file: controllers/ray/raycluster_controller.go
  find: enableServeServiceValue != utils.EnableServeServiceTrue
  replace: enableServeServiceValue == "false"
  catches: SERVE-010
- name: annotation-changes-go-unnoticed
  file: controllers/ray/raycluster_controller.go
  find: predicate.AnnotationChangedPredicate{},
  replace: ""
  catches: SERVE-011
- name: first-proposed-key-is-back
  file: controllers/ray/raycluster_controller.go
  find: "!exist || enableServeServiceValue"
  replace: instance.Annotations["ray.io/enableAgentService"] == "" && !exist || exist && enableServeServiceValue
  catches: SERVE-012
- name: job-keeps-its-annotations
  file: controllers/ray/rayjob_controller.go
  find: maps.Copy(annotations, rayJobInstance.Annotations)
  replace: ""
  catches: SERVE-014
- name: services-are-not-watched
  file: controllers/ray/raycluster_controller.go
  find: Owns(&corev1.Service{}).
  replace: ""
  catches: SERVE-030
- name: long-names-are-cut
  file: controllers/ray/utils/util.go
  find: fmt.Sprintf("%s-%s-%s", serviceName, ServeName, "svc")
  replace: CheckName(fmt.Sprintf("%s-%s-%s", serviceName, ServeName, "svc"))
  catches: SERVE-020
- name: impossible-names-are-let-in
  file: controllers/ray/utils/validation.go
  find: len(metadata.Name) > MaxRayClusterNameLength
  replace: len(metadata.Name) > MaxRayClusterNameLength+1
  catches: SERVE-021
- name: only-the-head-is-selected
  file: controllers/ray/common/service.go
  find: selectorLabels := map[string]string{
  replace: 'selectorLabels := map[string]string{utils.RayNodeTypeLabelKey: "head",'
  catches: SERVE-001
- name: every-ray-pod-is-selected
  file: controllers/ray/common/service.go
  find: defaultNamespace := namespace
  replace: 'defaultNamespace := namespace; selectorLabels = map[string]string{utils.RayNodeLabelKey: "yes"}'
  catches: SERVE-002
- name: unready-pods-are-published
  file: controllers/ray/common/service.go
  find: "Ports:    ports,\n\t\t\tType:     defaultType,\n\t\t},\n\t}\n\n\treturn serve"
  replace: "Ports: ports, Type: defaultType, PublishNotReadyAddresses: true}}\n\treturn serve"
  catches: SERVE-004
- name: label-names-the-wrong-kind
  file: controllers/ray/common/service.go
  find: crdType := utils.RayClusterCRD
  replace: crdType := utils.RayServiceCRD
  catches: SERVE-023
- name: service-type-is-ignored
  file: controllers/ray/common/service.go
  find: defaultType := rayCluster.Spec.HeadGroupSpec.ServiceType
  replace: defaultType := corev1.ServiceTypeClusterIP
  catches: SERVE-024
- name: any-port-that-begins-with-serve
  file: controllers/ray/common/service.go
  find: utils.ServingPortName+"-")
  replace: utils.ServingPortName)
  catches: SERVE-026
- name: target-port-is-always-8000
  file: controllers/ray/common/service.go
  find: "svcPort := corev1.ServicePort{Name: name, Port: port}"
  replace: "svcPort := corev1.ServicePort{Name: name, Port: port}; svcPort.TargetPort.IntVal = 8000"
  catches: SERVE-026
- name: service-has-no-owner
  file: controllers/ray/raycluster_controller.go
  find: return r.Create(ctx, svc)
  replace: svc.OwnerReferences = nil; return r.Create(ctx, svc)
  catches: SERVE-028
- name: worker-probe-ignores-its-port
  file: controllers/ray/common/pod.go
  find: utils.FindContainerPort(rayContainer, utils.ServingPortName, utils.DefaultServingPort)
  replace: utils.DefaultServingPort
  catches: SERVE-042
- name: any-answer-counts-as-healthy
  file: controllers/ray/utils/httpproxy_httpclient.go
  find: resp.StatusCode != http.StatusOK
  replace: resp.StatusCode == http.StatusNotFound
  catches: SERVE-044
- name: rayservice-selects-pods-that-cannot-serve
  file: controllers/ray/common/service.go
  find: selectorLabels[utils.RayClusterServingServiceLabelKey] = utils.EnableRayClusterServingServiceTrue
  replace: ""
  catches: SERVE-070
- name: upgrade-leaves-the-selector
  file: controllers/ray/rayservice_controller.go
  find: oldSvc.Spec = *newSvc.Spec.DeepCopy()
  replace: if serviceType == utils.HeadService { oldSvc.Spec = *newSvc.Spec.DeepCopy() }
  catches: SERVE-074
- name: own-service-keeps-its-selector
  file: controllers/ray/common/service.go
  find: serveService.Spec.Selector = selectorLabels
  replace: ""
  catches: SERVE-076
