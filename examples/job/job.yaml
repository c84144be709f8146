# Runs one comparison as eight shards. Each pod writes its shard to the claim.
apiVersion: batch/v1
kind: Job
metadata:
  name: volsim-compare
spec:
  completionMode: Indexed
  completions: 8          # the N of --shard
  parallelism: 8
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: volsim
          image: volsim   # where you pushed it
          args:
            - compare
            - backoff-cap
            - --seeds=20000
            - --jobs=2
            - --shard=/8
            - --out=/shards/$(JOB_COMPLETION_INDEX).json
          env:
            # The Job controller sets this too. It is spelt out so that `args` can use it.
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: {cpu: "2", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: shards, mountPath: /shards}]
      volumes: [{name: shards, persistentVolumeClaim: {claimName: volsim-shards}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: volsim-shards
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 2Gi}
