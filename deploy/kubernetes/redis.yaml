# The shared cache. It is disposable, so it has one replica and no volume.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstep-redis
spec:
  selector:
    matchLabels: {app: lockstep-redis}
  template:
    metadata:
      labels: {app: lockstep-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7-alpine
          args: [--save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 384Mi}
          readinessProbe:
            tcpSocket: {port: redis}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: lockstep-redis
spec:
  selector: {app: lockstep-redis}
  ports:
    - {name: redis, port: 6379}
---
# Whoever can write to the cache can plant a false proof.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lockstep-redis
spec:
  podSelector:
    matchLabels: {app: lockstep-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: lockstep}
