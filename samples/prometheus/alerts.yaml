# Prometheus rules that tell someone when a nightly load has not happened.
groups:
  - name: upsert
    rules:
      # For the sample CronJobs. The metrics are those of kube-state-metrics. The wait outlasts a job's retries.
      - alert: UpsertJobFailed
        expr: |
          kube_cronjob_status_last_schedule_time{cronjob=~"upsert-.+"}
            unless kube_cronjob_status_last_schedule_time <= kube_cronjob_status_last_successful_time
        for: 3h
        annotations:
          summary: "{{ $labels.cronjob }} has not succeeded since it was last due. Its pod's log says why"
      # For the service.
      - alert: UpsertFileIsLate
        expr: time() - upsert_last_success_timestamp_seconds > 26 * 3600
        annotations:
          summary: "The service has committed nothing for this load in 26 hours"
