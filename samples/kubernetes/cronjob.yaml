# Merges a file from the volume "incoming" every night. It needs Kubernetes 1.26, your own image's name, and a secret:
#
#   kubectl create secret generic upsert-pgpass --from-file=pgpass    # a line such as postgres:5432:stocks:loader:PASSWORD
apiVersion: batch/v1
kind: CronJob
metadata:
  name: upsert-stocks
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 6
      activeDeadlineSeconds: 7200
      # Exits 1, 5 and 6 may pass on another try. Bad flags, a bad file and a guard's refusal would only repeat.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: upsert, operator: In, values: [2, 3, 4]}
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          # libpq ignores a password file that a group can read, and a mounted secret is owned by root.
          initContainers:
            - name: pgpass
              image: upsert:0.2.0
              command: [install, --mode=600, /secret/pgpass, /private/pgpass]
              securityContext: &confined
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: secret, mountPath: /secret, readOnly: true}
                - {name: private, mountPath: /private}
          containers:
            - name: upsert
              image: upsert:0.2.0
              args: [load, stocks_update_1.csv, --table, stocks, --key, "date,trans,symbol", --json]
              env:
                - {name: UPSERT_DB, value: "postgresql://loader@postgres/stocks"}
                - {name: PGPASSFILE, value: /private/pgpass}
              # The defaults of --workers and --memory follow these limits.
              resources:
                requests: {cpu: "1", memory: 768Mi}
                limits: {cpu: "2", memory: 768Mi}
              securityContext: *confined
              volumeMounts:
                - {name: incoming, mountPath: /data, readOnly: true}
                - {name: spool, mountPath: /spool}
                - {name: private, mountPath: /private, readOnly: true}
          volumes:
            - {name: incoming, persistentVolumeClaim: {claimName: incoming, readOnly: true}}
            - {name: spool, emptyDir: {sizeLimit: 20Gi}}
            - {name: secret, secret: {secretName: upsert-pgpass}}
            - {name: private, emptyDir: {medium: Memory}}
