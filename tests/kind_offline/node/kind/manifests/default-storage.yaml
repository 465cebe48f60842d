# kind insists on creating something here.
apiVersion: v1
kind: ConfigMap
metadata: {name: no-default-storage, namespace: kube-system}
