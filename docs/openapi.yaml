openapi: 3.1.0
info:
  title: upsert serve
  version: 0.3.0
  description: A job file's loads over HTTP. service.md explains the queue, the previews and the limits.
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []

paths:
  /loads:
    get:
      operationId: listLoads
      summary: The loads on offer
      responses:
        "200":
          description: In the order of the job file.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Offer"}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /loads/{name}:
    post:
      operationId: load
      summary: Load a file, or preview that
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - name: file
          in: query
          description: The file's name, which tells its format. Without it, the body is CSV or the load's own `format`.
          schema: {type: string}
          example: orders.csv.gz
        - name: dry_run
          in: query
          description: Roll back, and keep the changes for an apply.
          schema: {type: boolean, default: false}
        # The answers to a report's questions. Each is refused if the job has set its option.
        - {name: sheet, in: query, description: "The workbook's sheet, or several with / between them.", schema: {type: string}}
        - name: encoding
          in: query
          schema:
            enum: [cp1252, macintosh, cp1250, cp1257, cp1251, cp1253, cp1254, cp1255, cp1256, cp874, cp932, cp949, gb18030,
                   big5, utf-16le]
        - {name: dates, in: query, schema: {enum: [day-first, month-first]}}
        - {name: decimal, in: query, description: The decimal mark., schema: {enum: [point, comma]}}
      requestBody:
        description: The file's own bytes, not a multipart form. The content type is ignored.
        required: true
        content:
          application/octet-stream: {}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Run", description: A guard refused (exit 4).}
        "413": {$ref: "#/components/responses/BadRequest", description: The body is larger than --max-upload.}
        "422": {$ref: "#/components/responses/Run", description: "The file is bad, or of an unknown kind (exit 3)."}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/NotReady"}

  /runs:
    get:
      operationId: listRuns
      summary: The kept reports
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Run"}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /runs/{id}:
    get:
      operationId: getRun
      summary: One of those reports
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Run", description: "The report, however the run ended."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}

  /runs/{id}/report:
    get:
      operationId: getRunAsHtml
      summary: The same as a self-contained page
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: The HTML report., content: {text/html: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}

  /runs/{id}/apply:
    post:
      operationId: apply
      summary: Commit exactly what a dry run showed
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          $ref: "#/components/responses/Failed"
          description: Rows have changed since (a report with exit 4), or the run is outdated or has no preview to apply (an error).
        "422": {$ref: "#/components/responses/Run", description: The database now refuses a row (exit 3).}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/NotReady"}

  /runs/{id}/discard:
    post:
      operationId: discard
      summary: Drop a dry run's changes, so that it cannot be applied
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Run", description: The dry run's report.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/BadRequest", description: "The run has no preview, or is being applied."}

  /runs/{id}/undo:
    post:
      operationId: undo
      summary: Take a commit back, or preview that
      parameters:
        - {$ref: "#/components/parameters/id"}
        - name: dry_run
          in: query
          description: Roll back. Applying the resulting dry run carries out the undo.
          schema: {type: boolean, default: false}
        - name: skip_conflicts
          in: query
          description: Leave the rows that have changed since. The run's `problems` list has them all.
          schema: {type: boolean, default: false}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          $ref: "#/components/responses/Failed"
          description: Rows have changed since (a report with exit 4), or the run cannot be undone (an error).
        "422": {$ref: "#/components/responses/Run", description: The database refuses a row (exit 3).}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/NotReady"}

  /runs/{id}/changes:
    get:
      operationId: listChanges
      summary: The changes that a run made, would make, or was refused
      parameters: &list-parameters
        - {$ref: "#/components/parameters/id"}
        - {name: search, in: query, description: "Words that a row must all hold, in any letter case.", schema: {type: string}}
        - name: kinds
          in: query
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/RowKind"}}
        - {name: offset, in: query, description: How many matching rows to pass over., schema: {type: integer, default: 0}}
        - name: limit
          in: query
          description: "Default: 100, or all rows in csv and xlsx."
          schema: {type: integer, minimum: 0, maximum: 1000}
        - {name: format, in: query, schema: {enum: [json, html, csv, xlsx], default: json}}
      responses: &list-responses
        "200": {$ref: "#/components/responses/Rows"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/NotFound", description: The run's rows are no longer kept.}
        "500": {$ref: "#/components/responses/BadRequest", description: The rows do not fit a workbook or $TMPDIR.}
        "503": {$ref: "#/components/responses/NotReady", description: Too many lists are being made.}

  /runs/{id}/rejects:
    get:
      operationId: listRejects
      summary: The records that a run set aside
      parameters: *list-parameters
      responses: *list-responses

  /runs/{id}/problems:
    get:
      operationId: listProblems
      summary: Why a run failed, or which rows an undo skipped, each with its `code`
      parameters: *list-parameters
      responses: *list-responses

  /metrics:
    get:
      operationId: metrics
      summary: Counters, durations and each load's last success
      responses:
        "200": {description: Prometheus's text format., content: {text/plain: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /healthz:
    get:
      operationId: health
      summary: Liveness, without asking the database
      security: []
      responses:
        "200": {description: The service answers., content: {text/plain: {}}}

  /:
    get:
      operationId: page
      summary: The page for previews
      security: []
      responses:
        "200": {description: It asks for the token itself., content: {text/html: {}}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The service's UPSERT_TOKEN.}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}

  responses:
    Run:
      description: Committed, or a clean dry run.
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Rows:
      description: Updates, then inserts, in the file's order; then deletes. A search first gives the rows whose key it names.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Rows"}}
        text/html: {}
        text/csv: {}
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
    Failed:
      description: Any other failure. Unless the report's status is `unknown`, nothing was changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/RunOrError"}}}
    NotReady:
      description: The queue is full, the service is stopping, or the database is busy or unreachable (exit 5).
      headers:
        Retry-After: {description: Seconds., schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/RunOrError"}}}
    BadRequest:
      description: An unknown parameter, or a malformed or cut request.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The token is missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such load or run.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      description: A refusal before any run.
      required: [error]
      properties:
        error: {type: string}

    RunOrError:
      oneOf: [{$ref: "#/components/schemas/Run"}, {$ref: "#/components/schemas/Error"}]

    Offer:
      type: object
      required: [name, table, mode, key]
      properties:
        name: {type: string}
        table: {type: string}
        mode: {enum: [upsert, insert, update, sync, append]}
        key: {type: array, items: {type: string}, description: Empty if the job names none.}
        scope: {type: array, items: {type: string}, description: "For people, such as region=eu. Left out if the load has none."}

    Run:
      type: object
      description: What --json prints, after the members from `id` to `questions`, which the service adds.
      required: [id, load, file, state, next, status, exit, started, seconds, database, loads, notices, problems, problem_count]
      properties:
        id: {type: string}
        load: {type: string}
        applies: {type: string, description: "In an apply, the id of its dry run."}
        undoes: {type: string, description: "In an undo or its dry run, the id of the commit."}
        file: {type: string, description: "The name of the upload that the run loads, applies or undoes."}
        scope: {type: array, items: {type: string}, description: "The run's own, as in an Offer."}
        state:
          description: What has become of the run.
          enum: [waiting, nothing to do, applied, discarded, outdated, expired, committed, undone, partly undone, failed, unknown]
        next: {enum: [apply, undo, null], description: What can be done with the run now.}
        why_none: {type: string, description: Why a dry run cannot be applied or a commit cannot be undone.}
        outdated: {const: true, description: "The table has been written since this dry run, or has refused its apply."}
        later_commits:
          type: array
          description: The commits to the table and scope since an outdated dry run, or since the commit of a pending undo.
          items: {type: object, properties: {id: {type: string}, file: {type: string}}}
        labels:
          type: object
          description: What a person reads for the counts `changed` and `deletes`, such as "closed".
          additionalProperties: {type: string}
        busy: {const: true, description: An apply or undo of this run is waiting or under way.}
        followed_by: {type: string, description: The id of the latest run that tried to apply or undo this one.}
        lists:
          type: object
          description: How many rows `changes`, `rejects` and `problems` have. Left out once they are no longer kept.
          additionalProperties: {type: integer}
        questions: {type: array, items: {$ref: "#/components/schemas/Question"}, description: Only in a load.}
        status: {enum: [committed, dry-run, failed, unknown]}
        exit: {type: integer, description: The exit status that the command would have had.}
        started: {type: string, format: date-time}
        seconds: {type: number}
        database: {type: [string, "null"]}
        changes: {type: string, description: The path of its changes file on the server.}
        loads: {type: array, maxItems: 1, items: {$ref: "#/components/schemas/Load"}}
        notices: {type: array, items: {type: string}}
        notice_details: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: One for each notice.}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: The first 20.}
        problem_count: {type: integer}

    Question:
      type: object
      required: [name, text, answer, choices]
      properties:
        name: {enum: [sheet, encoding, dates, decimal], description: The parameter that answers it.}
        text: {type: string}
        answer: {type: [string, "null"], description: The choice that this run went by.}
        choices:
          type: array
          items: {type: object, properties: {value: {type: string}, label: {type: string}}}

    RowKind: {enum: [update, insert, delete, reject, problem]}

    Rows:
      type: object
      required: [columns, rows, matches, total]
      properties:
        columns: {type: array, items: {type: string}}
        matches: {type: integer, description: How many rows fit `search` and `kinds`.}
        total: {type: integer}
        rows:
          type: array
          items:
            type: object
            required: [kind, line, values, before]
            properties:
              kind: {$ref: "#/components/schemas/RowKind"}
              effect: {enum: [new version, marked as deleted, closed], description: Left out if `kind` says it all.}
              line: {type: [integer, "null"], description: In the uploaded file.}
              values: {type: object, additionalProperties: {type: [string, "null"]}}
              before:
                type: object
                description: The values that an update replaces.
                additionalProperties: {type: [string, "null"]}

    Load:
      type: object
      properties:
        table: {type: string}
        files: {type: array, items: {type: string}}
        selects: {type: integer}
        inserts: {type: integer}
        updates: {type: integer}
        changed: {type: integer}
        unchanged: {type: integer}
        deletes: {type: integer}
        duplicates: {type: integer}
        skipped: {type: integer}
        rejects: {type: integer}
        markers: {type: integer}
        rows_before: {type: [integer, "null"]}
        rows_after: {type: [integer, "null"]}
        cascades:
          type: array
          items:
            type: object
            properties:
              table: {type: string}
              deleted: {type: [integer, "null"]}
              altered: {type: [integer, "null"]}
        workers: {type: array, items: {type: object, additionalProperties: {type: integer}}}
        preview: {type: array, items: {$ref: "#/components/schemas/Change"}, description: Only in a dry run.}
        changed_columns: {type: object, additionalProperties: {type: integer}, description: Only in a dry run.}

    Change:
      type: object
      required: [op, key, before, after]
      properties:
        op: {enum: [insert, update, delete]}
        key: {type: object}
        before: {type: [object, "null"]}
        after: {type: [object, "null"]}

    Problem:
      type: object
      required: [file, line, column, message, hint]
      properties:
        code: {type: string, description: "One of those in problems.md. Absent in a run that 0.2.0 kept."}
        remedies:
          type: array
          items:
            type: object
            required: [options, text]
            properties:
              text: {type: string}
              options:
                type: array
                items: {type: object, properties: {option: {type: string}, value: {type: [string, boolean, "null"]}}}
        file: {type: [string, "null"]}
        line: {type: [integer, "null"]}
        column: {type: [string, "null"]}
        cell: {type: string, description: "In a workbook, such as Sheet1!E31."}
        message: {type: string}
        hint: {type: [string, "null"]}
