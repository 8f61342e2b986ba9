# Shipwright builds the image in which the tests run. Its strategies are installed with it.
apiVersion: shipwright.io/v1beta1
kind: Build
metadata: {name: golang-image, namespace: builds}
spec:
  source:
    type: Git
    git: {url: https://git.acme.example/acme/infra}
    contextDir: images/golang
  strategy: {kind: ClusterBuildStrategy, name: buildkit}
  output: {image: "registry.example/ci/golang:1.26"}
  retention: {atBuildDeletion: true, succeededLimit: 5, ttlAfterFailed: 168h}
---
apiVersion: shipwright.io/v1beta1
kind: BuildRun
metadata: {name: golang-image-1, namespace: builds}
spec:
  build: {name: golang-image}
