openapi: 3.1.0
info:
  title: upsert serve
  version: 0.2.0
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
        "422": {$ref: "#/components/responses/Run", description: The file is bad (exit 3).}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/NotReady"}

  /runs:
    get:
      operationId: listRuns
      summary: The last 100 reports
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
          description: Rows have changed since (a report with exit 4), or the run has no preview to apply (an error).
        "422": {$ref: "#/components/responses/Run", description: The database now refuses a row (exit 3).}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/NotReady"}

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

    Run:
      type: object
      description: What --json prints, with `id`, `load` and `applies` added.
      required: [id, load, status, exit, started, seconds, database, loads, notices, problems, problem_count]
      properties:
        id: {type: string}
        load: {type: string}
        applies: {type: string, description: "In an apply, the id of its dry run."}
        status: {enum: [committed, dry-run, failed, unknown]}
        exit: {type: integer, description: The exit status that the command would have had.}
        started: {type: string, format: date-time}
        seconds: {type: number}
        database: {type: [string, "null"]}
        changes: {type: string, description: The path of its changes file on the server.}
        loads: {type: array, maxItems: 1, items: {$ref: "#/components/schemas/Load"}}
        notices: {type: array, items: {type: string}}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: The first 20.}
        problem_count: {type: integer}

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
        file: {type: [string, "null"]}
        line: {type: [integer, "null"]}
        column: {type: [string, "null"]}
        cell: {type: string, description: "In a workbook, such as Sheet1!E31."}
        message: {type: string}
        hint: {type: [string, "null"]}
