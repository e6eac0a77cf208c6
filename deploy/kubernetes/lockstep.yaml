# kubectl apply --filename deploy/kubernetes, once `image` names your build of the Dockerfile.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lockstep
spec:
  selector:
    matchLabels: {app: lockstep}
  template:
    metadata:
      labels: {app: lockstep}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: lockstep
          image: lockstep-service:0.4.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: LOCKSTEP_CACHE_URL, value: "redis://lockstep-redis:6379/0"}
            - name: LOCKSTEP_API_KEYS
              valueFrom:
                secretKeyRef: {name: lockstep, key: api-keys, optional: true}
          resources:
            requests: {cpu: "2", memory: 7Gi}
            limits: {cpu: "2", memory: 7Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          lifecycle:
            preStop:  # lets the endpoints drop this pod before it stops listening
              exec: {command: [sleep, "5"]}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: lockstep
spec:
  selector: {app: lockstep}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lockstep
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: lockstep}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lockstep
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lockstep}
