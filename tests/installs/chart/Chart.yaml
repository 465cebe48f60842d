apiVersion: v2
name: small-operator
description: The least that installs the operator and takes the same values as KubeRay's chart.
version: 1.8.0
