# Applies what `plimsoll build --out out` wrote for the cluster `default`. Flux always applies on the server side.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: prow-config
  namespace: flux-system
spec:
  url: https://git.example/acme/infra
  ref: {branch: main}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: prow-config
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: prow-config}
  path: ./out/default
  interval: 10m
  prune: true
