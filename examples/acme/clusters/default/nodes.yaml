# Trimmed from `kubectl get nodes -o yaml`.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: build-1
    labels: {pool: build, kubernetes.io/arch: amd64}
  status:
    allocatable: {cpu: 63770m, memory: 245Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: build-2
    labels: {pool: build, kubernetes.io/arch: amd64}
  status:
    allocatable: {cpu: 63770m, memory: 245Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: build-3
    labels: {pool: build, kubernetes.io/arch: amd64}
  status:
    allocatable: {cpu: 63770m, memory: 245Gi, pods: "110"}
