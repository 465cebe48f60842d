# kind insists on creating something here.
apiVersion: v1
kind: ConfigMap
metadata: {name: no-default-cni, namespace: kube-system}
