# The service in a cluster. Put an ingress with TLS in front of it. It needs your own image's name, and:
#
#   kubectl create configmap upsert-job --from-file=samples/service/stocks.toml
#   kubectl create secret generic upsert-service --from-file=token --from-file=password    # with no line ends
apiVersion: apps/v1
kind: Deployment
metadata:
  name: upsert
spec:
  # A preview can be applied only by the pod that made it.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: upsert}
  template:
    metadata:
      labels: {app: upsert}
    spec:
      automountServiceAccountToken: false
      # The pod's first process then reaps the workers of a run that was killed.
      shareProcessNamespace: true
      # Time for a large load to roll back.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        # The image's group, so that the service may write to its volume.
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: upsert
          image: upsert:0.3.0
          args: [serve, /job/stocks.toml, --listen, "0.0.0.0:8080", --queue, "8", --max-upload, 1G,
                 --state, /data/state]
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: UPSERT_DB, value: "postgresql://loader@postgres/stocks"}
            - name: UPSERT_TOKEN
              valueFrom:
                secretKeyRef: {name: upsert-service, key: token}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: upsert-service, key: password}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # The defaults of --workers and --memory follow these limits.
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {cpu: "2", memory: 768Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: job, mountPath: /job, readOnly: true}
            - {name: spool, mountPath: /spool}
            - {name: state, mountPath: /data}
      volumes:
        - {name: job, configMap: {name: upsert-job}}
        # Eight uploads, downloads, and one run's own spool.
        # These files have no names, so an emptyDir's sizeLimit would not count them. A volume's size does.
        - name: spool
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                resources: {requests: {storage: 20Gi}}
        - {name: state, persistentVolumeClaim: {claimName: upsert-state}}
---
# Runs, previews and what an undo needs: twice --max-previews, and room for the run in progress.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: upsert-state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 16Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: upsert
spec:
  selector: {app: upsert}
  ports:
    - {name: http, port: 80, targetPort: http}
