apiVersion: v1
kind: ServiceAccount
metadata: {name: publisher, namespace: test-pods}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: releases, namespace: test-pods}
spec:
  hard: {requests.cpu: "8", requests.memory: 16Gi}
