# Every night, merges the files that are new in a bucket's inbox, and keeps each run's changes file in that bucket. It needs
# Kubernetes 1.26, a default storage class, your own image's and bucket's names, and two secrets:
#
#   kubectl create secret generic upsert-pgpass --from-file=pgpass    # a line such as postgres:5432:stocks:loader:PASSWORD
#   kubectl create secret generic upsert-bucket --from-env-file=aws   # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION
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
              image: upsert:0.3.0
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
              image: upsert:0.3.0
              args:
                - load
                - s3://stocks/inbox/
                - --table=stocks
                - --key=date,trans,symbol
                - --once
                - --max-age=26h  # A night with no file fails the job. samples/prometheus/alerts.yaml tells someone.
                - --log-table=loads
                - --changes=s3://stocks/changes/
                - --deadline=1800  # Of one try. activeDeadlineSeconds bounds all of them together.
                - --json
              envFrom:
                - secretRef: {name: upsert-bucket}
              env:
                - {name: UPSERT_DB, value: "postgresql://loader@postgres/stocks"}
                - {name: PGPASSFILE, value: /private/pgpass}
              # The defaults of --workers and --memory follow these limits.
              resources:
                requests: {cpu: "1", memory: 768Mi}
                limits: {cpu: "2", memory: 768Mi}
              securityContext: *confined
              volumeMounts:
                - {name: spool, mountPath: /spool}
                - {name: private, mountPath: /private, readOnly: true}
          volumes:
            # The spool's files have no names, so an emptyDir's sizeLimit would not count them. A volume's size does.
            - name: spool
              ephemeral:
                volumeClaimTemplate:
                  spec:
                    accessModes: [ReadWriteOnce]
                    resources: {requests: {storage: 20Gi}}
            - {name: secret, secret: {secretName: upsert-pgpass}}
            - {name: private, emptyDir: {medium: Memory}}
