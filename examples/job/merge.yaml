# Prints the report of the shards that job.yaml wrote.
apiVersion: batch/v1
kind: Job
metadata:
  name: volsim-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: volsim
          image: volsim   # the same image, since shards of another model version are refused
          command: [sh, -c, "volsim merge /shards/*.json --format markdown"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: shards, mountPath: /shards, readOnly: true}]
      volumes: [{name: shards, persistentVolumeClaim: {claimName: volsim-shards}}]
