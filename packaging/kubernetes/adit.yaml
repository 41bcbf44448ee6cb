# Mines on every node with the label adit=mine, under the node's name. Set the pools and the image,
# and make the Secret as docs/fleets.md shows.
apiVersion: v1
kind: Namespace
metadata:
  name: adit
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: adit
  namespace: adit
data:
  # An edit reaches the rigs without a restart.
  config.json: |
    {
      "algo": "scrypt",
      "pools": [
        {"url": "stratum+tcp://pool.example:3333"}
      ]
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: adit
  namespace: adit
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: adit
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels: *labels
    spec:
      nodeSelector:
        adit: mine
      # This runtime shows the container all of the node's cards. A request for nvidia.com/gpu
      # would have to name one number for every node.
      runtimeClassName: nvidia
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      automountServiceAccountToken: false
      # A Service's variables, such as ADIT_API_PORT for "adit-api", could pass for adit's settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10000
        runAsGroup: 10000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: adit
          image: registry.example/adit:0.1.0
          args:
            - --config=/etc/adit/config.json
            - --api-bind=0.0.0.0:4067
            - --log-format=json
          envFrom:
            # ADIT_USER, and ADIT_PASS if the pool wants one.
            - secretRef:
                name: adit-login
          env:
            - name: ADIT_WORKER
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          ports:
            - name: api
              containerPort: 4067
          # There is no liveness probe: adit restarts its own plugins, and a restart mends no pool.
          readinessProbe:
            httpGet:
              path: /healthz
              port: api
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/adit
              readOnly: true
            - name: home
              mountPath: /var/lib/adit
            - name: sockets
              mountPath: /tmp
      volumes:
        - name: config
          configMap:
            name: adit
        - name: home
          emptyDir: {}
        - name: sockets
          emptyDir: {}
