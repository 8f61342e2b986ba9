# Applies what `plimsoll build --out out` wrote for the cluster `default`.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: prow-config
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/acme/infra
    targetRevision: main
    path: out/default
  destination:
    server: https://kubernetes.default.svc
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
