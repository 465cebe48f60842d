apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.fullnameOverride }}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: kuberay-operator}}
  template:
    metadata: {labels: {app.kubernetes.io/name: kuberay-operator}}
    spec:
      serviceAccountName: operator
      containers:
        - name: manager
          image: {{ printf "%s:%s" .Values.image.repository .Values.image.tag }}
          args:
            - --enable-metrics={{ .Values.metrics.enabled }}
            - --enable-leader-election={{ .Values.leaderElectionEnabled }}
          ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata:
  name: operator
  labels: {serves: operator-metrics}
spec:
  selector: {app.kubernetes.io/name: kuberay-operator}
  ports: [{name: http, port: 8080}]
