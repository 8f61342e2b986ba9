//! Small languages and validity rules of Kubernetes.
