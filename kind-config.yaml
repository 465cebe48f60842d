# The shape of the clusters of `--backend kind`. Edit it, or name another file with --kind-config.
# raygate chooses each cluster's name, and the image of any node that names none.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
# Every node takes pods, and offers all of the machine's CPUs. KubeRay asks for 200m for each Ray worker and
# the control plane takes 950m, so on two cores one node is not enough.
nodes:
  - role: control-plane
  - role: worker
kubeadmConfigPatches:
  # A throwaway cluster needs no durable writes, and must not lose its leaders when the machine is busy.
  - |
    kind: ClusterConfiguration
    etcd:
      local:
        extraArgs: {unsafe-no-fsync: "true"}
    controllerManager:
      extraArgs: &patient {leader-elect-lease-duration: 120s, leader-elect-renew-deadline: 110s}
    scheduler:
      extraArgs: *patient
