{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: operator
  labels: {{ toJson .additionalLabels }}
spec:
  selector: {matchLabels: {serves: operator-metrics}}
  endpoints:
    - port: http
      interval: {{ .interval }}
      honorLabels: {{ .honorLabels }}
{{- end }}
{{- end }}
