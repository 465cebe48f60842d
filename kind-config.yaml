# The shape of the clusters of `--backend kind`. Edit it, or name another file with --kind-config.
# raygate chooses each cluster's name, and the image of any node that names none.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
  # - role: worker
kubeadmConfigPatches:
  # The churn requirements make more pods than the default of 110 allows.
  - |
    kind: KubeletConfiguration
    maxPods: 250
