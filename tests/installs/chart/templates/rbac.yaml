apiVersion: v1
kind: ServiceAccount
metadata:
  name: operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Values.fullnameOverride }}
rules:
  - {apiGroups: [ray.io], resources: ["*"], verbs: ["*"]}
  - apiGroups: ["", batch, coordination.k8s.io, discovery.k8s.io, events.k8s.io, networking.k8s.io, rbac.authorization.k8s.io]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Values.fullnameOverride }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Values.fullnameOverride }} }
subjects: [{kind: ServiceAccount, name: operator, namespace: {{ .Release.Namespace }} }]
