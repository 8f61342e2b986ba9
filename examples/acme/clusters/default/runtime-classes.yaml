apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandboxed}
handler: runsc
overhead:
  podFixed: {cpu: 100m, memory: 64Mi}
