presets:
- labels:
    preset-go-cache: "true"
  env:
  - name: GOCACHE
    value: /cache/build
  - name: GOMODCACHE
    value: /cache/modules
  volumes:
  - name: go-cache
    emptyDir: {}
  volumeMounts:
  - name: go-cache
    mountPath: /cache

- labels:
    preset-device-lab: "true"
  env:
  - name: LAB_TOKEN
    valueFrom:
      secretKeyRef: {name: device-lab, key: token}

- labels:
    preset-registry-push: "true"
  env:
  - name: DOCKER_CONFIG
    value: /etc/registry
  volumes:
  - name: registry
    secret: {secretName: registry-push}
  volumeMounts:
  - name: registry
    mountPath: /etc/registry
    readOnly: true
