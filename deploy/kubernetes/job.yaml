# Replays the flows of a ConfigMap in three shards. docs/deploy.md has the steps before this one.
apiVersion: batch/v1
kind: Job
metadata:
  name: theseus-flows
spec:
  completionMode: Indexed
  completions: 3 # also the N of --shard
  parallelism: 3
  backoffLimitPerIndex: 1 # one shard's failure does not stop the others
  podFailurePolicy:
    rules:
      - action: FailIndex # a flow failed; only "could not run" is tried again
        onExitCodes: {operator: In, values: [1]}
  template:
    metadata:
      labels: {app.kubernetes.io/name: theseus, app.kubernetes.io/component: flows}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named theseus would set THESEUS_ variables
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
          args: [run, /flows, --shard, $(SHARD)/3]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
            - {name: THESEUS_RUNTIME, value: process}
            - {name: THESEUS_RUNS_DIR, value: /runs}
            - {name: THESEUS_PROFILES_DIR, value: /sites}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: flows, mountPath: /flows, readOnly: true}
            - {name: sites, mountPath: /sites, readOnly: true}
            - {name: runs, mountPath: /runs}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: flows, configMap: {name: theseus-flows}}
        - {name: sites, configMap: {name: theseus-sites, optional: true}}
        - {name: runs, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
