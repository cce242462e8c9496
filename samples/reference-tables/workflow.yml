# For .github/workflows/ of a repository that keeps tables/. The runner needs upsert, and a route to the database.
name: Reference tables
on:
  pull_request:
    paths: [tables/**]
  push:
    branches: [main]
    paths: [tables/**]
permissions:
  contents: read

jobs:
  preview:
    if: github.event_name == 'pull_request'
    runs-on: self-hosted
    env:
      UPSERT_DB: ${{ secrets.READER_URL }}
    steps:
      - uses: actions/checkout@v4
        with: {ref: main, path: main}
      - uses: actions/checkout@v4
        with: {path: proposed}
      - name: Fail if the database has drifted from main
        run: upsert diff main/tables/job.toml --exit-code
      - name: Preview the pull request
        if: always()
        run: upsert diff proposed/tables/job.toml --report proposed/preview.md
      - name: Show the preview
        if: always()
        run: cat proposed/preview.md >> "$GITHUB_STEP_SUMMARY"

  apply:
    if: github.event_name == 'push'
    runs-on: self-hosted
    concurrency: reference-tables
    environment: production  # Keep WRITER_URL there, and allow only main to use it.
    env:
      UPSERT_DB: ${{ secrets.WRITER_URL }}
    steps:
      - uses: actions/checkout@v4
      - run: upsert run tables/job.toml --log-table loads
