# The HTTP server. docs/deploy.md has the steps before this one.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: theseus
spec:
  replicas: 1 # a conversation and a lock-out live in one pod's memory
  selector:
    matchLabels: &labels {app.kubernetes.io/name: theseus, app.kubernetes.io/component: server}
  template:
    metadata:
      labels: *labels
    spec:
      terminationGracePeriodSeconds: 35 # the server drains for 25
      automountServiceAccountToken: false
      enableServiceLinks: false # the Service below would set THESEUS_ variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: Localhost, localhostProfile: theseus.json}
        appArmorProfile: {type: Unconfined} # the default one denies the mounts that confine the browser
      containers:
        - name: theseus
          image: theseus
          args: [mcp, --http, ":8931", --tokens, /tokens/tokens, --max-sessions, "4", --log-json]
          env:
            - {name: THESEUS_RUNTIME, value: process}
            - {name: THESEUS_RUNS_DIR, value: /runs}
            - {name: THESEUS_PROFILES_DIR, value: /sites}
            - {name: THESEUS_MAX_MEMORY_MB, value: "1024"}
          ports:
            - {name: mcp, containerPort: 8931}
          readinessProbe:
            httpGet: {path: /healthz, port: mcp}
            periodSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 5Gi} # above all four sessions at their limit, so that one cannot end the rest
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /tokens, readOnly: true}
            - {name: sites, mountPath: /sites, readOnly: true}
            - {name: runs, mountPath: /runs}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tokens, secret: {secretName: theseus-tokens, defaultMode: 0440}}
        - {name: sites, configMap: {name: theseus-sites, optional: true}}
        - {name: runs, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: theseus
spec:
  selector: {app.kubernetes.io/name: theseus, app.kubernetes.io/component: server}
  ports:
    - {name: mcp, port: 8931, targetPort: mcp}
