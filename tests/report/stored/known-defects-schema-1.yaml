schema: 1
defects:
  - name: label-missing
    requirement: MET-001
    code: label-missing
    kind: operator
    subject: kuberay
    summary: Our fork drops the namespace label.
  - name: missing-provisioned-duration
    requirement: [DASH-014, DASH-015]
    case: ["operator-restarted*"]
    code: row-missing
    kind: dashboard
    subject: kuberay
    versions: ">=1.4.0,<1.8"
    when: {operator: ">=1.4.0", grafana: ">=11.1"}
    summary: A join drops clusters.
    upstream: https://example.org/issues/1
