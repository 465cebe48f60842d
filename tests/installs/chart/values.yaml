metrics:
  enabled: true
  serviceMonitor:
    enabled: false
    honorLabels: true
    additionalLabels: {}
