# Every night, makes a reporting database equal to the shop's, without its sessions and passwords. It needs Kubernetes 1.26,
# a default storage class, your own image's and databases' names, and a secret with a line for each database:
#
#   kubectl create secret generic upsert-pgpass --from-file=pgpass    # lines such as prod:5432:shop:reader:PASSWORD
apiVersion: batch/v1
kind: CronJob
metadata:
  name: upsert-copy-shop
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 6
      activeDeadlineSeconds: 7200
      # Exits 1, 5 and 6 may pass on another try. Bad flags, bad rows and a guard's refusal would only repeat.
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
                - copy
                - --from-db=postgresql://reader@prod/shop
                - --db=postgresql://loader@reporting/shop
                - --except=sessions
                - --ignore=users.password_hash
                - --log-table=loads
                - --deadline=1800  # Of one try. activeDeadlineSeconds bounds all of them together.
                - --json
              env:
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
            # It needs room for the source's rows, and for several times its largest table.
            - name: spool
              ephemeral:
                volumeClaimTemplate:
                  spec:
                    accessModes: [ReadWriteOnce]
                    resources: {requests: {storage: 20Gi}}
            - {name: secret, secret: {secretName: upsert-pgpass}}
            - {name: private, emptyDir: {medium: Memory}}
