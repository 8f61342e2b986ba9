apiVersion: apps/v1
kind: Deployment
metadata: {name: prow-controller-manager, namespace: prow}
spec:
  selector:
    matchLabels: {app: prow-controller-manager}
  template:
    metadata:
      labels: {app: prow-controller-manager}
    spec:
      serviceAccountName: prow-controller-manager
      containers:
      - name: prow-controller-manager
        image: registry.example/prow/prow-controller-manager:v20260821
        args:
        - --config-path=/etc/config/config.yaml
        - --job-config-path=/etc/job-config
        - --dry-run=false
        volumeMounts:
        - {name: config, mountPath: /etc/config, readOnly: true}
        - {name: job-config, mountPath: /etc/job-config, readOnly: true}
      volumes:
      - {name: config, configMap: {name: config}}
      - {name: job-config, configMap: {name: job-config}}
