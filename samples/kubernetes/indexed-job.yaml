# Four pods load side by side: pod N merges orders-N.csv into orders_N, one partition of the table orders. Each commits on
# its own. It needs Kubernetes 1.29, a default storage class, your own image's name, and a secret:
#
#   kubectl create secret generic upsert-password --from-file=password
apiVersion: batch/v1
kind: Job
metadata:
  name: upsert-orders
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 6
  # A partition that is refused is not tried again, and does not stop the others.
  podFailurePolicy:
    rules:
      - action: FailIndex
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
      containers:
        - name: upsert
          image: upsert:0.3.0
          args: [load, "orders-$(JOB_COMPLETION_INDEX).csv", --table, "orders_$(JOB_COMPLETION_INDEX)", --json]
          env:
            - {name: UPSERT_DB, value: "postgresql://loader@postgres/shop"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: upsert-password, key: password}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {cpu: "2", memory: 768Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: incoming, mountPath: /data, readOnly: true}
            - {name: spool, mountPath: /spool}
      volumes:
        - {name: incoming, persistentVolumeClaim: {claimName: incoming, readOnly: true}}
        # The spool's files have no names, so an emptyDir's sizeLimit would not count them. A volume's size does.
        - name: spool
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                resources: {requests: {storage: 20Gi}}
