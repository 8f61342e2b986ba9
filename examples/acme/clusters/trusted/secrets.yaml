apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: log-uploader, namespace: test-pods}
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  data:
  - secretKey: service-account.json
    remoteRef: {key: ci/log-uploader}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: registry-push, namespace: test-pods}
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  data:
  - secretKey: config.json
    remoteRef: {key: release/registry-push}
